import Docwatch
import Foundation
import TestSupport
import Testing

@testable import DocwatchHistory
@testable import DocwatchService

/// Large files that are only added to.
struct AppendingTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// zstd's own decoder is the judge. Runs of one letter at the start of a tail have it use a distance from before.
  @Test func aFrameThatWasMadeWithoutItsBaseExpands() throws {
    var random = SeededRandom()
    let compressor = Compressor()
    var (compressed, raw) = (0, 0)
    for size in [1024, 1025, 131_072, 393_216, 393_217, 1_048_573]
      + (0..<6).map({ _ in 1024 + random.below(2_000_000) })
    {
      let base = Data((0..<size).lazy.map { UInt8(truncatingIfNeeded: $0 &* $0 >> 7) })
      let text = (0..<random.pick([300, 30_000])).map { "GET /notes/\($0) 200\n" }.joined()
      for tail in ["x", "one line\n", text, String(repeating: "=", count: 80) + text].map({
        Data($0.utf8)
      }) {
        let frame = try compressor.compress(tail, afterBaseOf: size)
        var content = Data()
        try compressor.expand(frame, against: base, size: size + tail.count, into: &content)
        #expect(content == base + tail)
        if frame.count < tail.count / 2 { compressed += 1 } else if tail.count > 1000 { raw += 1 }
      }
    }
    #expect(compressed > 0 && raw > 0)
  }

  @Test func eachVersionIsWholeThroughAppendsEditsAndThinning() async throws {
    _ = try await sandbox.register("seq 40000 > f; cp f ../0")
    let steps = [
      "echo a", "seq 5000", "sed -i 9d f", "printf half", "echo b", "truncate -s -3 f", "echo c",
      "echo d", "echo e",
    ]
    for (index, step) in steps.enumerated() {
      try await sandbox.inFolder(
        "\(step) >> f; cp f ../\(index + 1); docwatch status > /dev/null || true")
    }
    let expected = (0...steps.count).map { sandbox.read("\($0)") }
    #expect(try await sandbox.contents(of: "f") == expected)
    let store = try sandbox.store()
    try store.write { history in
      try history.database.run("DELETE FROM versions WHERE id IN (1, 2, 5, 9)")
      try history.collectGarbage()
    }
    #expect(try await sandbox.contents(of: "f") == [2, 3, 5, 6, 7, 9].map { expected[$0] })
    #expect(try store.check() == [])
  }

  @Test func aLineIsNotBuiltOnADamagedVersion() async throws {
    _ = try await sandbox.register("seq 40000 > f")
    try sandbox.store().write {
      try $0.database.run("UPDATE contents SET data = substr(data, 1, 100)")
    }
    #expect(try await sandbox.inFolder("echo more >> f; docwatch show f") == sandbox.read("w/f"))
  }

  @Test(arguments: [
    "rm f", ": > f", "mv f ../elsewhere", "mv f g; echo more >> g", "seq 2 50000 > f",
  ])
  func linesThatAreWaitingOutlastTheirFile(end: String) async throws {
    var text = (1...40000).map { "\($0)\n" }.joined()
    try sandbox.write(text, to: "w/f")
    let store = try sandbox.store()
    try store.see(text, ago: 10)
    var files = GrowingFiles()
    let look = ContainerRecorder.PendingRead(path: "f")
    func append(_ line: String) throws {
      try Descriptor(BytePath(sandbox.path("w/f")), to: .append).write(Data(line.utf8))
      text += line
    }
    try append("one\n")
    let first = try #require(try files.observe("f", in: store))
    try append("last\n")
    #expect(files.due([look], in: store.record, now: .zero).looks.isEmpty)
    try await sandbox.inFolder(end)
    let due = files.due(
      [end.contains(" g") ? .init(path: "g", source: "f") : look], in: store.record, now: .zero)
    let last = try #require(due.lastVersions.first)
    try store.write { try [first, last].forEach($0.record) }
    #expect(try due.looks.count == 1 && store.texts().last == text)
  }

  @Test func aFileThatNeverRestsGetsFewVersionsAndItsLastLine() async throws {
    _ = try await sandbox.register("seq 40000 > f")
    let daemon = try await sandbox.daemon()
    try await sandbox.inFolder("for n in $(seq 100); do echo $n >> f; sleep 0.01; done")
    // No command is run, as that would hurry the daemon.
    let (store, text) = (try sandbox.store(), try #require(sandbox.read("w/f")))
    try await eventually { try store.log().last?.size == text.utf8.count }
    let texts = try store.texts()
    #expect(texts.count < 60 && texts.last == text && texts.allSatisfy(text.hasPrefix))
    // What replaces it is not kept waiting, and a command sees the line that has just come.
    try await sandbox.inFolder(
      "echo x >> f; docwatch status; echo y >> f; docwatch show f | cmp - f; echo new > f")
    try await eventually { try store.texts().last == "new\n" }
    withExtendedLifetime(daemon) {}
  }
}
