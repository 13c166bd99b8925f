import Docwatch
import Foundation
import TestSupport
import Testing

/// The library removes a file while another program writes to it.
struct RemovalTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// Keeps the file open, and appends each line that it is sent.
  private func writer(to name: String) async throws -> Child {
    let writer = try sandbox.start(
      "exec 3>> w/\(name); while read text; do echo $text >&3; echo ok; done")
    try await writer.ask("early")
    return writer
  }

  @Test(arguments: [ConflictCopy.Side.mine, .theirs])
  func noLostEditACopyThatIsStillWrittenIsNotResolved(side: ConflictCopy.Side) async throws {
    let copy = "f.conflict-20260105-100000"
    try sandbox.write("mine\n", to: "w/f")
    let writer = try await writer(to: copy)
    let document = try sandbox.container { $0.watching.writerTimeout = .milliseconds(200) }.open(
      "f", default: "")
    let conflict = try #require(document.conflicts.first)
    let error = await #expect(throws: DocwatchError.self) {
      try await document.resolve(conflict, keeping: side)
    }
    try await writer.ask("late")
    #expect(error?.code == .busy)
    #expect(sandbox.names().map { sandbox.read("w/\($0)") } == ["mine\n", "early\nlate\n"])

    try await writer.finish()
    try await document.resolve(conflict, keeping: side)
    #expect(
      sandbox.names().map { sandbox.read("w/\($0)") } == [
        side == .mine ? "mine\n" : "early\nlate\n"
      ])
  }

  @Test func noLostEditACopyThatHasChangedSinceItWasShownIsNotDropped() async throws {
    try await sandbox.run("echo mine > w/f; echo theirs > w/f.conflict-20260105-100000")
    let document = try sandbox.container().open("f", default: "")
    let conflict = try #require(document.conflicts.first)
    #expect(try await document.value(of: conflict) == "theirs\n")
    try await sandbox.run("echo late >> w/f.conflict-20260105-100000")
    let error = await #expect(throws: DocwatchError.self) {
      try await document.resolve(conflict, keeping: .mine)
    }
    #expect(error?.code == .busy)
    #expect(try await document.value(of: conflict) == "theirs\nlate\n")
    try await document.resolve(conflict, keeping: .mine)
    #expect(sandbox.names() == ["f"])
  }

  @Test func noLostEditADocumentThatIsWrittenDuringTheCallIsNotReplaced() async throws {
    try await sandbox.run("echo mine > w/f; echo theirs > w/f.conflict-20260105-100000")
    let document = try sandbox.container().open("f", default: "")
    let conflict = try #require(document.conflicts.first)
    // The call reads the copy first, and that lets the writer go on.
    let writer = try sandbox.start(
      """
      exec 3>> w/f; inotifywait -e open w/f.conflict-20260105-100000 2>&1 | grep --line-buffered est
      echo unseen >&3
      """)
    _ = try await writer.nextLine()
    let error = await #expect(throws: DocwatchError.self) {
      try await document.resolve(conflict, keeping: .theirs)
    }
    try await writer.finish()
    #expect(error?.code == .busy)
    #expect(sandbox.names().map { sandbox.read("w/\($0)") } == ["mine\nunseen\n", "theirs\n"])
  }

  @Test func noLostEditNorIsAFileWithAnUnsavedEditTakenFromItsWriter() async throws {
    try sandbox.write("a\n", to: "w/n.md")
    let folder = try sandbox.container {
      $0.watching.writerTimeout = .milliseconds(200)
      ($0.debounce, $0.maximumDelay) = (.seconds(600), .seconds(600))
    }.folder("*.md")
    let document = try folder.open("n.md")
    document.value = "top\na\n"
    let writer = try await writer(to: "n.md")
    #expect(
      await #expect(throws: DocwatchError.self) { try await folder.delete("n.md") }?.code == .busy)
    try await writer.finish()
    try await document.save()
    #expect(sandbox.names().map { sandbox.read("w/\($0)") } == ["top\na\nearly\n"])
  }

  @Test func noLostEditAFileThatIsStillWrittenIsNotDeleted() async throws {
    let writer = try await writer(to: "n.md")
    let folder = try sandbox.container { $0.watching.writerTimeout = .milliseconds(200) }.folder(
      "*.md")
    #expect(
      await #expect(throws: DocwatchError.self) { try await folder.delete("n.md") }?.code == .busy)
    try await writer.ask("late")
    try await writer.finish()
    #expect(try await folder.delete("n.md") == "early\nlate\n")
    #expect(sandbox.names() == [])
  }

  @Test func noLostEditEachAppendedLineIsReturnedByADeletionOrStays() async throws {
    let folder = try sandbox.container().folder("*.md")
    let shell = try sandbox.start(
      "n=0; until [ -e stop ]; do echo $((n++)) >> w/n.md; sleep 0.001; done; echo $n")
    var texts: [String] = []
    try await eventually {
      if sandbox.read("w/n.md") != nil { texts.append(try await folder.delete("n.md") ?? "") }
      return texts.count == 20
    }
    try sandbox.write("", to: "stop")
    let count = try #require(Int(try await shell.nextLine()))
    texts += sandbox.names().compactMap { sandbox.read("w/\($0)") }
    #expect(
      texts.joined().split(separator: "\n").compactMap { Int($0) }.sorted() == Array(0..<count))
  }

  @Test func deletingALinkLeavesItsTargetAndATooLargeFileCanBeDeleted() async throws {
    try await sandbox.run("echo kept > target; ln -s ../target w/link.md; seq 99 > w/large.md")
    let folder = try sandbox.container { $0.sizeLimit = 10 }.folder("*.md")
    #expect(try await folder.delete("link.md") == "kept\n")
    #expect(try await folder.delete("large.md") == nil)
    #expect(sandbox.names() == [] && sandbox.read("target") == "kept\n")
  }
}
