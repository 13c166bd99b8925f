import Docwatch
import TestSupport
import Testing

/// Many watched files, which share the watches on their folders.
struct FileWatchTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// With 3,100 files the hash tables have just doubled, so their slack is at its worst.
  @Test func aWatchedFileTakesUnder700Bytes() async throws {
    let folder = "w/a/b/c/d/e/f/g/h"
    try await sandbox.run("mkdir -p \(folder); cd \(folder); seq -f note-%g.md 3100 | xargs touch")
    let bytes = try #require(Int(try await sandbox.probe().ask("bytes-per-watch \(folder)")))
    #expect(bytes < 700)
  }

  @Test func aSharedFolderIsWatchedUntilItsLastFileIsStopped() async throws {
    try await sandbox.run("mkdir -p w/a/b w/a/c; touch w/a/b/f w/a/c/f")
    let (context, changed) = (try WatchContext(options: WatchOptions()), Recorder<Int>())
    let hub = context.hub
    let paths = ["w/a/b/f", "w/a/b/f", "w/a/b/f", "w/a/c/f"].map { BytePath(sandbox.path($0)) }
    nonisolated(unsafe) var watches: [FileWatch] = []
    hub.loop.performAndWait {
      watches = paths.indices.map { index in
        FileWatch(paths[index], context: context) { _ in changed.add(index) }
      }
    }
    func toldOf(_ script: String, afterStopping stopped: [Int]) async throws -> Set<Int> {
      hub.loop.performAndWait { for index in stopped { watches[index].stop() } }
      try await sandbox.run(script)
      hub.loop.performAndWait { hub.cycle() }
      return Set(changed.take())
    }
    #expect(try await toldOf("echo x > w/a/b/f", afterStopping: [0]) == [1, 2])
    #expect(try await toldOf("mv w/a w/z", afterStopping: [1]) == [2, 3])
    #expect(try await toldOf("mv w/z w/a", afterStopping: []) == [2, 3])
    #expect(try await toldOf("mv w/a w/z", afterStopping: [2]) == [3])
    #expect(try await toldOf("mv w/z w/a", afterStopping: [3]) == [])
    for folder in [".", "w", "w/a", "w/a/b", "w/a/c"] {
      #expect(try await sandbox.watchCount(on: folder) == 0, "\(folder)")
    }
  }
}
