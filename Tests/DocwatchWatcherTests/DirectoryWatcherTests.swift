import Foundation
import TestSupport
import Testing

@testable import DocwatchWatcher

#if InotifyTools
  import CInotifyTools
#endif

struct DirectoryWatcherTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func aSlowReaderGetsTheFinalStateInOneChange() async throws {
    try await sandbox.run("echo a > w/kept; echo a > w/gone")
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"))
    try await sandbox.run(
      "cd w; rm gone; for n in $(seq 500); do echo $n > kept; echo > t$n; done; rm t*")
    #expect(watcher.files().map(\.path) == ["gone", "kept"])
    await watcher.barrier()
    var batches = watcher.batches.makeAsyncIterator()
    let changes = try #require(await batches.next()).changes
    #expect(
      changes.map { "\($0.kind) \($0.path) \($0.size ?? 0)" }.sorted() == [
        "deleted gone 0", "modified kept 4",
      ])
    #expect(watcher.files().map(\.size) == [4])
    watcher.stop()
    #expect(await batches.next() == nil)
  }

  @Test func aSaveThatAPollSawHalfwayIsReportedOnce() async throws {
    try sandbox.write("old", to: "w/f")
    let options = WatchOptions(backend: .polling, pollInterval: .seconds(1000))
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
    let writer = try sandbox.start("{ echo begun >&3; read; echo whole; } 3>&1 > w/f")
    _ = try await writer.nextLine()
    let hub = try WatchHub.shared()
    hub.loop.performAndWait { hub.cycle(catchingUp: true) }
    try writer.send("")
    try await writer.finish()

    let sizes = Recorder<Int?>()
    watcher.observe { batch in
      for change in batch.changes { sizes.add(change.size) }
    }
    try await eventually { !sizes.all.isEmpty }
    await watcher.barrier()
    #expect(sizes.all == [6])
  }

  @Test func aBarrierWaitsForTheHandlerAndWritesNothing() async throws {
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"))
    let handled = Recorder<String>()
    watcher.observe { batch in
      Threads.sleep(for: .milliseconds(50))
      for change in batch.changes { handled.add(change.path) }
    }
    try sandbox.write("", to: "w/a")
    let before = try FileStatus(of: BytePath(sandbox.path("w"))).stamp
    await watcher.barrier()
    #expect(handled.all == ["a"])
    #expect(try FileStatus(of: BytePath(sandbox.path("w"))).stamp == before)
  }

  @Test func watchersOfOneFolderComeAndGoIndependently() async throws {
    let watchers = try (0..<50).map { _ in try DirectoryWatcher(directory: sandbox.path("w")) }
    #expect(try await sandbox.watchCount(on: "w") == 1)
    for watcher in watchers.dropFirst() { watcher.stop() }
    try sandbox.write("", to: "w/a")
    var batches = watchers[0].batches.makeAsyncIterator()
    #expect(await batches.next()?.changes.map(\.path) == ["a"])
    watchers[0].stop()
    #expect(try await sandbox.watchCount(on: "w") == 0)
  }

  @Test func ignoredFoldersCostNoWatchAndRulesReload() async throws {
    try await sandbox.run(
      "cd w; mkdir build .git; touch build/a .git/b c; echo build/ > .docwatchignore")
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"))
    #expect(watcher.files().map(\.path) == [".docwatchignore", "c"])
    #expect(
      try await [sandbox.watchCount(on: "w/build"), sandbox.watchCount(on: "w/.git")] == [0, 0])

    let events = Recorder<String>()
    watcher.observe { for change in $0.changes { events.add("\(change.kind) \(change.path)") } }
    try await sandbox.run("cd w; printf 'c\\n*.o\\n' > .docwatchignore; touch x.o")
    await watcher.barrier()
    #expect(events.take().sorted() == ["created build/a", "deleted c", "modified .docwatchignore"])
    try await sandbox.run("rm w/.docwatchignore")
    await watcher.barrier()
    #expect(events.take().sorted() == ["created c", "created x.o", "deleted .docwatchignore"])
  }

  @Test(arguments: [("missing", DocwatchError.Code.notFound), ("file", .wrongKind)])
  func theRootMustBeAFolder(name: String, code: DocwatchError.Code) throws {
    try sandbox.write("", to: "file")
    let error = #expect(throws: DocwatchError.self) {
      try DirectoryWatcher(directory: sandbox.path(name))
    }
    #expect(error?.code == code)
    #expect(error?.path == sandbox.path(name))
  }

  #if InotifyTools
    @Test func theLibraryHoldsTheWatchesAndIsMadeToForgetEndedOnes() async throws {
      let loop = try EventLoop.shared()
      let watcher = try DirectoryWatcher(directory: sandbox.path("w"))
      let count = InotifyToolsSource.garbageLimit
      try await sandbox.run("mkdir many; cd many; seq \(count) | xargs mkdir")
      let other = try DirectoryWatcher(directory: sandbox.path("many"))
      let remembered: @Sendable () -> Int = {
        (1...1_000_000).count { inotifytools_filename_from_wd($0).pointee != 0 }
      }
      #expect(loop.performAndWait(remembered) > count)
      other.stop()
      // The one left is the watch by which its new descriptor was found.
      #expect(loop.performAndWait(remembered) == 1)
      try sandbox.write("", to: "w/a")
      var batches = watcher.batches.makeAsyncIterator()
      #expect(await batches.next()?.changes.map(\.path) == ["a"])
    }
  #endif
}
