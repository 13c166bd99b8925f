import Docwatch
import DocwatchTesting
import Observation
import TestSupport
import Testing

/// Each test runs on real files and in memory, which also shows that the two behave alike.
struct FolderTests {
  @Test(arguments: [true, false])
  func theListFollowsTheFolder(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    for path in ["b.md", "other.txt", "sub/c.md", "b.conflict-20260101-000000.md"] {
      try await place.write("x", to: path)
    }
    let (folder, deep) = (try place.container.folder("*.md"), try place.container.folder("**/*.md"))
    #expect((folder.paths, Array(deep)) == (["b.md"], ["b.md", "sub/c.md"]))
    let notices = Recorder<[String]>()
    withObservationTracking {
      _ = folder.paths
    } onChange: {
      notices.add(folder.paths)
    }
    try await place.write("changed", to: "b.md")
    await folder.barrier()
    #expect(notices.all == [])

    try await place.write("x", to: "a.md")
    await folder.barrier()
    #expect(notices.all == [["a.md", "b.md"]])
    try await place.rename("a.md", to: "z.md")
    try await place.remove("b.md")
    await folder.barrier()
    #expect(folder.paths == ["z.md"])
  }

  @Test(arguments: [true, false], [true, false])
  func noLostEditADocumentFollowsItsFile(isReal: Bool, isByApp: Bool) async throws {
    let place = try Place(isReal: isReal)
    let folder = try place.container.folder("*.md")
    let note = try await folder.create("a.md", value: "saved ")
    note.value += "pending"
    if isByApp {
      try await folder.rename("a.md", to: "b.md")
    } else {
      try await place.rename("a.md", to: "b.md")
      await folder.barrier()
    }
    #expect(folder.paths == ["b.md"])
    #expect(try folder.open("b.md") === note)
    #expect(folder.path(of: note) == "b.md")
    try await place.container.flush()
    #expect((place.text(of: "a.md"), place.text(of: "b.md")) == (nil, "saved pending"))
    try await place.write("later", to: "b.md")
    await note.barrier()
    #expect(note.value == "later")
  }

  @Test(arguments: [true, false])
  func aDocumentOpenByNameStaysWhenAnotherProgramRenames(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    let folder = try place.container.folder("*.md")
    let note = try await folder.create("a.md", value: "text")
    #expect(try place.container.open("a.md", default: "") === note)
    try await place.rename("a.md", to: "b.md")
    await folder.barrier()
    await note.barrier()
    #expect((note.status, try folder.open("b.md").value) == (.missing, "text"))
  }

  @Test(arguments: [true, false])
  func deletingHandsBackThePendingEditAndNothingIsReplaced(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    let folder = try place.container.folder("*.md")
    let note = try await folder.create("a.md")
    try await folder.create("b.md", value: "b")
    let errors = [
      await #expect(throws: DocwatchError.self) { try await folder.create("b.md") },
      await #expect(throws: DocwatchError.self) { try await folder.rename("a.md", to: "b.md") },
      await #expect(throws: DocwatchError.self) { try await folder.rename("a.md", to: "a.txt") },
      await #expect(throws: DocwatchError.self) { try await folder.create("../c.md") },
    ]
    #expect(
      errors.map { $0?.code } == [.alreadyExists, .alreadyExists, .invalidPath, .invalidPath])

    note.value = "pending"
    #expect(try await folder.delete("a.md") == "pending")
    try await place.container.flush()
    #expect((folder.paths, place.text(of: "a.md"), place.text(of: "b.md")) == (["b.md"], nil, "b"))
  }

  @Test func noLostEditADocumentFollowsARenameAndASaveInOneGo() async throws {
    let sandbox = try Sandbox()
    let container = try sandbox.patientContainer()
    let folder = try container.folder("*.md")
    let note = try await folder.create("a.md", value: "one\n")
    note.value += "pending\n"
    try await sandbox.run("cd w; mv a.md b.md; sed -i s/one/ONE/ b.md")
    try await container.flush()
    #expect((sandbox.names(), sandbox.read("w/b.md")) == (["b.md"], "ONE\npending\n"))
  }

  @Test func deletingAFileThatDoesNotDecodePromisesNoUndo() async throws {
    let folder = try InMemoryFiles(["a.json": "[1,"]).container.folder("*.json", default: [Int]())
    #expect(folder.count == 1)
    #expect(try await folder.delete("a.json") == nil)
    #expect(folder.isEmpty)
  }

  @Test func itWatchesOnlyWhatThePatternReachesAndNeedsNoFolderYet() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("mkdir w/other")
    let folder = try sandbox.container().folder("notes/*.md")
    try await folder.create("notes/a.md")
    try await sandbox.run("touch w/notes/.#b.md")
    await folder.barrier()
    #expect(folder.paths == ["notes/a.md"])
    #expect(try await sandbox.watchCount(on: "w/other") == 0)
  }

  @Test(arguments: [true, false])
  func syncthingsConflictCopyIsAConflictAndNoNote(isReal: Bool) async throws {
    let (place, copy) = (try Place(isReal: isReal), "n.sync-conflict-20260105-100000-ABCDEFG.md")
    try await place.write("mine", to: "n.md")
    let folder = try place.container.folder("*.md")
    let note = try folder.open("n.md")
    try await place.write("theirs", to: copy)
    await folder.barrier()
    await note.barrier()
    #expect((folder.paths, note.status) == (["n.md"], .conflicted))
    try await note.resolve(try #require(note.conflicts.first), keeping: .theirs)
    #expect((note.value, note.status) == ("theirs", .saved))
  }
}
