import Foundation
import TestSupport
import Testing

/// History follows a folder that is moved, and a file that is renamed.
struct MovingTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test(arguments: [
    ("mv up/a up/b", "up/b", false), ("mv up new", "new/a", true),
    ("mv up/a b; ln -s ../b up/a", "b", false),
  ])
  func addTakesOverTheHistoryOfAMovedFolder(move: String, place: String, withDaemon: Bool)
    async throws
  {
    try await sandbox.run(
      "mkdir -p up/a/in; cd up/a; echo 1 > f; docwatch add --keep-days 7; echo 2 > f; docwatch status; cp -a . ../../copy"
    )
    let daemon = withDaemon ? try await sandbox.daemon() : nil
    try await sandbox.run(move)
    let hinted = try await sandbox.attempt("cd \(place)/in; docwatch log")
    #expect(
      hinted.status == 2 && hinted.errors.contains("up/a, which has a history. `docwatch add`"))

    #expect(
      try await sandbox.run("docwatch add copy > /dev/null; docwatch -C copy log | wc -l") == "1\n")
    #expect(try await sandbox.run("docwatch add \(place)").contains("7 days"))
    #expect(
      try await sandbox.run(
        "cd \(place); echo 3 > f; docwatch log | wc -l; docwatch show f --version 1") == "3\n1\n")
    #expect(try await sandbox.attempt("docwatch daemon status").output.contains("up/a") == false)
    withExtendedLifetime(daemon) {}
  }

  @Test func fromTakesOverWhatCannotBeRecognised() async throws {
    try await sandbox.run(
      "mkdir old; echo 1 > old/f; docwatch add old; cp -r old/. w; rm -r old; echo 2 > w/f")
    #expect(
      try await sandbox.attempt("docwatch add w --from elsewhere").errors.contains("it has none"))
    #expect(try await sandbox.attempt("docwatch add w --from old --max-size 1").status == 2)
    try await sandbox.run("docwatch add w --from old")
    #expect(try await sandbox.contents(of: "f") == ["1\n", "2\n"])
    #expect(
      try await sandbox.attempt("mkdir x; docwatch add x; docwatch add w --from x").errors.contains(
        "has its own"))
  }

  @Test(
    arguments: [false, true],
    [
      "mv a b; sed -i s/^7$/seven/ b", "sed -i s/^7$/seven/ a; mv a b",
      "sed s/^7$/seven/ a > b; rm a",
    ])
  func theLogFollowsARenameWithASave(withDaemon: Bool, change: String) async throws {
    let daemon = try await sandbox.register("seq 20 > a", withDaemon: withDaemon)
    // A daemon that looks between a rename and the save after it rightly records two versions.
    let held = change.hasPrefix("mv") ? daemon : nil
    held?.signal(SIGSTOP)
    try await sandbox.inFolder(change)
    held?.signal(SIGCONT)
    let diff = try await sandbox.attemptInFolder("docwatch diff b").output
    #expect(diff.split(separator: "\n").filter { $0.contains(/^[-+]\w/) } == ["-7", "+seven"])
    let log = try await sandbox.log("b")
    #expect(log.first?.path == "a" && log.last?.event == "renamed")
    withExtendedLifetime(daemon) {}
  }

  @Test func aSaveAfterARecordedRenameIsAVersionOfItsOwn() async throws {
    let daemon = try await sandbox.register("seq 20 > a", withDaemon: true)
    try await sandbox.inFolder("mv a b; docwatch status; sed -i s/^7$/seven/ b")
    #expect(try await sandbox.log("b").map(\.event) == ["found", "renamed", "modified"])
    withExtendedLifetime(daemon) {}
  }

  @Test(arguments: [
    "rm a; seq 100 120 > b", "rm empty; touch b", "cp a b",
    "rm a; docwatch checkpoint c; seq 20 > b",
  ])
  func otherFilesAreNotTakenForARename(change: String) async throws {
    _ = try await sandbox.register("seq 20 > a; touch empty")
    try await sandbox.inFolder(change)
    #expect(try await sandbox.log("b").map(\.event) == ["created"])
  }
}
