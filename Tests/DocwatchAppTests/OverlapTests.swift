import Docwatch
import DocwatchTesting
import TestSupport
import Testing

struct OverlapTests {
  @Test(arguments: [true, false], [ConflictCopy.Side.mine, .theirs])
  func onlyTheOverlapIsSettled(isReal: Bool, side: ConflictCopy.Side) async throws {
    let place = try Place(isReal: isReal)
    try await place.write(CardBoard(todo: [.init(1, "a"), .init(2, "b")]).json, to: "b.json")
    let board = try place.container.open("b.json", default: CardBoard())
    board.value.todo[0].title = "mine"
    board.value.done = [.init(5, "my card")]
    let theirs = CardBoard(todo: [
      .init(1, "theirs"), .init(2, "their title"), .init(3, "their card"),
    ])
    try await place.write(theirs.json, to: "b.json")
    await board.barrier()
    // These are later edits of what they had changed without a conflict.
    board.value.todo[1].title = "later"
    board.value.todo.removeLast()
    try await board.resolve(try #require(board.conflicts.first), overlap: side)
    let todo: [CardBoard.Card] = [.init(1, "\(side)"), .init(2, "later")]
    #expect(
      (board.value, board.status) == (CardBoard(todo: todo, done: [.init(5, "my card")]), .saved))
  }

  @Test(arguments: [true, false])
  func afterARelaunchItTakesHistory(hasHistory: Bool) async throws {
    let sandbox = try Sandbox()
    try sandbox.write("title\n\nbody\n", to: "w/n.md")
    var container = try sandbox.patientContainer { $0.history = hasHistory ? .on() : .off }
    var note = try container.open("n.md", default: "")
    note.value = "mine\n\nbody\n"
    try sandbox.write("theirs\n\nbody\ntheir line\n", to: "w/n.md")
    await note.barrier()
    note.value = "mine\n\nlater body\n"
    try await container.close()

    container = try sandbox.patientContainer { $0.history = hasHistory ? .on() : .off }
    note = try container.open("n.md", default: "")
    let copy = try #require(note.conflicts.first)
    if hasHistory {
      try await note.resolve(copy, overlap: .theirs)
      #expect((note.value, sandbox.names()) == ("theirs\n\nlater body\n", ["n.md"]))
    } else {
      let error = await #expect(throws: DocwatchError.self) {
        try await note.resolve(copy, overlap: .theirs)
      }
      #expect(
        (error?.code, note.value, note.conflicts) == (.noHistory, "mine\n\nlater body\n", [copy]))
    }
  }

  @Test func anIsolatedWritesOverlapKeepsLaterTypingAndComments() async throws {
    let files = InMemoryFiles(["c.toml": "a = 1\nb = 1\n"])
    let shared = try files.container.open("c.toml", default: [String: Int](), format: .toml())
    let config = shared.isolated(to: ManualExecutor().executor)
    files.write("a = 2\nb = 1\n", to: "c.toml")
    config.value["a"] = 3
    try await config.save()
    files.write("a = 4\n# later\nb = 5\n", to: "c.toml")
    try await config.resolve(try #require(config.conflicts.first), overlap: .theirs)
    #expect(files.paths.map(files.text) == ["a = 2\n# later\nb = 5\n"])
  }

  @Test func aDeletedCardComesBackWithItsUnknownKey() async throws {
    let files = InMemoryFiles(["l.json": #"[{"id": 1, "hue": 1}, {"id": 2}]"#])
    struct Item: Codable, Equatable { let id: Int }
    let list = try files.container.open("l.json", default: [Item]())
    list.value = [Item(id: 2), Item(id: 3)]
    files.write(#"[{"id": 1, "hue": 2}, {"id": 2}]"#, to: "l.json")
    try await list.resolve(try #require(list.conflicts.first), overlap: .theirs)
    #expect(
      list.value.map(\.id) == [1, 2, 3] && files.text(of: "l.json")?.contains(#""hue": 2"#) == true)
  }
}
