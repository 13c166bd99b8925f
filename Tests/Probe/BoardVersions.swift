import Docwatch

/// Two releases of one app, which share `board.toml`.
enum BoardVersions {
  /// It knows two states, and no colours.
  struct First: Codable, Equatable {
    enum State: String, Codable {
      case open, other

      init(from decoder: any Decoder) throws {
        self = State(rawValue: try String(from: decoder)) ?? .other
      }
    }

    struct Card: Codable, Equatable {
      let uuid: String
      var title: String
      var state: State = .open
    }

    var todo: [Card] = []
    var done: [Card] = []
  }

  struct Second: Codable, Equatable {
    struct Card: Codable, Equatable {
      var uuid: String = ""
      var title: String = ""
      var state: String = "open"
      var colour: String = "white"
    }

    var owner: String = ""
    var todo: [Card] = []
    var done: [Card] = []
  }

  /// `1 add a`, `1 finish a`, `1 delete a`, `2 paint a`, and `1 save` or `2 save`. Edits wait for a save.
  static func run(_ words: [String]) async throws -> String {
    let id = words.last ?? ""
    if words[0] == "1" {
      let board = try first.get()
      board.update { board in
        if words[1] == "add" { board.todo.append(First.Card(uuid: id, title: "Card \(id)")) }
        if words[1] == "finish" { board.done += board.todo.filter { $0.uuid == id } }
        if words[1] == "finish" || words[1] == "delete" { board.todo.removeAll { $0.uuid == id } }
      }
      return try await finish(words[1], board)
    }
    let board = try second.get()
    if words[1] == "paint" {
      await board.barrier()
      board.update { board in
        guard let index = board.todo.firstIndex(where: { $0.uuid == id }) else { return }
        board.owner = "second"
        board.todo[index].colour = "red \(id)"
        board.todo[index].state = "blocked"
      }
    }
    return try await finish(words[1], board)
  }

  private static let container: Result<DocumentContainer, any Error> = Result {
    try DocumentContainer(
      directory: "w",
      options: ContainerOptions(debounce: .seconds(3600), maximumDelay: .seconds(3600)))
  }
  private static let first: Result<DocumentHandle<First>, any Error> = Result {
    try container.get().open(
      "board.toml", default: First(), format: .toml(CodingOptions(identityKey: "uuid")))
  }
  private static let second: Result<DocumentHandle<Second>, any Error> = Result {
    try container.get().open(
      "board.toml", default: Second(),
      format: .toml(CodingOptions(identityKey: "uuid", elementDefaults: [Second.Card()])))
  }

  private static func finish<Board>(_ command: String, _ board: DocumentHandle<Board>) async throws
    -> String
  {
    guard command == "save" else { return "ok" }
    try await board.save()
    await board.barrier()
    return "\(board.status)"
  }
}
