import DocwatchFiles
import DocwatchHistory

/// All that an app can see of a document.
struct MemoryState<Value: Sendable> {
  /// What the status and its details follow from, besides edits.
  struct Condition: Equatable {
    var hasFile: Bool = false
    var readFailure: DocwatchError?
    var saveFailure: DocwatchError?
    var conflicts: [ConflictCopy] = []
    var overwritten: [DocumentVersion] = []
  }

  typealias Loser = (ancestor: Value, value: Value)

  var value: Value
  /// The last value known to be both on disk and in memory.
  var base: Value
  var formerValue: Value?
  /// Versions that an out-of-date edit has overridden, and that are yet to be kept as copies.
  var losers: [Loser] = []
  /// Counts edits. The document is dirty while the two differ.
  var revision: Int = 0
  var savedRevision: Int = 0
  var isLoaded: Bool = false
  var condition: Condition = Condition()
  /// Set once edits can no longer be saved.
  var closure: DocwatchError?

  var isDirty: Bool { revision != savedRevision }

  var error: DocwatchError? {
    condition.readFailure ?? condition.saveFailure ?? (isDirty ? closure : nil)
  }

  var status: DocumentStatus {
    if condition.readFailure != nil { return .unreadable }
    if error != nil { return .saveFailed }
    if !condition.conflicts.isEmpty { return .conflicted }
    return isDirty ? .dirty : condition.hasFile ? .saved : .missing
  }
}
