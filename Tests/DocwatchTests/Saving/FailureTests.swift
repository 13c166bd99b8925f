import Docwatch
import DocwatchStorage
import DocwatchSystem
import Foundation
import TestSupport
import Testing

/// Saves that the system refuses.
struct FailureTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func durableAFullDiskKeepsTheFileAndTheEdit() async throws {
    let probe = try sandbox.probe(
      "\(Sandbox.isolated) sh -c 'mount -t tmpfs -o size=64k none w; exec \"$@\"' -")
    try await probe.ask(
      "set old", "save", "sh cat /dev/zero > w/filler 2> /dev/null || :", "set new")
    #expect(
      try await probe.ask("save")
        == "error: Cannot save \(sandbox.path("w/f")): no space left on device.")
    #expect(try await probe.ask("status") == "saveFailed")
    #expect(try await probe.ask("sh ls -A w; cat w/f; rm w/filler") == "f\nfiller\nold")
    try await eventually { try await probe.ask("status") == "saved" }
    #expect(try await probe.ask("sh cat w/f") == "new")
  }

  @Test(arguments: ["close", "exit", "background"])
  func noLostEditWhatCannotBeSavedIsMergedByTheNextOpen(ending: String) async throws {
    try await sandbox.run("printf 'a\\nb\\nc\\n' > w/f; chmod 555 w")
    let probe = try sandbox.probe(Sandbox.unprivileged)
    try await probe.ask("set A\nb\nc\n")
    try probe.send(ending)
    if ending != "exit" { #expect(try await probe.nextLine().contains("kept in the state folder")) }
    if ending == "background" { probe.signal(SIGKILL) }
    try await probe.finish()
    #expect(try await sandbox.run("find home/.local -perm /077") == "")

    try await sandbox.run("chmod 755 w; sed -i s/c/C/ w/f")
    let container = try DocumentContainer(
      directory: sandbox.path("home/../w"), options: sandbox.options())
    #expect(try container.open("f", default: "").value == "A\nb\nC\n")
    try await container.close()
    #expect(sandbox.read("w/f") == "A\nb\nC\n")
    #expect(try await sandbox.run("find home -type f -not -path '*/containers/*'") == "")
  }

  /// Version 1 of the format, which every later release must read.
  @Test(arguments: [
    ("1 2 2 4\n/fa\na\nb\n", "a\nb\n", ""), ("2 ?\n", "a\n", "later release"),
    ("1 2 2 9\n/f", "a\n", "damaged"),
  ])
  func storedUnsavedEditsAreReadOrLeftAlone(stored: String, value: String, warning: String)
    async throws
  {
    #expect("\(Fingerprint(Array("/home/me/notes.md".utf8)))" == "93f74b2060563791")
    let folder =
      "home/.local/state/docwatch/unsaved/\(Fingerprint(Array(sandbox.path("w/f").utf8)))"
    try await sandbox.run("mkdir -p \(folder); echo a > w/f")
    try sandbox.write("docwatch-unsaved " + stored, to: "\(folder)/1-1.edit")
    let warnings = Recorder<DocwatchError>()
    let container = try sandbox.container { $0.onWarning = warnings.add }
    #expect(try container.open("f", default: "").value == value)
    try await container.close()
    #expect(sandbox.names(in: folder).count == (warning.isEmpty ? 0 : 1))
    if !warning.isEmpty {
      try await eventually { warnings.all.first?.description.contains(warning) == true }
    }
  }

  @Test func nobodyWaitsForTheLockWithoutABound() async throws {
    try sandbox.write("old", to: "w/f")
    var holder: Child? = try sandbox.start("exec flock w sh -c 'echo locked; read line'")
    _ = try await holder?.nextLine()
    let document = try sandbox.container { $0.watching.writerTimeout = .milliseconds(100) }
      .open("f", default: "")
    #expect(document.value == "old")
    document.value = "new"
    #expect(await #expect(throws: DocwatchError.self) { try await document.save() }?.code == .busy)
    holder = nil
    try await eventually { sandbox.read("w/f") == "new" }
  }

  @Test func oneFileOfAFolderTriesOftenEnoughForTheGapsInALoopOfFlock() async throws {
    try sandbox.write("", to: "w/a")
    let holder = try sandbox.start("exec flock w sh -c 'echo locked; read line'")
    _ = try await holder.nextLine()
    let limits = WaitLimits(settleTime: .zero, writerTimeout: .seconds(3600))
    func timeToNextTry(of name: String) throws -> Duration? {
      let storage = FileStorage(
        path: BytePath(sandbox.path("w/\(name)")), settings: .init(sizeLimit: 1))
      guard case .later(let time) = try storage.acquire(toWrite: true, limits: limits) else {
        return nil
      }
      return time
    }
    try await eventually {
      try timeToNextTry(of: "a") == .milliseconds(1) && timeToNextTry(of: "b") == .milliseconds(20)
    }
    #expect(try timeToNextTry(of: "a") == .milliseconds(1))
    withExtendedLifetime(holder) {}
  }
}
