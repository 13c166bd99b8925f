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
    board.value.todo[0].title += "!"
    try await board.resolve(try #require(board.conflicts.first), overlap: side)
    let todo: [CardBoard.Card] = [.init(1, side == .mine ? "mine!" : "theirs"), .init(2, "later")]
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
    let turns = ManualExecutor()
    let config = shared.isolated(to: turns.executor)
    files.write("a = 2\nb = 1\n", to: "c.toml")
    config.value["a"] = 3
    try await config.save()
    files.write("a = 4\n# later\nb = 5\n", to: "c.toml")
    let copy = try #require(config.conflicts.first)
    let unshown = [
      await #expect(throws: DocwatchError.self) {
        try await config.resolve(copy, overlap: .theirs)
      },
      await #expect(throws: DocwatchError.self) {
        try await config.resolve(copy, keeping: .theirs)
      },
    ]
    #expect(unshown.map { $0?.code } == [.busy, .busy])
    turns.run()
    try await config.resolve(copy, overlap: .theirs)
    #expect(files.paths.map(files.text) == ["a = 2\n# later\nb = 5\n"])
  }

  @Test(arguments: [
    (ConflictCopy.Side.mine, "One dog. Size 20. Blue car. Later.\nEnd"),
    (.theirs, "One dog. Size 15. Blue car. Later.\nEnd"),
  ])
  func inAParagraphTheOverlapIsTheSentence(side: ConflictCopy.Side, expected: String) async throws {
    let files = InMemoryFiles(["n.md": "One cat. Size 10. Red car. Last.\nend"])
    let note = try files.container.open("n.md", default: "")
    note.value = "One dog. Size 20. Red car. Last.\nend"
    files.write("One cat. Size 15. Blue car. Last.\nEnd", to: "n.md")
    note.value = note.value.replacing("Last", with: "Later")
    try await note.resolve(try #require(note.conflicts.first), overlap: side)
    #expect(files.paths.map(files.text) == [expected])
  }

  @Test func conflictsAreListedOldestFirstSoThatALoopEndsOnTheNewest() async throws {
    let files = InMemoryFiles(["n.md": "size 0\n"])
    let note = try files.container.open("n.md", default: "")
    for number in 1...11 {
      note.value = "size mine\(number)\n"
      files.write("size \(number)\n", to: "n.md")
      try await note.save()
    }
    #expect(note.conflicts.count == 11)
    for copy in note.conflicts { try await note.resolve(copy, overlap: .theirs) }
    #expect(note.value == "size 11\n")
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
