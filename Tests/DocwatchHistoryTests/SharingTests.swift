import Docwatch
import Foundation
import TestSupport
import Testing

/// One history, and processes that each know only a part of what has happened to it.
struct SharingTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  private func see(_ path: BytePath, from source: BytePath? = nil, in store: HistoryStore) throws {
    let file = store.record.root.appending(path)
    var observation = ObservedVersion(
      path, .content(try file.contents(limit: .max)), stamp: try FileStatus(of: file).stamp)
    observation.source = source
    try store.write { try $0.record(observation) }
  }

  @Test func aLateReportOfARenameLeavesTheNewFileAtTheOldName() async throws {
    let store = try sandbox.store()
    try sandbox.write("old", to: "w/log")
    try see("log", in: store)
    try await sandbox.run("cd w; mv log log.1; echo new > log")
    try see("log", in: store)
    try see("log.1", from: "log", in: store)
    #expect(
      try store.read { try $0.knownFiles(after: "", limit: 9) }.map(\.path) == ["log", "log.1"])
    #expect(try store.texts("log.1") == ["old"])
  }

  @Test func aRenameToAnUnreadableFileEndsTheOldName() async throws {
    try await sandbox.run("echo 1 > w/a; docwatch add w; chmod 0 w/a; mv w/a w/b")
    try await sandbox.run("\(Sandbox.unprivileged) docwatch -C w status")
    #expect(try sandbox.store().log("a").map(\.event) == [.found, .deleted])
  }

  @Test func aHistoryThatIsUpgradedWhileOpenIsLeftAlone() async throws {
    let store = try sandbox.store()
    try store.see("one", ago: 9)
    try await sandbox.run(
      "sqlite3 \(store.folder.text)/history.sqlite 'ALTER TABLE paths RENAME TO names; PRAGMA user_version = 2'"
    )
    #expect(throws: DocwatchError.self) { try store.see("two", ago: 8) }
    #expect(store.damagedStores == [])
  }

  @Test func aHistoryThatHasLostOnlyItsFormatNumberIsKept() async throws {
    try sandbox.store().see("one", ago: 9)
    let store = try sandbox.store()
    try await sandbox.run("sqlite3 \(store.folder.text)/history.sqlite 'PRAGMA user_version = 0'")
    try store.see("two", ago: 8)
    #expect(try store.damagedStores == [] && store.texts() == ["one", "two"])
  }

  @Test func aProcessThatMissedAPurgeDoesNotUndoIt() async throws {
    try await sandbox.run("docwatch add w")
    let app = try sandbox.probe()
    try await app.ask("set one", "save")
    app.signal(SIGSTOP)
    try await eventually { Processes.state(of: app.id) == "T" }
    try await sandbox.run("docwatch remove w --purge")
    app.signal(SIGCONT)
    try await app.ask("set two", "save")
    try await app.finish()
    // An app's own container has a history without being registered.
    #expect(try !sandbox.store().record.isRegistered)
  }

  @Test func aFileIsCreatedOnWhicheverPageItComes() throws {
    let store = try sandbox.store()
    try store.see("1", at: "a", ago: 9)
    try store.see("1", at: "b", ago: 8)
    try store.see("2", at: "a", ago: 7)
    let first = try store.read { try $0.changes(since: "0", limit: 1) }
    let second = try store.read { try $0.changes(since: first.cursor, limit: 1) }
    #expect((first.changes + second.changes).map(\.event) == [.created, .created])
  }
}
