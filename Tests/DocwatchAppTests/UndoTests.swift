import Docwatch
import DocwatchTesting
import Foundation
import Observation
import TestSupport
import Testing

struct UndoTests {
  private let files: InMemoryFiles = InMemoryFiles([
    "b.json": CardBoard(todo: [.init(1, "one"), .init(2, "two")]).json, "n.md": "one\ntwo\n",
  ])
  private let note: DocumentHandle<String>
  private let board: DocumentHandle<CardBoard>

  init() throws {
    note = try files.container.open("n.md", default: "")
    board = try files.container.open("b.json", default: CardBoard())
  }

  /// Saves, and then edits the file as another program would.
  private func replace(_ old: String, with new: String, in path: String) throws {
    files.clock.advance(by: .milliseconds(200))
    files.write(try #require(files.text(of: path)).replacing(old, with: new), to: path)
  }

  private func values<Value>(undoing stack: UndoStack<Value>, of handle: DocumentHandle<Value>)
    throws
    -> [Value]
  {
    var values: [Value] = []
    while try stack.undo() { values.append(handle.value) }
    return values
  }

  @Test func undoAndRedoKeepOtherProgramsEdits() throws {
    let stack = UndoStack(note)
    for key in "three" { note.value.append(key) }
    try replace("one", with: "ONE", in: "n.md")
    try stack.undo()
    #expect((note.value, stack.canUndo, stack.canRedo) == ("ONE\ntwo\n", false, true))
    try replace("ONE", with: "zero\nONE", in: "n.md")
    try stack.redo()
    #expect((note.value, stack.canUndo, stack.canRedo) == ("zero\nONE\ntwo\nthree", true, false))
  }

  @Test func aMoveIsUndoneWithTheOtherSidesEditOfTheCard() throws {
    let stack = UndoStack(board)
    stack.group("Finish") {
      let card = board.value.todo.removeFirst()
      stack.group("Inner") { board.value.done.append(card) }
    }
    try replace(#""one""#, with: #""uno""#, in: "b.json")
    #expect(stack.undoName == "Finish")
    try stack.undo()
    #expect(board.value == CardBoard(todo: [.init(1, "uno"), .init(2, "two")]))
    #expect((stack.undoName, stack.redoName) == (nil, "Finish"))
  }

  @Test func whatHasComeBackElsewhereIsNotDoubled() throws {
    let (cards, lines) = (UndoStack(board), UndoStack(note))
    board.value.todo.removeFirst()
    note.value = "two\n"
    files.clock.advance(by: .seconds(1))
    let theirs = CardBoard(todo: [.init(2, "two")], done: [.init(1, "back")])
    files.write(theirs.json, to: "b.json")
    files.write("two\nthree\none\n", to: "n.md")
    #expect(#expect(throws: DocwatchError.self) { try cards.undo() }?.code == .overlap)
    #expect(#expect(throws: DocwatchError.self) { try lines.undo() }?.code == .overlap)
    #expect((board.value, note.value) == (theirs, "two\nthree\none\n"))
  }

  @Test func anotherProgramsFinalLineEndStays() throws {
    note.value = "one\ntwo"
    let stack = UndoStack(note)
    note.value += " typed"
    try replace("typed", with: "typed\n", in: "n.md")
    try stack.undo()
    #expect(note.value == "one\ntwo\n")
  }

  @Test func whatAnObserverDerivesFromAnUndoIsNoStep() throws {
    let (stack, board) = (UndoStack(board), board)
    let token = board.observe { change in
      guard change.origin != .initial else { return }
      board.value.todo[1].title = "\(change.value.todo[0].title.count)"
    }
    stack.group("Edit") { board.value.todo[0].title = "longer" }
    try stack.undo()
    #expect(
      (board.value.todo.map(\.title), stack.canUndo, stack.canRedo) == (["one", "3"], false, true))
    token.cancel()
  }

  @Test func aGroupLeavesOutWhatArrivedInItsMiddle() throws {
    let stack = UndoStack(board)
    stack.beginGroup("Drag")
    board.value.todo[0].title = "first"
    try replace("two", with: "theirs", in: "b.json")
    board.value.todo.append(.init(3))
    stack.endGroup()
    #expect(
      try values(undoing: stack, of: board) == [
        CardBoard(todo: [.init(1, "one"), .init(2, "theirs")])
      ])
  }

  @Test(arguments: [ConflictPolicy<String>.keepBoth, .preferMine, .preferDisk])
  func anOverlapIsRefusedAndChangesNothing(policy: ConflictPolicy<String>) throws {
    let note = try files.container.open("other.md", default: "", onConflict: policy)
    let stack = UndoStack(note)
    note.value = "a\n\nb\n"
    note.value = "A\n\nb\n"
    note.value = "A\n\nmine\n"
    try replace("mine", with: "theirs", in: "other.md")
    #expect(#expect(throws: DocwatchError.self) { try stack.undo() }?.code == .overlap)
    #expect((note.value, note.status, stack.canRedo) == ("A\n\ntheirs\n", .saved, false))
    stack.skipUndo()
    try stack.undo()
    #expect(note.value == "a\n\ntheirs\n")
  }

