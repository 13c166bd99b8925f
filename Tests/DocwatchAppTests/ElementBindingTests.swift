import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

struct ElementBindingTests {
  private typealias Card = CardBoard.Card

  private struct Project: Codable, Equatable {
    struct Column: Codable, Equatable, Identifiable {
      var id: String
      var cards: [Card]
    }

    var made: Date = Date(timeIntervalSince1970: 0)
    var columns: [Column] = [Column(id: "a", cards: [Card(1)]), Column(id: "b", cards: [])]
    var archive: [String: [Card]] = [:]
    var trash: [Card]?
  }

  private let files: InMemoryFiles = InMemoryFiles()

  private func open(_ board: CardBoard) throws -> DocumentHandle<CardBoard> {
    files.write(board.json, to: "b.json")
    return try files.container.open("b.json", default: CardBoard())
  }

  @Test func aBindingFollowsItsCardIntoAnotherArrayAndBack() throws {
    let board = try open(CardBoard(todo: [Card(1, "one"), Card(2, "two")]))
    let title = board.todo[0].title
    files.write(CardBoard(todo: [Card(2, "two")], done: [Card(1, "uno")]).json, to: "b.json")
    #expect(title.wrappedValue == "uno")
    title.wrappedValue += "!"
    #expect(board.value == CardBoard(todo: [Card(2, "two")], done: [Card(1, "uno!")]))
    board.update { $0.todo.append($0.done.removeFirst()) }
    title.wrappedValue += "?"
    #expect(board.value == CardBoard(todo: [Card(2, "two"), Card(1, "uno!?")]))
  }

  @Test func itFollowsThroughNestedArraysDictionariesAndOptionals() throws {
    let project = try files.container.open("p.json", default: Project())
    let title = project.columns[0].cards[0].title
    project.update { ($0.columns[1].cards, $0.columns[0].cards) = ($0.columns[0].cards, []) }
    title.wrappedValue += "a"
    #expect(project.value.columns.map(\.cards) == [[], [Card(1, "a")]])
    project.update { ($0.archive, $0.columns) = (["old": $0.columns[1].cards], []) }
    title.wrappedValue += "b"
    #expect(project.value.archive == ["old": [Card(1, "ab")]])
    project.update { ($0.trash, $0.archive) = ($0.archive["old"], [:]) }
    title.wrappedValue += "c"
    #expect(project.value.trash == [Card(1, "abc")])
  }

  @Test func aValueWithAnyKindOfPropertyCanBeSearched() {
    struct Odd {
      var first: [Card] = [Card(1)]
      var anything: any Sendable = Card(1)
      var action: () -> Void = {}
      weak var object: NSObject?
      var pair: (Int, Result<Int, any Error>) = (1, .success(1))
      var second: [Card] = []
    }
    @Retained var odd = Odd()
    let title = $odd.first[0].title
    (odd.first, odd.second) = ([], [Card(1)])
    title.wrappedValue = "found"
    #expect(odd.second == [Card(1, "found")])
  }

  @Test func anotherListsRowOfTheSameIDIsNotTakenForADeletedOne() throws {
    let board = try open(CardBoard(todo: [Card(1, "mine")], done: [Card(1, "other")]))
    let title = board.todo[0].title
    board.value.todo = []
    title.wrappedValue = "typed"
    #expect(board.value == CardBoard(done: [Card(1, "other")]))
  }

  /// The binding is to `b`, the second of two cards with the id 1. It types `!`.
  @Test(arguments: [
    ("a b", "a b!"), ("new a b", "new a b!"), ("b a", "b! a"), ("a", "a"), ("b", "b!"),
    ("a edited", "a edited!"), ("new a edited", "new a edited!"), ("x y", "x y"),
    ("a b b", "a b b"),
    ("x b", "x b!"), ("x", "x"),
  ])
  func duplicateIDsNeverSendAWriteToTheWrongRow(titles: String, expected: String) throws {
    let board = try open(CardBoard(todo: [Card(1, "a"), Card(1, "b")]))
    let title = board.todo.elements()[1].title
    let cards = titles.split(separator: " ").map { Card($0 == "new" ? 2 : 1, String($0)) }
    files.write(CardBoard(todo: cards).json, to: "b.json")
    title.wrappedValue += "!"
    #expect(board.value.todo.map(\.title).joined(separator: " ") == expected)
  }

  @Test func equalTwinsAreToldApartOnlyWhileBothAreThere() throws {
    let board = try open(CardBoard(todo: [Card(1), Card(1), Card(1)]))
    let rows = board.todo.elements()
    board.value.todo.insert(Card(2), at: 0)
    rows[1].title.wrappedValue = "second"
    #expect(board.value.todo.map(\.title) == ["", "", "second", ""])
    rows[2].title.wrappedValue = "third"
    #expect(board.value.todo.map(\.title) == ["", "", "second", "third"])
    board.value.todo.remove(at: 1)
    rows[0].title.wrappedValue = "gone"
    #expect(board.value.todo.map(\.title) == ["", "second", "third"])
  }

  @Test(arguments: [true, false])
  func anEqualCopyInAnotherArrayTakesNoWriteOfOneThatMoves(sharesStorage: Bool) throws {
    let board = try open(CardBoard(todo: [Card(1)]))
    board.update { $0.doing = sharesStorage ? $0.todo : [Card(1)] }
    let title = board.doing[0].title
    board.update { $0.done.append($0.doing.removeFirst()) }
    title.wrappedValue = "moved"
    #expect(board.value.todo == [Card(1)])
    // Arrays that were one and the same cannot be told apart, so the write is then ignored.
    #expect(board.value.done == [Card(1, sharesStorage ? "" : "moved")])
  }

  @Test func anIDThatIsUsedAgainIsAnotherRowButAnUndoneDeletionIsNot() throws {
    let board = try open(CardBoard(todo: [Card(1, "mine")]))
    let title = board.todo[0].title
    board.value.todo = []
    #expect(title.wrappedValue == "mine")
    board.value.todo = [Card(1, "new")]
    title.wrappedValue += "!"
    #expect(board.value.todo == [Card(1, "new")])
    board.value.todo = [Card(1, "mine")]
    title.wrappedValue += "!"
    #expect(board.value.todo == [Card(1, "mine!")])
  }

  @Test func twoRowsOfOneIDCanSwapTheirLists() throws {
    let board = try open(CardBoard(todo: [Card(1, "a")], done: [Card(1, "b")]))
    let title = board.todo[0].title
    board.value = CardBoard(todo: [Card(1, "b")], done: [Card(1, "a")])
    title.wrappedValue += "!"
    #expect(board.value == CardBoard(todo: [Card(1, "b")], done: [Card(1, "a!")]))
  }

  @Test func aCopyOfACardWithItsIDTakesNoneOfItsWrites() throws {
    let board = try open(CardBoard(todo: [Card(1, "original")]))
    let title = board.todo[0].title
    board.value.todo.insert(Card(1, "copy"), at: 0)
    title.wrappedValue += "!"
    #expect(board.value.todo.map(\.title) == ["copy", "original!"])
  }
}
