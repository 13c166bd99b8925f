import Docwatch
import Foundation
import TestSupport
import Testing

struct BoardTests {
  /// It takes the folder's lock, since a stale writer's loss is not the app's. Each rewrite adds a card in
  /// front of the others, or moves the last one there, and so moves the indices.
  private static let rewriter: String = """
    n=100; until [ -e stop ]; do
      n=$((n + 1)); change='.todo = [{id: $n, title: "jq", marks: {}}] + .todo'
      [ $((n % 4)) -eq 0 ] && echo "$n" || change='.todo = .todo[-1:] + .todo[:-1]'
      flock w sh -c 'jq --argjson n "$1" "$2" w/board.json > new && mv new w/board.json' - $n "$change"
    done
    """

  @Test func noLostEditOnABoardOfTwoAppsAndJq() async throws {
    var random = SeededRandom()
    let sandbox = try Sandbox()
    // With titles, since a short id alone does not show that a card which has moved is the same one.
    let cards = (0..<20).map { CardBoard.Card($0, "Card \($0)") }
    try sandbox.write(CardBoard(todo: cards).json, to: "w/board.json")
    let (players, jq) = (try [sandbox.probe(), sandbox.probe()], try sandbox.start(Self.rewriter))
    for (player, name) in zip(players, ["a", "b"]) {
      try player.send("play \(name) \(random.next()) \(rounds(400))")
    }
    var words: [String] = []
    for player in players {
      let line = try await player.nextLine()
      try #require(!line.hasPrefix("error"), "\(line)")
      words += line.split(separator: " ").map(String.init)
    }
    try sandbox.write("", to: "stop")
    let added = try await jq.finish().output.split(separator: "\n").compactMap { Int($0) }
    for player in players { #expect(try await player.finish().status == 0) }

    let document = try sandbox.container().open("board.json", default: CardBoard())
    var copies: [CardBoard] = []
    for copy in document.conflicts { copies.append(try await document.value(of: copy)) }
    let (board, all) = (document.value, [document.value] + copies)
    for version in all {
      #expect(Set(version.cards.map(\.id)).count == version.cards.count, "A card is doubled")
      for card in version.cards {
        #expect(card.marks.values.allSatisfy { $0.hasSuffix("@\(card.id)") }, "On another card")
      }
    }
    #expect(Set(board.cards.map(\.id)) == Set(Array(0..<20) + added))
    let inFile = Set(board.cards.flatMap(\.marks.values))
    let kept = Set(all.flatMap(\.cards).flatMap(\.marks.values))
    let (made, undone) = (Self.marks(in: words, after: "+"), Self.marks(in: words, after: "-"))
    #expect(made.subtracting(kept) == [], "Lost")
    #expect(undone.intersection(inFile) == [], "Undone, and still there")
    #expect(made.intersection(inFile).count * 10 > made.count * 9, "Most edits merge")
    for place in Self.marks(in: words, after: "=") {
      let numbers = place.split(separator: ":").compactMap { Int($0) }
      let isThere: (CardBoard) -> Bool = { version in
        [version.todo, version.doing, version.done][numbers[1]].contains { $0.id == numbers[0] }
      }
      #expect(all.contains(where: isThere), "The move \(place) is lost")
    }

    let tally = Tally(expecting: ["edit", "move", "undo", "redo", "indexMoved", "jq"])
    for word in words + added.map({ _ in "jq" }) { tally.count(word) }
    try tally.requireEveryKind()
    print("\(made.count) marks, \(copies.count) conflict copies")
  }

  @Test(arguments: ["Card 15", ""])
  func aMovedCardThatHasLostItsOnlyMarkIsKnownByItsTitle(title: String) {
    func card(_ marks: [String: String]) -> [CardBoard.Card] {
      var card = CardBoard.Card(15, title)
      card.marks = marks
      return [card]
    }
    let mine = CardBoard(todo: card(["old": "b18@15", "new": "a20@15"]))
    let merged = JSONFormat<CardBoard>().merge(
      base: CardBoard(todo: card(["old": "b18@15"])), mine: mine, theirs: CardBoard(done: card([:]))
    )
    #expect(merged.hasConflict == title.isEmpty)
    #expect(merged.value == (title.isEmpty ? mine : CardBoard(done: card(["new": "a20@15"]))))
  }

  private static func marks(in words: [String], after sign: Character) -> Set<String> {
    Set(words.filter { $0.first == sign }.map { String($0.dropFirst()) })
  }
}
