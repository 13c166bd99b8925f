import Docwatch
import Foundation
import TestSupport
import Testing

/// The overwrite flag is raised by stale saves, and by nothing that is meant.
struct OverwriteTests {
  private static let tasks: [String] = [
    "buy milk", "call Ada", "water the plants", "taxes", "book a table for two",
  ]

  private let sandbox: Sandbox
  private let store: HistoryStore

  init() throws {
    sandbox = try Sandbox()
    store = try sandbox.store()
  }

  private func flags(_ versions: [(String, DocumentVersion.Origin)], at path: BytePath = "f") throws
    -> [Int]
  {
    for (step, (text, origin)) in versions.enumerated() {
      try store.see(text, at: path, ago: Double(100 - step), origin: origin)
    }
    return try store.log(path).enumerated().filter(\.element.isOverwritten).map(\.offset)
  }

  @Test(arguments: [DocumentVersion.Origin.app, .merge, .sync])
  func aStaleSaveInWhichBothAddedATaskIsAlwaysCaught(origin: DocumentVersion.Origin) throws {
    let layouts: [([String]) -> String] = [
      { "# Today\n" + $0.map { "- [ ] \($0)\n" }.joined() },
      {
        "{\"tasks\": [\n"
          + $0.enumerated().map { "  {\"id\": \($0), \"title\": \"\($1)\", \"done\": false}" }
          .joined(separator: ",\n") + "\n]}\n"
      },
    ]
    for (layout, text) in layouts.enumerated() {
      for ours in Self.tasks {
        for theirs in Self.tasks + ["buy bread"] where theirs != ours {
          let versions = [
            (text(["old"]), .external), (text(["old", ours]), origin),
            (text(["old", theirs]), .external),
          ]
          #expect(
            try flags(versions, at: "\(layout) \(ours) \(theirs)") == [1], "\(ours), \(theirs)")
        }
      }
    }
  }

  @Test(arguments: [
    "- [x] buy milk\n", "- [ ] buy oat milk\n", "- [ ] buy mlik\n", "- [ ] buy milk\n- [ ] more\n",
  ])
  func editingWhatAnAppAddedIsNoOverwrite(edited: String) throws {
    #expect(
      try flags([
        ("# Today\n", .external), ("# Today\n- [ ] buy milk\n", .app),
        ("# Today\n" + edited, .external),
      ]) == [])
  }

  @Test func aPersonsUndoIsNoneUnlessItGoesBackOverAnotherWriter() throws {
    let toDos = (0..<10).flatMap { ["list\nto-do number \($0)\n", "list\n"] }
    #expect(try flags((["list\n"] + toDos).map { ($0, .external) }) == [])
    let typed = ["a b\n", "a b\nc d\n", "a b\nc d\ne f\n", "a b\nc\n", "a b\n"]
    #expect(try flags(typed.map { ($0, .external) }, at: "g") == [])
    #expect(
      try flags(
        [("a\n", .external), ("a\nb\n", .app), ("a\nb\nc\n", .external), ("a\n", .external)],
        at: "h") == [2])
  }

  @Test func aRevertIsFlaggedOnceTheAppOwnsUpToWhatItReverted() throws {
    #expect(try flags([("a\n", .external), ("a\nb\n", .external), ("a\n", .external)]) == [])
    try store.see("a\nb\n", ago: 99, origin: .app)
    #expect(try store.log().map(\.isOverwritten) == [false, true, false])
  }

  @Test(arguments: [true, false])
  func aStaleSaveFromAnotherDeviceIsFlaggedUnlessThatHasDocwatch(isPlain: Bool) throws {
    #expect(try flags([("a\n", .external), ("a\nb\n", .external), ("a\n", .external)]) == [])
    let (stale, lost) = (ContentHash(of: Data("a\n".utf8)), ContentHash(of: Data("a\nb\n".utf8)))
    try store.write {
      try $0.noteDelivery(at: "f", of: stale, from: "PEER", replacing: isPlain ? nil : [lost])
    }
    #expect(try store.log().map(\.isOverwritten) == [false, isPlain, false])
  }

  @Test(arguments: [false, true])
  func gitsWorkRaisesNoneAndAStaleSaveInARepositoryDoes(withDaemon: Bool) async throws {
    let daemon = try await sandbox.register(
      """
      git init -qb main; git config user.name Test; git config user.email test@example.org
      for n in $(seq 20); do echo '{"a": 1}' > $n.json; done; git add .; git commit -qm base; git checkout -qb other
      for n in $(seq 20); do echo '{"a": 1, "other": 2}' > $n.json; done; git commit -qam other; git checkout -q main
      """, withDaemon: withDaemon)
    try await sandbox.inFolder(
      """
      for n in 1 2 3; do docwatch set $n.json app 3; done; git stash -q; sync; git stash pop -q; sync
      git checkout -q 1.json; sync; git commit -qam app; git checkout -q other; sync; git checkout -q main; sync
      git rebase -q other || true; sync; git rebase --abort; sync; git merge -q other || true; sync
      git checkout -q --theirs .; sync; git merge --abort || git reset -q --hard; git reset -q --hard HEAD~; sync
      """)
    #expect(try await sandbox.log().count > 60)
    #expect(try await sandbox.log().filter(\.overwritten).map(\.path) == [])
    try await sandbox.inFolder(
      "docwatch set 9.json app 3; echo '{\"a\": 2}' > 9.json; sleep 0.02; git add 9.json")
    #expect(try await sandbox.log().filter(\.overwritten).map(\.path) == ["9.json"])
    withExtendedLifetime(daemon) {}
  }

  @Test func rescueTakesAnyVersionAndSaysWhenThatChangesNothing() async throws {
    _ = try await sandbox.register("seq 9 > f")
    let results = try await sandbox.inFolder(
      """
      sed -i 2aidea f; sync; sed -i /idea/d f; sync; echo end >> f
      for try in 1 2; do docwatch rescue f --version 2 --json | jq -r .result; done
      """)
    #expect(
      results == "merged\nunchanged\n"
        && sandbox.read("w/f") == "1\n2\nidea\n3\n4\n5\n6\n7\n8\n9\nend\n")
  }
}
