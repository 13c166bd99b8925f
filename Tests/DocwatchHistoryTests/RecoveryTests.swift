import Docwatch
import Foundation
import TestSupport
import Testing

/// The commands that replace or erase something, where that could cost an edit or leave a secret.
struct RecoveryTests {
  private let sandbox: Sandbox
  private let database: String

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run("echo one > w/f; docwatch add w")
    database = try sandbox.store().folder.text + "/history.sqlite"
  }

  private func now() async throws -> String { try #require(await sandbox.log().last).time }

  @Test func restoringAFolderLeavesAFileThatCameFromOutsideIt() async throws {
    let then = try await now()
    let output = try await sandbox.run(
      "cd w; mkdir done; mv f done; docwatch restore done --at \(then)")
    #expect(output.contains("Left done/f") && sandbox.read("w/done/f") == "one\n")
  }

  @Test func aFileIsRestoredWhereAFolderHasComeToStand() async throws {
    let then = try await now()
    try await sandbox.run(
      "cd w; rm f; mkdir -p f/in; echo 2 > f/in/g; docwatch restore --at \(then)")
    #expect(sandbox.read("w/f") == "one\n")
  }

  @Test func aNewFileIsNewWhoeverSawItFirst() async throws {
    let then = try await now()
    try await sandbox.run(
      """
      cd w; echo {} > s.json; docwatch set s.json a 1; echo {} > s.json
      docwatch restore --at \(then)
      """)
    #expect(sandbox.names() == ["f"])
  }

  @Test func aFolderIsNotRestoredFromAStalePicture() async throws {
    let answer = try await sandbox.attempt("mv w old; mkdir w; docwatch restore w --at now")
    #expect(answer.status == 2 && answer.output == "" && answer.errors.contains("docwatch add"))
  }

  @Test func aDeletedFileComesBackWithItsLastMode() async throws {
    try await sandbox.run("cd w; chmod 600 f; docwatch status; rm f; docwatch restore f")
    #expect(try await sandbox.run("stat -c %a w/f") == "600\n")
  }

  @Test func damagedContentIsMendedBeforeTheFileIsReplaced() async throws {
    try await sandbox.run(
      """
      cd w; echo two > f; docwatch status
      sqlite3 \(database) 'UPDATE contents SET data = substr(data, 1, 9) WHERE id = 2'
      docwatch restore f --version 1
      """)
    #expect(try await sandbox.contents(of: "f") == ["one\n", "two\n", "one\n"])
  }

  @Test func aHigherSizeLimitTakesInWhatWasTooLarge() async throws {
    try await sandbox.run(
      """
      cd w; seq 999 > g; docwatch add --max-file-size 1KB; docwatch add --max-file-size 1MB
      docwatch show g | cmp - g
      """)
  }

  @Test func waitingForALockedHistoryHoldsNoFolder() async throws {
    let holder = try sandbox.start("exec sqlite3 \(database)")
    try await holder.ask("BEGIN IMMEDIATE; SELECT 'locked';")
    let setter = try sandbox.start("exec docwatch -C w set s.json a 1")
    try await eventually { sandbox.read("w/s.json") != nil }
    try await sandbox.run("flock -w 3 w true")
    try await holder.finish()
    #expect(try await setter.finish().status == 0)
    #expect(try await sandbox.log("s.json").map(\.app) == ["docwatch"])
  }

  @Test func keepingADocumentThatIsTooLargeForHistoryResolvesItsConflict() async throws {
    try await sandbox.run(
      """
      cd w; docwatch add --max-file-size 1KB; seq 999 > f; echo x > f.conflict-20260105-100000
      docwatch resolve f --mine
      """)
    #expect(sandbox.names() == ["f"])
  }

  @Test func aCopyThatChangesDuringTheEditStays() async throws {
    let copy = "f.conflict-20260105-100000"
    let answer = try await sandbox.attempt(
      "cd w; echo x > \(copy); EDITOR='echo y >> \(copy); echo both >' docwatch resolve f --edit")
    #expect(answer.status == 2 && sandbox.read("w/\(copy)") == "x\ny\n")
  }

  @Test func purgingErasesAnAbandonedDraft() async throws {
    let answer = try await sandbox.attempt(
      "cd w; echo x > f.conflict-20260105-100000; EDITOR='echo SECRET >>' docwatch resolve f --edit"
    )
    #expect(answer.errors.contains("your text is in"))
    try await sandbox.run("docwatch remove w --purge; test -z \"$(grep -rl SECRET home)\"")
  }

  @Test func aForgottenFileThatStaysIsFoundAgain() async throws {
    let daemon = try await sandbox.daemon()
    try await sandbox.run("cd w; echo two > f; docwatch forget f")
    #expect(try await sandbox.log().map(\.event) == ["found"])
    withExtendedLifetime(daemon) {}
  }

  @Test func forgettingTakesTheConflictCopiesToo() async throws {
    try await sandbox.run(
      """
      cd w; echo 1 > g; echo x | tee {f,g}.conflict-20260105-100000
      docwatch resolve f --mine; rm f; docwatch forget f
      """)
    #expect(try await sandbox.log().map(\.path).sorted() == ["g", "g.conflict-20260105-100000"])
  }

  @Test func forgettingReachesAHistoryFromBeforeTheOuterFolderWasAdded() async throws {
    try await sandbox.run(
      """
      mkdir -p o/in; echo 1 > o/in/SECRET; docwatch add o/in; docwatch remove o/in; docwatch add o
      rm o/in/SECRET; docwatch forget o/in/SECRET; test -z "$(grep -rl SECRET home)"
      """)
  }

  @Test func allFlagsInAFolderAreDismissedAtOnce() async throws {
    try await sandbox.run(
      "cd w; mkdir d; for text in 'a b' 'a b c' 'x a b'; do echo $text | tee d/1 d/2 g; docwatch status; done"
    )
    #expect(try await sandbox.attempt("docwatch -C w rescue d").status == 2)
    try await sandbox.run("docwatch -C w rescue d --dismiss")
    #expect(try await sandbox.log().filter(\.overwritten).map(\.path) == ["g"])
  }

  @Test func aLogSinceAVersionsTimeHasThatVersion() async throws {
    #expect(try await sandbox.log("--since \(try await now())").count == 1)
  }
}
