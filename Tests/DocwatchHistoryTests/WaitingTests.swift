import Docwatch
import Foundation
import TestSupport
import Testing

/// Commands and the daemon meet a writer that has paused, or a folder that is locked.
struct WaitingTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// Holds the lock until it is released.
  private func lock(_ folder: String) async throws -> Child {
    let holder = try sandbox.start("exec flock \(folder) sh -c 'echo locked; read line'")
    _ = try await holder.nextLine()
    return holder
  }

  @Test(arguments: ["", #"{"a": 1"#])
  func wholeReadsGetWaitsForAWriter(half: String) async throws {
    let writer = try sandbox.start(
      #"exec 3> w/s.json; while read -r text; do printf "$text" >&3; echo ok; done"#)
    try await writer.ask(half)
    // The trace tells when it has looked at the file and found the writer.
    let get = try sandbox.start("exec strace -o trace -e trace=fcntl docwatch get w/s.json b")
    try await eventually { sandbox.read("trace")?.contains("EAGAIN") == true }
    try await writer.ask(half.isEmpty ? #"{"b": 2}"# : #", "b": 2}"#)
    try await writer.finish()
    #expect(try await get.finish().output == "2\n")
  }

  @Test func getBlamesAWriterThatNeverFinishes() async throws {
    let ending = try await sandbox.attempt("exec 3> w/s.json; docwatch get w/s.json b")
    #expect(ending.status == 2 && ending.errors.contains("another program is writing"))
  }

  @Test func aLockedFolderIsWaitedForOnceAndHoldsUpNoOther() async throws {
    try await sandbox.run("mkdir w/locked w/free; docwatch add w")
    let (daemon, holder) = (try await sandbox.daemon(), try await lock("w/locked"))
    let store = try sandbox.store()
    func recorded(in folder: BytePath) throws -> Int {
      try store.read { try $0.totals(in: folder).files }
    }
    // At five seconds each, these would outlast the wait below.
    try await sandbox.run("for n in {1..40}; do echo $n > w/locked/$n; done; echo x > w/free/f")
    try await eventually { try recorded(in: "free") == 1 }
    #expect(try recorded(in: "locked") == 0)
    #expect(try await sandbox.log("locked").count == 40)
    withExtendedLifetime((daemon, holder)) {}
  }

  @Test func aScanWaitsOnceForALockedFolder() async throws {
    let holder = try await lock("w")
    try await sandbox.run("for n in {1..40}; do echo $n > w/$n; done; docwatch add w")
    #expect(try sandbox.store().read { try $0.totals(in: "").files } == 40)
    withExtendedLifetime(holder) {}
  }

  @Test(arguments: [true, false])
  func setNamesTheLock(exists: Bool) async throws {
    if exists { try sandbox.write("{}", to: "w/s.json") }
    let holder = try await lock("w")
    let ending = try await sandbox.attempt("docwatch set w/s.json a 1")
    #expect(ending.status == 2 && ending.errors.contains("lock"))
    #expect(sandbox.read("w/s.json") == (exists ? "{}" : nil))
    withExtendedLifetime(holder) {}
  }

  @Test func aLinkToTheDaemonsOwnLockDoesNotReleaseIt() async throws {
    try await sandbox.run("docwatch add w")
    let daemon = try await sandbox.daemon()
    try await sandbox.run(
      "ln -s ../home/.local/state/docwatch/daemon.lock w/link; docwatch -C w status")
    #expect(try await sandbox.attempt("docwatch daemon status").status == 0)
    #expect(try await sandbox.log().isEmpty)
    withExtendedLifetime(daemon) {}
  }

  /// That keeps SQLite from losing a commit while another connection empties the log.
  @Test func aWriterWaitsForTheLockOnTheHistorysFolder() async throws {
    _ = try await sandbox.register("echo 1 > f")
    let holder = try sandbox.start(
      "exec flock \(try sandbox.store().folder.text) sh -c 'echo locked; cat'")
    _ = try await holder.nextLine()
    let writer = try sandbox.start("exec strace -e trace=flock docwatch -C w checkpoint held")
    try await eventually { writer.errors.contains("EAGAIN") }
    #expect(try sandbox.store().read { try $0.checkpoint(named: "held") } == nil)
    try await holder.finish()
    #expect(try await writer.finish().status == 0)
  }
}
