import Docwatch
import Foundation
import TestSupport
import Testing

/// The library and the commands rescue and resolve by the same rules.
struct SettlingTests {
  private struct Listed: Decodable {
    struct Side: Decodable {
      let origin: String
      let app: String?
      let time: String
    }

    let base: String?
    let mine: Side?
    let theirs: Side?
  }

  private let sandbox: Sandbox
  private let container: DocumentContainer
  private let copy: String = "f.conflict-20260105-100000"

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run("seq 9 > w/f; docwatch add w")
    container = try sandbox.patientContainer()
  }

  private func conflicts() async throws -> [Listed] {
    try await sandbox.lines("docwatch -C w conflicts --json || :")
  }

  @Test(arguments: [true, false])
  func aRescueThatOverlapsLeavesTheCurrentText(inLibrary: Bool) async throws {
    let document = try container.open("f", default: "")
    let base = document.value
    try await document.transact { $0 = $0.replacing("2\n", with: "what the app wrote here\n") }
    let (lost, current) = (document.value, base.replacing("2\n", with: "two\n"))
    try sandbox.write(current, to: "w/f")
    try await eventually { document.overwritten.count == 1 }
    if inLibrary {
      try await document.rescue(try #require(document.overwritten.first))
    } else {
      #expect(try await sandbox.attempt("docwatch -C w rescue f").status == 1)
      await document.barrier()
    }
    #expect(sandbox.names().map { sandbox.read("w/\($0)") } == [current, lost])
    #expect(document.value == current && document.status == .conflicted)
    let conflict = try #require(await conflicts().first)
    #expect(
      (conflict.base, conflict.mine?.origin, conflict.theirs?.origin) == ("1", "external", "app"))
    try await container.close()
  }

  @Test func aConflictRemembersItsBaseAndWhoWroteEachSideAndWhen() async throws {
    try await sandbox.run(#"docwatch -C w set s.json a '"base"'"#)
    let document = try container.open("s.json", default: [String: String]())
    document.value["a"] = "mine"
    try await sandbox.run("docwatch -C w set s.json a theirs")
    try await document.save()
    let (log, conflict) = (try await sandbox.log("s.json"), try #require(await conflicts().first))
    let (mine, theirs) = (try #require(conflict.mine), try #require(conflict.theirs))
    #expect(conflict.base == log[0].version)
    #expect((theirs.origin, theirs.app) == ("app", "docwatch"))
    #expect(mine.origin == "app" && mine.app == log[2].app && mine.app != "docwatch")
    #expect(theirs.time <= log[1].time && theirs.time <= mine.time && log[0].time <= mine.time)

    // The base outlasts its version, but not the copy.
    let (store, name) = (
      try sandbox.store(), BytePath(try #require(document.conflicts.first).path).name
    )
    try await container.close()
    func base() throws -> String? {
      let (now, later) = (ClockReading.now, Duration.seconds(99 * 86400))
      try store.tidy(at: ClockReading(time: now.time + later, uptime: now.uptime + later))
      return try store.read { try $0.origins(ofCopy: name)?.base.flatMap($0.content) }
        .map { String(decoding: $0, as: UTF8.self) }
    }
    #expect(try base()?.contains("base") == true && store.log("s.json").count == 1)
    try await sandbox.run("rm w/\(name)")
    #expect(try base() == nil)
  }

  @Test func forgettingADocumentForgetsItsConflicts() async throws {
    let document = try container.open("SECRET", default: "")
    try await document.transact { $0 = "base" }
    document.value = "mine"
    try sandbox.write("theirs", to: "w/SECRET")
    try await container.close()
    #expect(try await conflicts().first?.base != nil)
    try await sandbox.run(
      #"rm w/SECRET*; docwatch -C w forget SECRET; test -z "$(grep -rl SECRET home)""#)
  }

  @Test(arguments: ["--mine", "--theirs", "--edit", "library"])
  func aCopyThatIsALinkIsRefused(way: String) async throws {
    try await sandbox.run("docwatch remove w --purge; echo PRIVATE > key; ln -s ../key w/\(copy)")
    let before = sandbox.read("w/f")
    if way == "library" {
      let document = try container.open("f", default: "")
      let conflict = try #require(document.conflicts.first)
      let error = await #expect(throws: DocwatchError.self) {
        try await document.resolve(conflict, keeping: .theirs)
      }
      #expect(error?.code == .wrongKind)
      await #expect(throws: DocwatchError.self) { try await document.value(of: conflict) }
    } else {
      let ending = try await sandbox.attempt("EDITOR=true docwatch -C w resolve f \(way)")
      #expect(ending.status == 2 && ending.errors.contains("link"))
    }
    #expect(sandbox.read("w/f") == before && sandbox.names() == ["f", copy])
    #expect(try !sandbox.store().exists)
  }

  @Test func theLibrarysResolveKeepsBothVersionsAndTheCopysOwnBytes() async throws {
    try sandbox.write("{\"a\": 1}", to: "w/s.json")
    try sandbox.write("{\"a\": 2} // why", to: "w/s.conflict-20260105-100000.json")
    let document = try container.open("s.json", default: [String: Int]())
    document.value["b"] = 1
    try await document.resolve(try #require(document.conflicts.first), keeping: .theirs)
    #expect((document.value, document.status) == (["a": 2], .saved))
    let contents = try await sandbox.contents(of: "s.json")
    #expect(contents.suffix(2) == ["{\"a\": 1, \"b\": 1}", "{\"a\": 2} // why"])
    try await container.close()
  }
}
