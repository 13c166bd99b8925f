import Docwatch
import Glibc
import TestSupport

/// Edits `board.json` at random, in the way of ordinary app code on the main actor.
@MainActor final class BoardPlayer {
  private typealias Column = WritableKeyPath<CardBoard, [CardBoard.Card]>

  private let columns: [Column] = [\.todo, \.doing, \.done]
  private let shared: DocumentHandle<CardBoard>
  private let board: DocumentHandle<CardBoard>
  private let stack: UndoStack<CardBoard>
  /// The marks that are to be in the file, and those that have been undone.
  private var marks: [String: Bool] = [:]
  /// The column of each card that it has moved.
  private var places: [Int: Int] = [:]
  private var events: [String] = []

  init() throws {
    let options = ContainerOptions(debounce: .milliseconds(10), maximumDelay: .milliseconds(40))
    shared = try DocumentContainer(directory: "w", options: options)
      .open("board.json", default: CardBoard())
    board = shared.isolated(to: .actor(MainActor.shared))
    stack = UndoStack(board)
  }

  /// The arguments are a name, a seed and the number of steps. It answers with words: `+MARK` or `-MARK` for
  /// each mark that it has made, `=CARD:COLUMN` for each card that it has moved, and one for each thing that has happened.
  func play(_ arguments: [Substring]) async throws -> String {
    var random = SeededRandom(seed: UInt64(arguments[1]) ?? 0)
    // Each card has one player who moves it, and who so knows where it must end up.
    let parity = arguments[0] == "a" ? 0 : 1
    let steps = Int(arguments[2]) ?? 0
    // Timing decides when an index moves, so it plays on until one has.
    for step in 0..<10 * steps where step < steps || !events.contains("indexMoved") {
      let id = random.pick(board.value.cards).id
      switch random.below(10) {
      case 0..<5:
        mark(id, "\(arguments[0])\(step)@\(id)", slot: "slot\(random.below(3 + step / 8))")
      case 5..<7: if id % 2 == parity { move(id, to: random.pick(columns)) }
      case 7..<9: try replay("undo", stack.undoName, stack.undo, orElse: stack.skipUndo)
      default: try replay("redo", stack.redoName, stack.redo, orElse: stack.skipRedo)
      }
      try await Task.sleep(for: .milliseconds(random.below(12)))
    }
    try await board.save()
    return (marks.map { ($1 ? "+" : "-") + $0 } + places.map { "=\($0):\($1)" } + events).joined(
      separator: " ")
  }

  /// Two players can take one slot at once, which is a conflict.
  private func mark(_ id: Int, _ mark: String, slot: String) {
    for column in columns {
      guard let index = board.value[keyPath: column].firstIndex(where: { $0.id == id }),
        board.value[keyPath: column][index].marks[slot] == nil
      else { continue }
      // The time between finding and setting, in which the document must be free to move on.
      usleep(3000)
      if shared.value[keyPath: column].firstIndex(where: { $0.id == id }) != index {
        events.append("indexMoved")
      }
      stack.group(mark) { board.value[keyPath: column][index].marks[slot] = mark }
      marks[mark] = true
      events.append("edit")
    }
  }

  private func move(_ id: Int, to target: Column) {
    for column in columns where column != target {
      guard let index = board.value[keyPath: column].firstIndex(where: { $0.id == id }) else {
        continue
      }
      stack.group("\(id)") {
        board.update { $0[keyPath: target].insert($0[keyPath: column].remove(at: index), at: 0) }
      }
      notePlace(of: id)
      return events.append("move")
    }
  }

  private func notePlace(of id: Int) {
    places[id] = columns.firstIndex { board.value[keyPath: $0].contains { $0.id == id } }
  }

  /// `name` is the step's mark, or the id of the card that it moves.
  private func replay(
    _ event: String, _ name: String?, _ action: () throws -> Bool, orElse skip: () -> Void
  ) throws {
    guard let name else { return }
    do {
      _ = try action()
    } catch let error as DocwatchError where error.code == .overlap {
      return skip()
    }
    if let id = Int(name) { notePlace(of: id) } else { marks[name] = event == "redo" }
    events.append(event)
  }
}
