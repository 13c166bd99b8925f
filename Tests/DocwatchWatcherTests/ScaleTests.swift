import Docwatch
import TestSupport
import Testing

/// The ways of working that only many files or folders bring out.
struct ScaleTests {
  @Test(arguments: [0, 1, 7, 8, 500])
  func parallelWorkIsDoneOnceAndConsumedInOrder(count: Int) {
    let worked = Recorder<Int>()
    var consumed: [[Int]] = []
    let caller = Threads.current
    Array(0..<count).forEachInParallel { number in
      Threads.sleep(for: .microseconds(number % 3 * 100))
      worked.add(number)
      return -number
    } then: { index, output in
      #expect(Threads.current == caller)
      consumed.append([index, output])
    }
    #expect(consumed == (0..<count).map { [$0, -$0] })
    #expect(worked.take().sorted() == Array(0..<count))
  }

  @Test func everyFolderOfAWideTreeIsListedAndWatched() async throws {
    let scene = try await Scene(
      .library, setUp: "mkdir -p w/{1..150}/{a,b}; touch w/{1..150}/{a,b}/{x,x~}; ln -s x w/9/a/y")
    let paths = (1...150).flatMap { ["\($0)/a/x", "\($0)/b/x"] } + ["9/a/y"]
    let events = try await scene.after("for f in w/*/*/x; do echo new >> $f; done").events
    #expect(Set(events) == Set(paths.map { "modified \($0)" }))

    let watcher = try DirectoryWatcher(directory: scene.sandbox.path("w"))
    // Nobody reads, so these stay unsettled, and out of the listing.
    try await scene.sandbox.run("rm -r w/1?; touch w/new")
    let hub = try WatchHub.shared()
    hub.loop.performAndWait { hub.cycle(overflowing: true) }
    #expect(watcher.files().map(\.path) == paths.sorted())
    #expect(watcher.fileCount == paths.count)
  }

  @Test func wholeReadsOfAnOpenFileAmongManyFinishedOnes() async throws {
    let sandbox = try Sandbox()
    let watcher = try DirectoryWatcher(
      directory: sandbox.path("w"), options: WatchOptions(writerTimeout: .seconds(60)))
    let writer = try sandbox.start(
      """
      mkdir -p new/{a,b}; touch new/{a,b}/{1..400}; exec 3> new/a/200; printf half >&3
      ln -s ../a/200 new/b/link; mv new w; echo; read; printf whole >&3
      """)
    _ = try await writer.nextLine()
    // All come due together, with no event of their own.
    try await Task.sleep(for: .milliseconds(300))
    let changes = Recorder<FileChange>()
    watcher.observe { for change in $0.changes { changes.add(change) } }
    var seen: [FileChange] = []
    try await eventually {
      seen += changes.take()
      return seen.count >= 799
    }
    #expect(seen.count == 799 && seen.allSatisfy { $0.size == 0 })
    try writer.send("")
    try await writer.finish()
    await watcher.barrier()
    #expect(
      changes.take().map { "\($0.kind) \($0.path) \($0.size ?? 0)" }.sorted() == [
        "created new/a/200 9", "created new/b/link 9",
      ])
  }
}
