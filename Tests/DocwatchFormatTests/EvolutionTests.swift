import DocwatchFormats
import Foundation
import Testing

/// A file that holds more, or less, than the type knows.
struct EvolutionTests {
  private enum State: String, Codable {
    case open, other

    init(from decoder: any Decoder) throws {
      self = State(rawValue: try String(from: decoder)) ?? .other
    }
  }

  private struct Card: Codable, Hashable {
    var id: Int = 0
    var title: String = ""
    var state: State = .open
  }

  private struct Board: Codable, Equatable {
    var todo: [Card] = []
    var done: [Card] = []
  }

  /// It skips the elements that it cannot decode.
  private struct Lenient<Element: Codable & Equatable & Sendable>: Codable, Equatable {
    private struct Maybe: Decodable {
      let element: Element?
      init(from decoder: any Decoder) { element = try? Element(from: decoder) }
    }

    var cards: [Element] = []

    init() {}
    init(from decoder: any Decoder) throws {
      cards = try [Maybe](from: decoder).compactMap(\.element)
    }
    func encode(to encoder: any Encoder) throws { try cards.encode(to: encoder) }
  }

  private static let options: CodingOptions = CodingOptions(elementDefaults: [Card()])

  /// The file, and the file once its first card is done and has another title.
  private static let boards: [(String, String, String)] = [
    (
      "json",
      """
      {
        "todo": [
          // About one
          {
            "id": 1,
            "title": "one", // short
            // From version 2
            "colour": "red",
            "state": "blocked"
          },
          {"id": 2} // two
        ],
        "done": []
      }

      """,
      """
      {
        "todo": [
          {"id": 2} // two
        ],
        "done": [
          // About one
          {
            "id": 1,
            "title": "new", // short
            // From version 2
            "colour": "red",
            "state": "blocked"
          }
        ]
      }

      """
    ),
    (
      "toml",
      """
      done = []

      # About one
      [[todo]]
      id = 1
      title = "one"  # short
      # From version 2
      colour = 'red'
      state = "blocked"

      [[todo]] # two
      id = 2

      """,
      """
      # About one
      [[done]]
      id = 1
      title = "new"  # short
      # From version 2
      colour = 'red'
      state = "blocked"

      [[todo]] # two
      id = 2

      """
    ),
    (
      "yaml",
      """
      todo:
        # About one
        - id: 1
          title: one # short
          # From version 2
          colour: 'red'
          state: blocked
        - id: 2 # two
      done: []

      """,
      """
      todo:
        - id: 2 # two
      done:
        # About one
        - id: 1
          title: new # short
          # From version 2
          colour: 'red'
          state: blocked

      """
    ),
  ]

  @Test(arguments: boards)
  func aMovedElementKeepsItsUnknownKeysCommentsAndFallbackValues(
    name: String, text: String, moved: String
  ) throws {
    let saved = try keyedFormat(name, Self.options, default: Board()).saving(text) { board in
      board.done.append(board.todo.removeFirst())
      board.done[0].title = "new"
    }
    #expect(saved == moved)
  }

  @Test(arguments: boards)
  func deletingAnElementErasesAnEditOfWhatTheTypeDoesNotKnow(name: String, text: String, _: String)
    throws
  {
    let format = keyedFormat(name, Self.options, default: Board())
    let cards = try format.read(text).todo
    func erases(_ old: String, _ new: String, with board: Board) -> Bool {
      format.saveErasesEdit(
        from: Data(text.utf8), to: Data(text.replacing(old, with: new).utf8), with: board)
    }
    for (old, new) in [("red", "blue"), ("blocked", "waiting"), ("short", "shorter")] {
      #expect(erases(old, new, with: Board(todo: [cards[1]])))
      #expect(!erases(old, new, with: Board(todo: [cards[0]])))
      #expect(!erases(old, new, with: Board(todo: [cards[1]], done: [cards[0]])))
    }
    #expect(!erases("two", "too", with: Board(todo: [cards[1]])))
    #expect(erases("blocked", "waiting", with: Board(todo: [Card(id: 1, title: "one"), cards[1]])))
  }

  @Test func aRespelledIdIsStillAnIdentity() {
    let options = CodingOptions(
      keys: .upperSnakeCase, identityKey: "uuid", elementDefaults: [Card()])
    #expect(
      keyedFormat("json", options, default: [Card]()).complaint(about: "[{}]").hasSuffix("[0].ID).")
    )
  }

  @Test func anElementsMissingFieldsComeFromItsDefaultButNotItsIdentity() throws {
    struct Task: Codable, Equatable {
      var id: Int = 7
      var due: Int? = 5
      var card: Card = Card(title: "inner")
    }
    let format = keyedFormat("json", CodingOptions(elementDefaults: [Task()]), default: [Task]())
    #expect(
      try format.read(#"[{"id": 1, "card": {"id": 2}}]"#) == [
        Task(id: 1, card: Card(id: 2, title: "inner"))
      ])
    #expect(try format.saving(#"[{"id": 1}]"#) { $0[0].due = nil } == #"[{"id": 1, "due": null}]"#)
    #expect(format.complaint(about: "[{}]").hasSuffix("(key path [0].id)."))
    #expect(
      keyedFormat("json", default: [Task]()).complaint(about: #"[{"id": 1}]"#).contains("missing"))
  }

  @Test func elementsThatTheTypeSkipsStayWhereTheyAre() throws {
    let card = { "{id: \($0), title: \($1), state: open}" } as (Int, String) -> String
    let text = "- {kind: a}\n- \(card(1, "x"))\n- {kind: b}\n- \(card(2, "x"))\n"
    let saved = try keyedFormat("yaml", default: Lenient<Card>()).saving(text) { list in
      list.cards = [Card(id: 2, title: "z")]
    }
    #expect(saved == "- {kind: a}\n- {kind: b}\n- \(card(2, "z"))\n")
  }

  @Test func aSkippedElementIsToldFromOnesThatLookLikeIt() throws {
    struct Note: Codable, Equatable {
      var id: UUID
      var title: String
    }
    let id = UUID().uuidString.lowercased()
    let text = "- {id: 7, parent: \(id), title: a}\n- {id: \(id), title: a, own: 1}\n"
    let saved = try keyedFormat("yaml", default: Lenient<Note>()).saving(text) {
      $0.cards[0].title = "b"
    }
    #expect(saved == text.replacing("a, own", with: "b, own"))
  }

  @Test func anEqualUnknownValueInAnotherElementIsNotErased() throws {
    let format = keyedFormat("yaml", Self.options, default: Board())
    let base = "todo: [{id: 1, state: blocked}, {id: 2, state: open}]"
    let edited = Data(base.replacing("open", with: "blocked").utf8)
    let board = Board(todo: [Card(id: 1), Card(id: 2, state: .other)])
    #expect(!format.saveErasesEdit(from: Data(base.utf8), to: edited, with: board))
  }

  @Test func anEditedElementOfASetKeepsItsUnknownKeys() throws {
    let text = #"[{"id": 2, "title": "b", "state": "open", "colour": "red"}]"#
    let saved = try keyedFormat("json", default: Set<Card>()).saving(text) {
      $0 = [Card(id: 2, title: "c")]
    }
    #expect(saved == text.replacing("\"b\"", with: "\"c\""))
  }
}
