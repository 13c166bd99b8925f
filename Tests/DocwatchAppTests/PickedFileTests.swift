import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

struct PickedFileTests {
  @Test(arguments: [true, false])
  func anyPathOpensAndIsTheContainersDocument(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    try await place.write("one\n", to: "a b%20#.md")
    let url = URL(fileURLWithPath: place.fullPath("a b%20#.md"))
    let note = try DocumentHandle.open(url, default: "", options: place.options)
    #expect(try place.container.open("a b%20#.md", default: "") === note)
    note.value += "two\n"
    try await note.save()
    #expect(place.text(of: "a b%20#.md") == "one\ntwo\n")
  }

  @Test func whatIsNoFileIsRefused() throws {
    let sandbox = try Sandbox()
    let paths = [
      "", sandbox.path("w/"), sandbox.path("w/.."), sandbox.path("w"), sandbox.path("no/f"),
    ]
    let errors = paths.map { path in
      #expect(throws: DocwatchError.self) {
        try DocumentHandle.open(file: path, default: "", options: sandbox.options())
      }
    }
    #expect(
      errors.map { $0?.code } == [.invalidPath, .invalidPath, .invalidPath, .wrongKind, .notFound])
    let remote = try #require(URL(string: "sftp://example.org/notes.md"))
    #expect(
      #expect(throws: DocwatchError.self) { try DocumentHandle.open(remote, default: "") }?.code
        == .invalidPath)
  }

  @Test(arguments: [true, false])
  func saveAsGoesOnWithTheNewFileAndLeavesTheOld(isReal: Bool) async throws {
    let place = try Place(isReal: isReal) { $0.history = .on() }
    try await place.write("// why\n{\"a\": 1}\n", to: "old.json")
    try await place.write("taken", to: "../new.json")
    let document = try place.container.open("old.json", default: [String: Int]())
    document.value["a"] = 2
    let new = place.fullPath("../new.json")
    let error = await #expect(throws: DocwatchError.self) { try await document.save(as: new) }
    #expect(
      (error?.code, document.status, place.text(of: "../new.json")) == (
        .alreadyExists, .dirty, "taken"
      ))

    try await document.save(as: new, replacing: true)
    #expect((document.status, place.text(of: "../new.json")) == (.saved, "// why\n{\"a\": 2}\n"))
    try await place.write("{\"a\": 3}", to: "../new.json")
    await document.barrier()
    #expect(document.value == ["a": 3])
    #expect(
      try DocumentHandle.open(file: new, default: [String: Int](), options: place.options)
        === document)
    let old = try place.container.open("old.json", default: [String: Int]())
    #expect(old.value == ["a": 1])
    #expect(try await old.versions().count == 1)
    let busy = await #expect(throws: DocwatchError.self) {
      try await old.save(as: new, replacing: true)
    }
    #expect(busy?.code == .busy)
  }

  @Test func saveAsKeepsAPrivateFilePrivateButNotReadOnly() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("echo secret > w/a; chmod 400 w/a")
    try await sandbox.container().open("a", default: "").save(as: sandbox.path("w/new/b"))
    #expect(try await sandbox.run("stat -c %a w/new/b; cat w/new/b") == "600\nsecret\n")
  }

  @Test func aLateWriteToTheOldFileStaysOutOfTheNewOne() async throws {
    let sandbox = try Sandbox()
    let container = try sandbox.patientContainer { $0.watching.writerTimeout = .milliseconds(50) }
    let logger = try sandbox.start(
      #"exec 3>> w/old; while read -r text; do echo "$text" >&3; echo ok; done"#)
    try await logger.ask("early")
    let note = try container.open("old", default: "")
    try await note.transact { $0 = "top\n" + $0 }
    try await note.save(as: sandbox.path("w/new"))
    try await logger.ask("late")
    try await logger.finish()
    try await container.close()
    #expect(sandbox.read("w/new") == "top\nearly\n")
    #expect(
      sandbox.names().contains { $0.hasPrefix("old") && sandbox.read("w/\($0)") == "early\nlate\n" }
    )
  }

  @Test(arguments: [true, false])
  func noLostEditAnUnsavedEditOfAClosedFileFollowsTheAppsRename(isReal: Bool) async throws {
    let place = try Place(isReal: isReal) { $0.saving = .onRequest }
    let folder = try place.container.folder("*.md")
    let note = try await folder.create("a.md", value: "saved\n")
    note.value += "unsaved\n"
    try await note.close()
    try await folder.rename("a.md", to: "b.md")
    #expect(try ["a.md", "b.md"].map { try folder.open($0).value } == ["", "saved\nunsaved\n"])
  }

  @Test(arguments: [true, false])
  func closingOneDocumentSavesItAndLeavesTheOthers(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    let (first, second) = (
      try place.container.open("a", default: ""), try place.container.open("b", default: "")
    )
    first.value = "saved"
    try await first.close()
    first.value = "late"
    second.value = "goes on"
    try await place.container.flush()
    #expect(
      (place.text(of: "a"), first.error?.code, place.text(of: "b")) == ("saved", .closed, "goes on")
    )
    #expect(try place.container.open("a", default: "").value == "saved")
  }

  @Test(arguments: [true, false])
  func noLostEditOnRequestNothingElseWritesAndAnEditOutlivesClosing(isReal: Bool) async throws {
    let place = try Place(isReal: isReal) {
      ($0.saving, $0.debounce, $0.maximumDelay) = (.onRequest, .zero, .zero)
    }
    try await place.write("one\n\ntwo\n", to: "n.md")
    var note = try place.container.open("n.md", default: "")
    note.value += "three\n"
    try await place.container.flush()
    try await place.write("ONE\n\ntwo\n", to: "n.md")
    await note.barrier()
    try await note.close()
    note = try place.container.open("n.md", default: "")
    try await place.container.flush()
    #expect((note.value, note.status) == ("ONE\n\ntwo\nthree\n", .dirty))
    #expect(place.text(of: "n.md") == "ONE\n\ntwo\n")
    try await note.save()
    #expect((place.text(of: "n.md"), note.status) == (note.value, .saved))

    note.value = "discarded"
    try await note.close()
    note = try place.container.open("n.md", default: "")
    note.revert()
    try await note.close()
    #expect(try place.container.open("n.md", default: "").value == "ONE\n\ntwo\nthree\n")
  }
}
