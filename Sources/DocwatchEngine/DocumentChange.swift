import DocwatchSystem

/// What a document's observers are told: its state after something happened.
public struct DocumentChange<Value: Sendable>: Sendable {
  /// The value.
  public let value: Value
  /// What caused the change.
  public internal(set) var origin: ChangeOrigin
  /// The status at that moment.
  public let status: DocumentStatus
  /// Why the status is `unreadable` or `saveFailed`.
  public let error: DocwatchError?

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
