import Docwatch
import DocwatchTesting
import Testing

struct InMemoryFilesTests {
  private let files: InMemoryFiles = InMemoryFiles(["n.md": "one\n"])
  private let note: DocumentHandle<String>

  init() throws {
    note = try files.container.open("n.md", default: "")
  }

  @Test func savesFollowTheManualClockAndEditsMerge() {
    note.value += "mine\n"
    files.write("ONE\n", to: "n.md")
    #expect(note.value == "ONE\nmine\n")
    files.clock.advance(by: .milliseconds(199))
    #expect(files.saveCount == 0)
    files.clock.advance(by: .milliseconds(1))
    #expect((files.saveCount, files.text(of: "n.md")) == (1, "ONE\nmine\n"))
    #expect(files.clock.elapsed == .milliseconds(200))
    files.remove("n.md")
    #expect((note.value, note.status) == ("", .missing))
  }

  @Test func failuresShowAndPass() async {
    files.saveFailure = .noSpace
    note.value = "edit"
    await #expect(throws: DocwatchError.self) { try await note.save() }
    #expect((note.status, note.error?.code) == (.saveFailed, .noSpace))
    files.saveFailure = nil
    files.clock.advance(by: .seconds(1))
    #expect(note.status == .saved)

    files.readFailure = .permissionDenied
    #expect((note.value, note.status) == ("edit", .unreadable))
    files.readFailure = nil
    #expect(note.status == .saved)
  }

  @Test func conflictsCanBeResolved() async throws {
    note.value = "mine\n"
    files.write("theirs\n", to: "n.md")
    try await note.resolve(try #require(note.conflicts.first), keeping: .theirs)
    #expect((note.value, note.status, files.paths) == ("theirs\n", .saved, ["n.md"]))
  }
}
