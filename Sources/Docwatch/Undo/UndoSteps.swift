import DocwatchSystem
import FoundationEssentials

/// The steps of undo, or those of redo. A step is one edit, or several if another program has written
/// between them. An edit is the value before it and the value after.
struct UndoSteps<Value: Equatable & Sendable> {
  typealias Edit = (before: Value, after: Value)

  private var steps: [(name: String, editCount: Int)] = []
  /// Two for each edit.
  private var values: ValueStack<Value> = ValueStack()

  var newestName: String? { steps.last?.name }

  /// Its edits are oldest first.
  var newest: (name: String, edits: [Edit])? {
    guard let step = steps.last else { return nil }
    var (rest, edits) = (values, [Edit]())
    while edits.count < step.editCount, let after = rest.pop(), let before = rest.pop() {
      edits.append((before, after))
    }
    return (step.name, edits.reversed())
  }

  /// Whether nothing has happened between the newest edit and this value.
  func endsWith(_ value: Value) -> Bool { values.top.map { areCopies($0, value) } ?? false }

  /// `add` must follow.
  mutating func beginStep(named name: String) {
    steps.append((name, 0))
  }

  /// Adds to the newest step. An edit that goes on from the last one becomes one with it.
  mutating func add(editFrom before: Value, to after: Value) {
    guard let step = steps.last else { return }
    if step.editCount > 0, endsWith(before) {
      _ = values.pop()
    } else {
      values.push(before)
      steps[steps.count - 1].editCount += 1
    }
    values.push(after)
  }

  mutating func removeNewest() {
    for _ in 0..<2 * (steps.popLast()?.editCount ?? 0) { _ = values.pop() }
  }

  mutating func trim(toSteps limit: Int, bytes: Int) {
    while steps.count > max(limit, 1) || (steps.count > 1 && values.byteCount > bytes) {
      values.removeOldest(2 * steps.removeFirst().editCount)
    }
  }
}