  @Test func anIsolatedUndoMeetsWhatHasNotBeenShown() throws {
    let isolated = note.isolated(to: ManualExecutor().executor)
    let stack = UndoStack(isolated)
    isolated.value = "one\nmine\n"
    try replace("mine", with: "theirs", in: "n.md")
    #expect(throws: DocwatchError.self) { try stack.undo() }
    #expect(isolated.value == "one\nmine\n")
    isolated.value = "ONE\nmine\n"
    try stack.undo()
    #expect((isolated.value, note.conflicts) == ("one\ntheirs\n", []))
  }

  @Test func typingIsOneStepUntilAPauseAJumpALineEndOrAnErasure() throws {
    note.value = ""
    let stack = UndoStack(note)
    for key in "héllo 👩‍👩‍👧" { note.value.append(key) }
    files.clock.advance(by: .seconds(2))
    for key in "ab\ncd" { note.value.append(key) }
    for _ in 0..<2 { note.value.removeLast() }
    note.value.insert("x", at: note.value.startIndex)
    note.value += "pasted"
    note.value += "again"
    let start = "héllo 👩‍👩‍👧"
    #expect(
      try values(undoing: stack, of: note) == [
        "x\(start)ab\npasted", "x\(start)ab\n", "\(start)ab\n", "\(start)ab\ncd", "\(start)ab\n",
        start, "",
      ])
  }

  @Test func typingInAFieldIsOneStepForEachField() throws {
    let stack = UndoStack(board)
    for index in [0, 1] {
      for key in "ell" { board.value.todo[index].title.append(key) }
    }
    #expect(
      try values(undoing: stack, of: board).map { $0.todo.map(\.title) } == [
        ["oneell", "two"], ["one", "two"],
      ])
  }

  @Test func aNewEditDropsRedoAndARevertCanBeUndone() throws {
    let stack = UndoStack(note)
    note.value = "first"
    try stack.undo()
    note.value = "second"
    #expect(try !stack.redo())
    note.revert()
    #expect(try values(undoing: stack, of: note) == ["second", "one\ntwo\n"])
  }

  @Test func canUndoIsObservable() {
    let (stack, notices) = (UndoStack(note), Recorder<Bool>())
    withObservationTracking {
      _ = stack.canUndo
    } onChange: {
      notices.add(stack.canUndo)
    }
    files.write("theirs", to: "n.md")
    #expect(notices.all == [])
    note.value = "mine"
    #expect(notices.all == [true])
  }

  @Test func anObserverOfTheStackMayEdit() {
    let isolated = note.isolated(to: ManualExecutor().executor)
    let stack = UndoStack(isolated)
    withObservationTracking {
      _ = stack.canUndo
    } onChange: {
      isolated.value += " second"
    }
    isolated.value = "first"
    #expect([isolated.value, note.value] == ["first second", "first second"])
  }

  @Test func memoryIsBoundedAndALongTextCostsOnlyItsChanges() throws {
    note.value = String(repeating: "line\n", count: 20_000)
    let (few, small) = (UndoStack(note, limit: 3), UndoStack(note, byteLimit: 100))
    for number in 0..<50 { note.value += "number \(number % 10)\n" }
    #expect(try values(undoing: few, of: note).count == 3)
    // Each step only adds, so it needs no bytes at all. The three undos have removed nine each.
    #expect(try values(undoing: small, of: note).count == 53)

    let tight = UndoStack(note, byteLimit: 250)
    for letter in "abcde" { note.value = String(repeating: letter, count: 100) }
    #expect(try values(undoing: tight, of: note).map(\.first) == ["d", "c"])

    let blob = try files.container.open("blob", default: Data())
    let stack = UndoStack(blob, byteLimit: 2500)
    for byte in 1...9 as ClosedRange<UInt8> { blob.value = Data(repeating: byte, count: 1000) }
    #expect(try values(undoing: stack, of: blob).map(\.first) == [8, 7])
  }

  @Test func randomEditsAreUndoneAndRedoneExactly() throws {
    var random = SeededRandom()
    let (stack, pieces) = (UndoStack(note, limit: 1000), ["a", "é", "e\u{301}", "\n", "😀", "ab "])
    var states = [Array(note.value.utf8)]
    for _ in 0..<200 {
      var characters = Array(note.value)
      let start = random.below(characters.count + 1)
      let end = min(start + random.below(3), characters.count)
      characters.replaceSubrange(start..<end, with: random.pick(pieces))
      stack.group("") { note.value = String(characters) }
      if Array(note.value.utf8) != states.last { states.append(Array(note.value.utf8)) }
    }
    #expect(
      try values(undoing: stack, of: note).map { Array($0.utf8) } == states.dropLast().reversed())
    while try stack.redo() {}
    #expect(Array(note.value.utf8) == states.last)
  }
}
