import Foundation
import TestSupport
import Testing

struct WatchCommandTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func jsonLinesHaveTheDocumentedShape() async throws {
    try await sandbox.run("mkdir w/inbox w/done; touch w/x")
    let watch = try sandbox.start("exec docwatch -C w watch --json")
    #expect(try await watch.nextLine() == #"{"event":"ready","files":1}"#)
    let steps: KeyValuePairs = [
      "echo hello > inbox/a.md": #""created","path":"inbox/a.md","size":6"#,
      "echo hi > inbox/a.md": #""modified","path":"inbox/a.md","size":3"#,
      "mv inbox/a.md done": #""renamed","path":"done/a.md","from":"inbox/a.md","size":3"#,
      "rm done/a.md": #""deleted","path":"done/a.md""#,
    ]
    for (script, fields) in steps {
      try await sandbox.run("cd w; \(script)")
      let line = try await watch.nextLine().replacing(
        /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/, with: "T")
      #expect(line == #"{"event":\#(fields),"time":"T"}"#)
    }
  }

  @Test func oneFileIsWatchedThroughSavesAndItsAbsence() async throws {
    try await sandbox.run("cd w; mkdir sub; echo '*' > .docwatchignore; echo 1 | tee 'a[1]' > a1")
    let watch = try sandbox.start("exec docwatch watch --json 'w/a[1]'")
    #expect(try await watch.nextLine() == #"{"event":"ready","files":1}"#)
    for (script, event) in [
      ("sed -i s/1/2/ a1 a?1?", "modified"), ("mv a?1? sub", "deleted"), ("mv sub/* .", "created"),
    ] {
      try await sandbox.run("cd w; \(script)")
      #expect(try await watch.nextLine().hasPrefix(#"{"event":"\#(event)","path":"a[1]""#))
    }
  }

  @Test func aFormatterDoesNotLoopIfSavesOfTheSameBytesAreSkipped() async throws {
    try await sandbox.run("echo same > w/g; echo tidy > w/f")
    let watch = try sandbox.start(
      "exec docwatch watch w --json --if-changed --exec sh -c 'sed -i s/messy/tidy/ w/f; echo ran'")
    _ = try await watch.nextLine()
    try await sandbox.run("echo same > w/g; echo messy > w/f")
    // The edit, the formatter's change, and no third time for its save of the same bytes.
    for _ in 0..<2 {
      #expect(try await watch.nextLine().contains(#""path":"f""#))
      #expect(try await watch.nextLine() == "ran")
    }
    try await sandbox.run("echo 1 > w/end")
    #expect(try await watch.nextLine().contains(#""path":"end""#))
  }

  @Test func namesAreBytes() async throws {
    let watch = try await WatchProcess(in: sandbox)
    let long = String(repeating: "x", count: 255)
    let names = ["a b", "a\nb", "\"q\\", "\u{1B}[31m", "-n", "e\u{301}", "\u{E9}", "\u{9B}", long]
    for name in names { close(creat(sandbox.path("w/" + name), 0o666)) }
    let paths = try await watch.settledEvents().compactMap(\.path)
    #expect(paths.map { Array($0.utf8) } == names.map { Array($0.utf8) })

    try await sandbox.run(#"touch w/$'\xff'"#)
    #expect(
      try await watch.child.nextLine().contains("\"path\":\"\u{FFFD}\",\"path_base64\":\"/w==\""))
    try await sandbox.run(#"mv w/$'\xff' w/$'\xfe'"#)
    #expect(try await watch.child.nextLine().contains("\"from_base64\":\"/w==\""))

    let listing = try await sandbox.run("docwatch ls w").split(separator: "\n").map {
      String($0.dropFirst(24))
    }
    #expect(Set(listing).isSuperset(of: [#"a\nb"#, #"\u{1b}[31m"#, #"\xfe"#, #"\u{9b}"#, "a b"]))
  }

  @Test(arguments: [("", true), ("NO_COLOR=1", false), ("TERM=dumb", false)])
  func colourIsForTerminalsOnly(setting: String, isColoured: Bool) async throws {
    let watch = try sandbox.start("exec env \(setting) script -qec 'docwatch watch w' /dev/null")
    let piped = try sandbox.start("exec docwatch watch w")
    for child in [watch, piped] {
      #expect(try await child.nextLine().hasPrefix("Watching 0 files in w"))
    }
    try sandbox.write("hello", to: "w/a")
    #expect(try await watch.nextLine().contains("\u{1B}[32mcreated") == isColoured)
    #expect(try await piped.nextLine().dropFirst(8) == "  created          5 B  a")
  }

  @Test func ignoreOptions() async throws {
    try await sandbox.run("cd w; touch a b c a~; echo b > .docwatchignore")
    #expect(try await WatchProcess(in: sandbox).fileCount == 3)
    #expect(try await WatchProcess(in: sandbox, "--ignore a --ignore=c").fileCount == 1)
    #expect(try await WatchProcess(in: sandbox, "--no-ignore").fileCount == 5)
  }

  @Test func pollTakesNoKernelWatches() async throws {
    let watch = try await WatchProcess(in: sandbox, "--poll --poll-interval 0.02")
    try sandbox.write("", to: "w/a")
    #expect(try await watch.settledEvents().map(\.summary) == ["created a"])
    #expect(try await !sandbox.run("ls -l /proc/\(watch.child.id)/fd").contains("inotify"))
  }

  @Test func execRunsOncePerBatchWithoutOverlapOrShell() async throws {
    try sandbox.write(
      """
      mkdir running || echo overlap >> log
      printf '%s\\n' "$1" >> arguments; ls /proc/self/fd > descriptors
      sleep 0.2; cat >> log; rmdir running; exit 3
      """, to: "handler")
    let watch = try sandbox.start("exec docwatch watch w --exec sh handler '$(touch x); --json'")
    _ = try await watch.nextLine()
    try await sandbox.run("for n in $(seq 20); do touch w/$n; sleep 0.02; done")
    try await eventually { sandbox.read("log")?.split(separator: "\n").count ?? 0 >= 20 }
    let lines = try #require(sandbox.read("log")).split(separator: "\n")
    let events = try lines.map {
      try JSONDecoder().decode(WatchProcess.Event.self, from: Data($0.utf8))
    }
    #expect(events.map(\.summary) == (1...20).map { "created \($0)" })
    #expect(sandbox.read("arguments")?.hasPrefix("$(touch x); --json\n") == true)
    #expect(sandbox.read("descriptors") == "0\n1\n2\n3\n")
    try await eventually { watch.errors.contains("it exited with 3") }
  }

  @Test func aClosedPipeEndsItQuietly() async throws {
    let ending = try await sandbox.start("set -o pipefail; docwatch watch --json w | head -1")
      .finish()
    #expect((ending.status, ending.errors) == (0, ""))
  }

  @Test func aStalledReaderStillGetsTheFinalState() async throws {
    try await sandbox.run("mkfifo go")
    let pipeline = try sandbox.start("docwatch watch --json w | { read; echo; read < go; cat; }")
    _ = try await pipeline.nextLine()
    try await sandbox.run(
      #"cd w; for n in 1 2 3; do perl -e 'for (1..2000) { open F, ">>$_"; print F "x"; close F }'; sleep 0.2; done; echo > ../go"#
    )
    var sizes: [String?: Int] = [:]
    try await eventually {
      for line in pipeline.takeLines() {
        let event = try JSONDecoder().decode(WatchProcess.Event.self, from: Data(line.utf8))
        sizes[event.path] = event.size
      }
      return sizes.count == 2000 && sizes.values.allSatisfy { $0 == 3 }
    }
  }
}
