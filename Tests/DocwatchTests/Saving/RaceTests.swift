import Docwatch
import Foundation
import TestSupport
import Testing

/// Real processes write at the same time.
struct RaceTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  private func expectEachOnce(_ counts: [String: Int], in text: String?) {
    let expected = counts.flatMap { name, count in (0..<count).map { "\(name) \($0)" } }
    let lines = (text ?? "").split(separator: "\n").map(String.init)
    #expect(Set(expected).symmetricDifference(lines).sorted().prefix(10) == [])
    #expect(lines.count == expected.count)
    #expect(sandbox.names() == ["f"])
  }

  /// A line put at the top cannot be appended in place, so every save has to exchange the file.
  @Test(arguments: [false, true])
  func noLostEditUnderTwoAppendingShells(atTheTop: Bool) async throws {
    try sandbox.write("first 0\n", to: "w/f")
    let container = try sandbox.container { $0.maximumDelay = .milliseconds(2) }
    let document = try container.open("f", default: "")
    let shells = try ["a", "b"].map {
      try sandbox.start(
        "for ((n = 0; n < 20000; n++)); do echo \"\($0) $n\" >> w/f; ((n % 100)) || sleep 0.005; done"
      )
    }
    for number in 0..<5000 {
      document.update { $0 = atTheTop ? "app \(number)\n" + $0 : $0 + "app \(number)\n" }
      if number.isMultiple(of: 5) { try await Task.sleep(for: .milliseconds(1)) }
    }
    for shell in shells { try await shell.finish() }
    try await container.close()
    expectEachOnce(["first": 1, "a": 20000, "b": 20000, "app": 5000], in: sandbox.read("w/f"))
    #expect(document.value == sandbox.read("w/f"))
    #expect(document.status == .saved)
  }

  @Test(arguments: [">>", ">"], [false, true])
  func noLostEditForALoggerThatKeepsTheFileOpen(redirection: String, atTheTop: Bool) async throws {
    let logger = try sandbox.start(
      #"exec 3\#(redirection) w/f; while read -r text; do printf "$text" >&3; echo ok; done"#)
    try await logger.ask("first 0\n")
    let container = try sandbox.container { $0.watching.writerTimeout = .milliseconds(100) }
    let document = try container.open("f", default: "")
    for number in 0..<30 {
      // Some saves come in the middle of the logger's line.
      try await logger.ask("log \(number)" + (number % 10 == 9 ? "" : "\n"))
      try await document.transact { text in
        // Half a line is shown once it has stood for the whole bound.
        if !atTheTop, !text.hasSuffix("\n") { text += "\n" }
        text = atTheTop ? "app \(number)\n" + text : text + "app \(number)\n"
      }
      if number % 10 == 9 { try await logger.ask("\n") }
    }
    try await eventually { document.value.contains("log 29\n") }
    try await logger.finish()
    try await container.close()
    expectEachOnce(["first": 1, "log": 30, "app": 30], in: sandbox.read("w/f"))
  }

  @Test func aLoggerThatOutlivesTheAppWritesToAVisibleCopy() async throws {
    let logger = try sandbox.start("exec 3> w/f; while read text; do echo $text >&3; echo ok; done")
    try await logger.ask("early")
    let container = try sandbox.container { $0.watching.writerTimeout = .milliseconds(100) }
    try container.open("f", default: "").value += "mine\n"
    try await container.close()
    try await logger.ask("late")
    #expect(sandbox.names().map { sandbox.read("w/\($0)") } == ["early\nmine\n", "early\nlate\n"])
  }

  @Test func aWriterThatNeverPausesDoesNotStarveSaves() async throws {
    try sandbox.write("first 0\n", to: "w/f")
    let container = try sandbox.container()
    let document = try container.open("f", default: "")
    // Most opens add nothing, or the file would grow faster than an instrumented build can read it.
    let writer = try sandbox.start(
      """
      n=0; until [ -e stop ]; do echo "log $((n++))" >> w/f; for _ in {1..20}; do : >> w/f; done; done
      echo $n
      """)
    for number in 0..<10 { try await document.transact { $0 = "app \(number)\n" + $0 } }
    try sandbox.write("", to: "stop")
    let count = try #require(Int(try await writer.nextLine()))
    try await container.close()
    expectEachOnce(["first": 1, "log": count, "app": 10], in: sandbox.read("w/f"))
  }

  @Test func transactionsOfFourProcessesAllCount() async throws {
    let probes = try (0..<4).map { _ in try sandbox.probe() }
    for probe in probes { try await probe.ask("open new/count") }
    for probe in probes { try probe.send("increment 250") }
    for probe in probes { #expect(try await probe.finish().output == "ok\n") }
    #expect((sandbox.read("w/new/count"), sandbox.names(in: "w/new")) == ("1000", ["count"]))
  }

  @Test func aBusyProcessLeavesOthersTheirTurn() async throws {
    let container = try sandbox.container()
    let probe = try sandbox.probe()
    try await withThrowingTaskGroup(of: Void.self) { group in
      for number in 0..<8 {
        let document = try container.open("\(number)", default: "")
        group.addTask {
          while !Task.isCancelled {
            try await document.transact { _ in Threads.sleep(for: .milliseconds(5 + number)) }
          }
        }
      }
      defer { group.cancelAll() }
      #expect(try await probe.ask("increment 2") == "ok")
    }
  }

  @Test func wholeWritesAndDurableThroughKills() async throws {
    var random = SeededRandom()
    let padding = String(repeating: "padding\n", count: 20000)
    try sandbox.write(padding, to: "w/f")
    var next = 0
    let tally = Tally(expecting: ["kill", "kill in the middle of a save"])
    for _ in 0..<rounds(40) {
      let probe = try sandbox.probe()
      try await probe.ask("save-for-ever \(next)")
      Threads.sleep(for: .microseconds(random.below(15000)))
      probe.signal(SIGKILL)
      let ending = try await probe.finish()
      let acknowledged = next + 1 + ending.output.count { $0 == "\n" }
      tally.count("kill", if: ending.status == -SIGKILL)
      tally.count("kill in the middle of a save", if: sandbox.names().count > 1)

      let lines = try #require(sandbox.read("w/f")).utf8.dropFirst(padding.utf8.count)
      next = lines.count { $0 == 10 }
      try #require(next == acknowledged || next == acknowledged + 1)
      try #require(sandbox.read("w/f") == padding + (0..<next).map { "line \($0)\n" }.joined())
      // The next open clears up, so there is never more than one crash's litter.
      try #require(sandbox.names().count <= 2)
    }
    let container = try sandbox.container()
    #expect(try container.open("f", default: "").status == .saved)
    #expect(sandbox.names() == ["f"])
    try tally.requireEveryKind()
  }
}
