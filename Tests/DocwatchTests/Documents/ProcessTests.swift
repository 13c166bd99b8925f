import Foundation
import TestSupport
import Testing

/// What happens to unsaved edits when the process ends.
struct ProcessTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func durableReturningFromMainSavesIntoAnEmptyHome() async throws {
    try await sandbox.run("echo 'set hello' | DocwatchProbe")
    let folder = "home/.local/share/DocwatchProbe/Documents"
    #expect(sandbox.read("\(folder)/f") == "hello")
    #expect(try await sandbox.run("stat -c %a \(folder)") == "700\n")
    try await sandbox.run(
      "printf 'app org.x\\nset hi\\nexit\\n' | XDG_DATA_HOME=$PWD/w DocwatchProbe")
    #expect(sandbox.read("w/org.x/Documents/f") == "hi")
  }

  @Test func withNoHomeANamedFolderWorksAndTheDefaultSaysWhyNot() async throws {
    try await sandbox.run("echo 'set hello' | env -u HOME DOCWATCH_CONTAINER=w DocwatchProbe")
    #expect(sandbox.read("w/f") == "hello")
    #expect(try await sandbox.run("echo error | env -u HOME DocwatchProbe").contains("HOME"))
  }

  @Test(arguments: [SIGTERM, SIGINT, SIGHUP])
  func aSignalSavesAndThenKills(signal: Int32) async throws {
    let probe = try sandbox.probe()
    try await probe.ask("signals", "set hello")
    probe.signal(signal)
    #expect(try await probe.finish(keepingInput: true).status == -signal)
    #expect(sandbox.read("w/f") == "hello")
  }

  @Test func anIgnoredSignalStaysIgnored() async throws {
    let probe = try sandbox.probe("nohup")
    try await probe.ask("signals")
    probe.signal(SIGHUP)
    #expect(try await probe.ask("set alive", "save", "value") == "alive")
    #expect(try await probe.finish().status == 0)
  }

  @Test func goingToTheBackgroundSaves() async throws {
    let probe = try sandbox.probe()
    try await probe.ask("set hello", "background")
    probe.signal(SIGKILL)
    try await probe.finish()
    #expect(sandbox.read("w/f") == "hello")
  }

  @Test func anEditDuringATransactionsSaveIsSavedAtExit() async throws {
    try await sandbox.run("echo edit-during-transaction | DOCWATCH_CONTAINER=w DocwatchProbe")
    #expect(sandbox.read("w/f") == "first second")
  }

  @Test func anObserverMayExit() async throws {
    let probe = try sandbox.probe()
    try await probe.ask("exit-when-changed")
    try await probe.ask("set mine\n")
    try await sandbox.run("echo theirs >> w/f")
    #expect(try await probe.finish(keepingInput: true).status == 0)
    #expect(sandbox.read("w/f")?.split(separator: "\n").sorted() == ["mine", "theirs"])
  }
}
