import Foundation
import TestSupport
import Testing

/// `resolve --merge`, in a folder without sync.
struct ResolveByMergeTests {
  private let note: String = "# Trip\n\nBook the train.\nPack the bags.\nWater the plants.\n"
  private let mark: String = ".sync-conflict-20260101-100000-ABCDEFG"

  @Test func eachCopyIsMergedAgainstItsAncestorInHistory() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("mkdir w/sub")
    for name in ["clean", "same", "overlap", "sub/gone"] {
      try sandbox.write(note, to: "w/\(name).md")
    }
    try await sandbox.run(
      """
      cd w; docwatch add; sed -i /Pack/d *.md; docwatch status; sed -i s/train/bus/ *.md; rm sub/gone.md; docwatch status
      """)
    let copies = [
      "clean": note.replacing("plants", with: "roses"), "same": note, "sub/gone": note + "More.\n",
      "overlap": note.replacing("train", with: "ferry") + "Lock up.\n",
    ]
    for (name, text) in copies { try sandbox.write(text, to: "w/\(name)\(mark).md") }

    #expect(try await sandbox.attempt("docwatch -C w resolve --all --merge sub").status == 0)
    #expect(
      sandbox.names(in: "w/sub") == ["gone.md"] && sandbox.read("w/sub/gone.md") == note + "More.\n"
    )
    let all = try await sandbox.attempt("docwatch -C w resolve --all --merge")
    #expect(all.status == 1 && all.output.contains("It stays, since the rest overlaps."))
    let own = "# Trip\n\nBook the bus.\nWater the plants.\n"
    #expect(sandbox.names() == ["clean.md", "overlap.md", "overlap\(mark).md", "same.md", "sub"])
    #expect(sandbox.read("w/clean.md") == own.replacing("plants", with: "roses"))
    #expect(sandbox.read("w/same.md") == own)
    #expect(sandbox.read("w/overlap.md") == own + "Lock up.\n")

    // A second try neither doubles what was merged, nor takes the overlap for settled.
    #expect(try await sandbox.attempt("docwatch -C w resolve overlap.md --merge").status == 1)
    #expect(sandbox.read("w/overlap.md") == own + "Lock up.\n")

    #expect(try await sandbox.run("docwatch -C w log clean.md").contains("[inferred]"))
    try await sandbox.run(
      "cd w; docwatch undo $(docwatch log clean.md -n 1 --json | jq -r 'select(.inferred).version')"
    )
    #expect(sandbox.read("w/clean.md") == own)
  }

  /// After the first merge, the file's own side is not its latest version. It is still no ancestor of the copy.
  @Test(arguments: ["true", "sed -i s/2/3/ w/*conflict*"])
  func aPartlyMergedCopyKeepsItsAncestor(between script: String) async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("docwatch add w")
    try sandbox.write(#"{"name": "x", "size": 1, "a": 1}"#, to: "w/s.json")
    try sandbox.write(#"{"name": "x", "size": 2, "b": 1}"#, to: "w/s\(mark).json")
    #expect(try await sandbox.attempt("docwatch -C w resolve s.json --merge").status == 1)
    try await sandbox.run(script)
    #expect(try await sandbox.attempt("docwatch -C w resolve s.json --merge").status == 1)
    #expect(try await sandbox.run("jq -cjS . w/s.json") == #"{"a":1,"b":1,"name":"x","size":1}"#)
    #expect(sandbox.names() == ["s.json", "s\(mark).json"])
  }

  /// The copy's new paragraph is so much like the one that both have rewritten that it counts as a part of the overlap.
  @Test func mergingACopyAgainChangesNothing() async throws {
    let sandbox = try Sandbox()
    func text(_ first: String, shed: String) -> String {
      "\(first)The door is red.\n\nThe shed is \(shed).\n\nThe roof is flat.\n"
    }
    try sandbox.write(text("", shed: "behind an old stone wall"), to: "w/a.txt")
    try await sandbox.run("docwatch add w")
    try sandbox.write(text("Call Ann.\n\n", shed: "locked"), to: "w/a.txt")
    try sandbox.write(
      text("The path is stone wall high.\n\n", shed: "full of rakes, pots and tins") + "\nGo.\n",
      to: "w/a\(mark).txt")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.txt --merge").status == 1)
    let merged = try #require(sandbox.read("w/a.txt"))
    #expect(merged.hasPrefix("Call Ann.\n") && merged.hasSuffix("flat.\n\nGo.\n"))
    #expect(try await sandbox.attempt("docwatch -C w resolve a.txt --merge").status == 1)
    #expect(sandbox.read("w/a.txt") == merged)
  }

  @Test func whatAPersonDeletesOfPartlyMergedCopiesStaysDeleted() async throws {
    let sandbox = try Sandbox()
    try sandbox.write(note, to: "w/a.md")
    try await sandbox.run("cd w; docwatch add; sed -i s/train/bus/ a.md")
    try sandbox.write(note.replacing("train", with: "ferry") + "Lock up.\n", to: "w/a\(mark).md")
    try sandbox.write(
      note.replacing("train", with: "plane").replacing("bags", with: "maps"),
      to: "w/a\(mark.replacing("G", with: "H")).md")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.md --merge").status == 1)
    let own = note.replacing("train", with: "bus")
    #expect(sandbox.read("w/a.md") == own.replacing("bags", with: "maps") + "Lock up.\n")

    try sandbox.write(own.replacing("bags", with: "coats"), to: "w/a.md")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.md --merge").status == 1)
    #expect(sandbox.read("w/a.md") == own.replacing("bags", with: "coats"))
    #expect(sandbox.names().count == 3)
  }

  @Test(arguments: [
    ("s/. . book/[x] book/", "- [ ] pack\n- [x] book a room\n"), ("/book/d", "- [ ] pack\n"),
    ("/pack/i - [ ] shop", "- [ ] shop\n- [ ] pack\n- [ ] book a room\n"),
  ])
  func anEditOfTheMergedPartStandsOnceTheOverlapIsSettled(edit: String, tasks: String) async throws
  {
    let sandbox = try Sandbox()
    try sandbox.write(note + "Budget 10\n\n- [ ] shop\n- [ ] pack\n", to: "w/a.md")
    try await sandbox.run("cd w; docwatch add; sed -i s/10/20/ a.md")
    try sandbox.write(note + "Budget 30\n\n- [ ] pack\n- [ ] book a room\n", to: "w/a\(mark).md")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.md --merge").status == 1)
    try await sandbox.run(
      "cd w; sed -i -e s/20/30/ -e '\(edit)' a.md; docwatch resolve a.md --merge")
    #expect(sandbox.names() == ["a.md"] && sandbox.read("w/a.md") == note + "Budget 30\n\n" + tasks)
  }

  @Test(arguments: ["docwatch resolve a.csv --merge || true", "docwatch status; sleep 2.1"])
  func aVersionThatHasStoodBesideTheCopyIsNotItsAncestor(between script: String) async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("docwatch add w")
    let own = "id,name,n\n1,milk,20\n2,tea,5\n3,jam,6\n5,ham,8\n"
    try sandbox.write(own, to: "w/a.csv")
    try sandbox.write("id,name,n\n1,milk,30\n2,tea,5\n4,eggs,7\n3,jam,6\n", to: "w/a\(mark).csv")
    try await sandbox.run("cd w; \(script); sed -i s/tea,5/tea,9/ a.csv")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.csv --merge").status == 1)
    #expect(sandbox.read("w/a.csv") == own.replacing("tea,5", with: "tea,9"))
  }

  /// The train has become a bus here and a ferry in the copy, whose `Lock up.` is merged.
  private func partlyMerged() async throws -> Sandbox {
    let sandbox = try Sandbox()
    try sandbox.write(note, to: "w/a.md")
    try await sandbox.run("cd w; docwatch add; sed -i s/train/bus/ a.md")
    try sandbox.write(note.replacing("train", with: "ferry") + "Lock up.\n", to: "w/a\(mark).md")
    #expect(try await sandbox.attempt("docwatch -C w resolve a.md --merge").status == 1)
    return sandbox
  }

  @Test func whatIsAddedToAPartlyMergedCopyIsMergedOnce() async throws {
    let sandbox = try await partlyMerged()
    let script = "cd w; sed -i '/Pack/a Feed the cat.' *conflict*; docwatch resolve a.md --merge"
    #expect(try await sandbox.attempt(script).status == 1)
    try await sandbox.run(
      "cd w; sed -i s/cat/dog/ a.md; sed -i s/ferry/bus/ *conflict*; docwatch resolve a.md --merge")
    let expected = note.replacing("train", with: "bus").replacing(
      "bags.", with: "bags.\nFeed the dog.")
    #expect(sandbox.names() == ["a.md"] && sandbox.read("w/a.md") == expected + "Lock up.\n")
  }

  @Test(arguments: ["rm w/*conflict*; docwatch -C w status", "true"])
  func anotherCopyOfTheSameNameDeletesNothingOfTheFirst(between script: String) async throws {
    let sandbox = try await partlyMerged()
    try await sandbox.run(script)
    try sandbox.write(note.replacing("bags", with: "maps"), to: "w/a\(mark).md")
    try await sandbox.run("docwatch -C w resolve a.md --merge")
    let expected = note.replacing("train", with: "bus").replacing("bags", with: "maps")
    #expect(sandbox.read("w/a.md") == expected + "Lock up.\n")
  }

  @Test func aConflictIsForgottenWithItsCopy() async throws {
    let sandbox = try await partlyMerged()
    let hasBase = #"docwatch -C w conflicts --json | jq -j 'has("base")'"#
    #expect(try await sandbox.attempt(hasBase).output == "true")
    try await sandbox.run("cd w; mv *conflict* ../copy; docwatch status; cp ../copy a\(mark).md")
    try await sandbox.run("docwatch -C w status")
    #expect(try await sandbox.attempt(hasBase).output == "false")
  }

  @Test func aLineOfTwoNewFilesIsNotDoubledByALaterEdit() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("docwatch add w")
    try sandbox.write(note + "Call Ann.\n", to: "w/a.md")
    try sandbox.write("Monday\n" + note, to: "w/a\(mark).md")
    try await sandbox.run(
      "cd w; docwatch status; sleep 2.1; sed -i s/train/bus/ a.md; docwatch resolve a.md --merge")
    #expect(
      sandbox.read("w/a.md") == "Monday\n" + note.replacing("train", with: "bus") + "Call Ann.\n")
  }

  @Test func aPartialMergeThatWasUndoneIsMadeAgain() async throws {
    let sandbox = try await partlyMerged()
    try await sandbox.run("cd w; docwatch undo $(docwatch log a.md -n 1 --json | jq -r .version)")
    #expect(sandbox.read("w/a.md") == note.replacing("train", with: "bus"))
    try await sandbox.run("cd w; sed -i s/bus/ferry/ a.md; docwatch resolve a.md --merge")
    #expect(sandbox.read("w/a.md") == note.replacing("train", with: "ferry") + "Lock up.\n")
  }

  @Test func aCopyOfAnEarlierVersionDoesNotBringADeletedFileBack() async throws {
    let sandbox = try Sandbox()
    try sandbox.write(note, to: "w/a.md")
    try await sandbox.run("cd w; docwatch add; rm a.md; docwatch status")
    try sandbox.write(note, to: "w/a\(mark).md")
    try await sandbox.run("docwatch -C w resolve --all --merge")
    #expect(sandbox.names().isEmpty)
  }

  @Test func withoutHistoryOnlyWhatIsSurelyAnAdditionIsMerged() async throws {
    let sandbox = try Sandbox()
    let files = [
      "a.md": note + "One more.\n", "a\(mark).md": "Title\n" + note,
      "b.md": note, "b\(mark).md": note.replacing("train", with: "bus"),
    ]
    for (name, text) in files { try sandbox.write(text, to: "w/\(name)") }
    #expect(try await sandbox.attempt("docwatch -C w resolve --all --merge").status == 1)
    #expect(sandbox.names() == ["a.md", "b.md", "b\(mark).md"])
    #expect(
      sandbox.read("w/a.md") == "Title\n" + note + "One more.\n" && sandbox.read("w/b.md") == note)
  }

  @Test(arguments: ["--all --mine", "--merge", "--merge --theirs f"])
  func aMuddledRequestIsRefused(arguments: String) async throws {
    let result = try await Sandbox().attempt("docwatch -C w resolve \(arguments)")
    #expect(result.status == 2 && result.errors.contains("--merge"))
  }
}
