import DocwatchFormats
import DocwatchSystem

/// What a document's observers are told: its state after something happened.
public struct DocumentChange<Value: Sendable>: Sendable {
  /// The value.
  public let value: Value
  /// The value in the last change that this observer got, however many it has skipped since. Nil in
  /// its first.
  public package(set) var previous: Value?
  /// What caused the change.
  public internal(set) var origin: ChangeOrigin
  /// The status at that moment, or for an isolated handle at the change's delivery.
  public let status: DocumentStatus
  /// Why the status is `unreadable` or `saveFailed`.
  public let error: DocwatchError?
  /// The document's, for the spelling of keys.
  package var format: (any DocumentFormat)?

  /// For a change of an isolated handle's copy, which has no status of its own.
  package func with(_ condition: (status: DocumentStatus, error: DocwatchError?)) -> DocumentChange
  {
    DocumentChange(value: value, origin: origin, status: condition.status, error: condition.error)
  }

  /// The change that stands for itself and for one that a slow reader never got. A reader that
  /// skips the app's own changes must not skip an external one with them.
  package func replacing(_ skipped: DocumentChange?) -> DocumentChange {
    var change = self
    if let skipped, origin == .app, skipped.origin != .app {
      change.origin = skipped.origin == .initial ? .initial : .merge
    }
    return change
  }
}

extension DocumentChange where Value == String {
  /// The edits that turn ``previous`` into ``value``, from first to last; none in an observer's first
  /// change. They are worked out at each use.
  public var textEdits: [TextEdit] { previous.map { TextEdit.between($0, value) } ?? [] }
}

extension DocumentChange where Value: Codable & Equatable {
  /// The keys in which ``value`` differs from ``previous``, sorted and spelled as in the file, such as
  /// `window.width`. A list is one key. They are worked out at each use.
  public var changedKeys: [String] {
    let keyed = format as? KeyedFormat<Value> ?? (format as? JSONFormat<Value>)?.keyed ?? .json()
    return previous.map { keyed.changedKeys(from: $0, to: value) } ?? []
  }
}

/// What caused a change. Later releases may add origins.
public struct ChangeOrigin: Hashable, Sendable, CustomStringConvertible {
  /// The origin's name.
  public let description: String

  /// The state at the time when observing began.
  public static let initial: ChangeOrigin = ChangeOrigin(description: "initial")
  /// This process edited the value, or its save failed or recovered.
  public static let app: ChangeOrigin = ChangeOrigin(description: "app")
  /// Another program changed the file.
  public static let external: ChangeOrigin = ChangeOrigin(description: "external")
  /// Both did, and the value holds the edits of both.
  public static let merge: ChangeOrigin = ChangeOrigin(description: "merge")
}
