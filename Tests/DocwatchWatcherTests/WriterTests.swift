import Docwatch
import DocwatchStorage
import DocwatchWatcher
import FoundationEssentials
import Glibc
import TestSupport
import Testing

/// Programs that do not write and close in one go.
struct WriterTests {
  @Test(arguments: Watching.allCases)
  func wholeReadsWaitForTheWriterToClose(watching: Watching) async throws {
    let scene = try await Scene(watching)
    let writer = try scene.sandbox.start("{ echo a; echo begun >&3; read; echo b; } 3>&1 > w/f")
    _ = try await writer.nextLine()
    // Another program's close is not the writer's.
    try await scene.sandbox.run("touch w/f")
    // Several times as long as anything takes to settle.
    try await Task.sleep(for: .milliseconds(500))
    #expect(scene.document.value == "old\n")
    #expect(scene.takeEvents() == [])
    try writer.send("")
    try await writer.finish()
    #expect(try await scene.after("") == (["modified f"], ["a\nb\n"]))
  }

  @Test(arguments: Watching.allCases)
  func aWriterThatNeverClosesIsPublishedAgainAndAgain(watching: Watching) async throws {
    let scene = try await Scene(watching, writerTimeout: 0.2)
    let logger = try scene.sandbox.start("exec >> w/f; while :; do echo line; sleep 0.02; done")
    for _ in 0..<2 {
      let length = scene.document.value.count
      try await eventually { scene.document.value.count > length }
      try await eventually { scene.takeEvents().contains { $0.contains("modified") } }
    }
    withExtendedLifetime(logger) {}
  }

  @Test(arguments: Watching.allCases)
  func truncationBringsNoClose(watching: Watching) async throws {
    let scene = try await Scene(watching)
    #expect(try await scene.after(#"perl -e 'truncate "w/f", 2'"#) == (["modified f"], ["ol"]))
  }

  private static let mapper: String = """
    exec python3 -uc '
    import mmap, sys
    with open("w/f", "r+b") as file:
        memory = mmap.mmap(file.fileno(), 0)
    for line in sys.stdin:
        memory[:3] = line[:3].encode()
        print("ok")'
    """

  @Test(arguments: Watching.allCases)
  func aWriteThroughMmapBringsNoModify(watching: Watching) async throws {
    let scene = try await Scene(watching)
    let writer = try scene.sandbox.start(Self.mapper)
    try await writer.ask("new")
    try await writer.finish()
    #expect(try await scene.after("") == (["modified f"], ["new\n"]))
  }

  @Test(arguments: Watching.allCases)
  func aDocumentFollowsAMappingThatStaysOpen(watching: Watching) async throws {
    let scene = try await Scene(watching, writerTimeout: 0.2)
    let writer = try scene.sandbox.start(Self.mapper)
    for word in ["one", "two"] {
      try await writer.ask(word)
      try await eventually { scene.document.value == "\(word)\n" }
    }
  }

  @Test(arguments: [Watching.library, .inotify])
  func aMappingsLastWriteIsReportedAtItsEnd(watching: Watching) async throws {
    let scene = try await Scene(watching, writerTimeout: 0.2)
    let writer = try scene.sandbox.start(Self.mapper)
    try await writer.ask("one")
    #expect(try await scene.after("touch w/f").events == ["modified f"])
    // The page is dirty already, so this moves no timestamp.
    try await writer.ask("two")
    try await writer.finish()
    #expect(try await scene.after("").events == ["modified f"])
  }

  /// The writer's steps are as far apart as the watcher's looks, so they fall between any two of those.
  @Test func pollingReportsASaveInSeveralStepsOnce() async throws {
    let sandbox = try Sandbox()
    try sandbox.write("", to: "w/f")
    let watcher = try DirectoryWatcher(
      directory: sandbox.path("w"),
      options: WatchOptions(backend: .polling, pollInterval: .milliseconds(1)))
    let sizes = Recorder<Int?>()
    watcher.observe { for change in $0.changes { sizes.add(change.size) } }
    var random = SeededRandom()
    var size = 0
    for _ in 0..<rounds(400) {
      do {
        let file = try Descriptor(BytePath(sandbox.path("w/f")), to: .append)
        let end = Instant.now + .microseconds(random.below(1500))
        repeat {
          try file.write(Data([10]))
          size += 1
        } while .now < end
      }
      await watcher.barrier()
      await watcher.barrier()
      try #require(sizes.take() == [size])
    }
  }

  @Test func aCloseIsToldEvenIfTheNextWriteIsReadWithIt() async throws {
    let (sandbox, loop, writers) = (
      try Sandbox(), try EventLoop.shared(), Recorder<FileHint.Writer?>()
    )
    try sandbox.write("old", to: "w/f")
    let context = try WatchContext(options: WatchOptions())
    nonisolated(unsafe) var watch: FileWatch?
    let next = loop.performAndWait {
      watch = FileWatch(BytePath(sandbox.path("w/f")), context: context) { writers.add($0.writer) }
      try? sandbox.write("whole", to: "w/f")
      let next = open(sandbox.path("w/f"), O_WRONLY | O_CLOEXEC)
      write(next, "half", 4)
      return next
    }
    try await eventually { writers.all.contains(.working) }
    #expect(writers.all.compactMap { $0 }.suffix(2) == [.done, .working])
    loop.performAndWait { watch?.stop() }
    close(next)
  }

  @Test func oneRewriteAfterAnotherHoldsUpNoBarrierAndShowsNoHalf() async throws {
    let scene = try await Scene(.library, writerTimeout: 0.5)
    let writer = try scene.sandbox.start(
      "while :; do { echo a; sleep 0.05; echo b; } > w/f; echo; done")
    _ = try await writer.nextLine()
    #expect(Set(try await scene.after("").values).isSubset(of: ["a\nb\n"]))
    withExtendedLifetime(writer) {}
  }

  @Test func theFirstLoadWaitsOutAnEditorsGap() async throws {
    let sandbox = try Sandbox()
    let editor = try sandbox.start("echo old > w/f; mv w/f w/f~; echo; sleep 0.05; echo new > w/f")
    _ = try await editor.nextLine()
    let container = try sandbox.container { $0.watching.settleTime = .seconds(30) }
    #expect(try container.open("f", default: "").value == "new\n")
    try await editor.finish()
  }

  @Test func theFirstLoadWaitsForAWriterToo() async throws {
    let sandbox = try Sandbox()
    let writer = try sandbox.start("{ echo a; echo begun >&3; sleep 0.3; echo b; } 3>&1 > w/f")
    _ = try await writer.nextLine()
    #expect(try sandbox.container().open("f", default: "").value == "a\nb\n")
    try await writer.finish()
  }
}
