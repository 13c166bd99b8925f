import Docwatch
import Foundation
import TestSupport
import Testing

extension Sandbox {
  /// Gives `w` the history that the first release wrote, in the place of any other.
  func storeOfFormat1() async throws -> HistoryStore {
    let fixture =
      URL(fileURLWithPath: #filePath).deletingLastPathComponent().path + "/Fixtures/format-1"
    let state = BytePath(path("home/.local/state/docwatch/containers"))
      .appending("\(Fingerprint(Array(path("w").utf8)))").text
    try await run(
      """
      rm -rf \(state); mkdir -p \(state)/history
      cp \(fixture)/history.sqlite \(state)/history
      sed "s|/home/user/notes|$PWD/w|" \(fixture)/container.json > \(state)/container.json
      """)
    return try store()
  }
}

struct MigrationTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @discardableResult
  private func sql(_ statements: String) async throws -> String {
    try await sandbox.run(
      "sqlite3 \(try sandbox.store().folder.text)/history.sqlite \"\(statements)\"")
  }

  /// The format, the number of migrations, and how many tables and triggers they have made.
  private func shape() async throws -> String {
    try await sql(
      """
      SELECT user_version, (SELECT value FROM facts WHERE name = 'migrations'),
        (SELECT count(*) FROM sqlite_schema WHERE name LIKE '%conflicts') FROM pragma_user_version
      """)
  }

  private func versions() async throws -> String {
    try await sql(
      """
      SELECT id, path, time, event, origin, app, size, content, mode, other_path, stale_base, mtime FROM versions;
      SELECT hex(hash), hex(data) FROM contents
      """)
  }

  @Test func theFirstReleasesHistoryGetsTodaysTablesAndKeepsItsFormat() async throws {
    try sandbox.store().see("new", ago: 1)
    let today = try await sql("SELECT sql FROM sqlite_schema ORDER BY name")
    let store = try await sandbox.storeOfFormat1()
    let before = try await versions()
    #expect(try await shape() == "1||0\n")
    #expect(try store.check() == [])
    #expect(try await shape() == "1|5|2\n")
    #expect(try await sql("SELECT sql FROM sqlite_schema ORDER BY name") == today)
    #expect(try await versions() == before)
  }

  /// A real `kill -9` at the first write to the database, then at the second, and so on.
  @Test func aKillInTheMiddleLeavesItAsItWas() async throws {
    var shapes: [String] = []
    for write in 1... {
      let store = try await sandbox.storeOfFormat1()
      let before = try await versions()
      let ending = try await sandbox.attempt(
        "exec strace -o /dev/null -e trace=pwrite64 -e inject=pwrite64:signal=KILL:when=\(write) docwatch -C w log"
      )
      try #require(ending.status == -SIGKILL, "\(ending)")
      shapes.append(try await shape())
      #expect(try store.check() == [] && store.damagedStores == [], "write \(write)")
      #expect(try await shape() == "1|5|2\n")
      #expect(try await versions() == before, "write \(write)")
      if shapes.last != "1||0\n" { break }
    }
    #expect(shapes.count > 4 && shapes.last == "1|5|2\n")
  }

  @Test func migrationsOfALaterReleaseAreLeftAlone() async throws {
    try sandbox.store().see("one", ago: 9)
    try await sql(
      "UPDATE facts SET value = 99 WHERE name = 'migrations'; ALTER TABLE versions ADD later")
    try sandbox.store().see("two", ago: 8)
    #expect(try sandbox.store().texts() == ["one", "two"])
    #expect(try await shape() == "1|99|2\n")
  }

  @Test(arguments: [
    ("ALTER TABLE versions RENAME mtime TO other", "ALTER TABLE versions RENAME other TO mtime"),
    ("ALTER TABLE contents RENAME TO other", "ALTER TABLE other RENAME TO contents"),
  ])
  func anErrorInAStatementSetsNoHistoryAside(breakage: String, repair: String) async throws {
    try await sandbox.run("echo one > w/f; docwatch add w")
    try await sql(breakage)
    let ending = try await sandbox.attempt("docwatch -C w log")
    #expect(ending.status == 2 && ending.errors.contains("no such"))
    try await sql(repair)
    #expect(try sandbox.store().damagedStores == [])
    #expect(try await sandbox.contents(of: "f") == ["one\n"])
  }
}
