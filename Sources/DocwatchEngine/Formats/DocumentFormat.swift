import FoundationEssentials

/// How a document's value is stored in its file, and how two edits of it are combined.
///
/// Only ``decode(_:)`` and ``encode(_:)`` are required. The methods are called on any thread.
public protocol DocumentFormat<Value>: Sendable {
  /// The value that the file holds.
  associatedtype Value: Equatable & Sendable

  /// Reads a whole file. If this throws, the file is left as it is and the error is reported.
  func decode(_ data: Data) throws -> Value

  /// Returns the content of a new file.
  func encode(_ value: Value) throws -> Data

  /// Returns the content that replaces `original`, which ``decode(_:)`` has accepted.
  ///
  /// Implement this to keep what the value does not hold, such as comments. The default calls
  /// ``encode(_:)``.
  func encode(_ value: Value, replacing original: Data) throws -> Data

  /// Combines two different edits of `base`. Where they overlap, `mine` stands.
  ///
  /// The default combines nothing: it returns `mine` as a conflict, so both versions are kept.
  func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value>

  /// Returns the format for a document whose default is `value`. The default returns `self`.
  func withDefault(_ value: Value) -> Self
}

extension DocumentFormat {
  /// Encodes the value afresh.
  public func encode(_ value: Value, replacing original: Data) throws -> Data {
    try encode(value)
  }

  /// Reports a conflict in which `mine` stands.
  public func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    MergeResult(mine, hasConflict: true)
  }

  /// Returns the format unchanged.
  public func withDefault(_ value: Value) -> Self { self }
}

/// The outcome of a three-way merge.
public struct MergeResult<Value: Sendable>: Sendable {
  /// Both sides' edits; in an overlap, the side called `mine`.
  public var value: Value

  /// Whether an edit of the other side is missing from ``value``.
  public var hasConflict: Bool

  /// Creates a result.
  public init(_ value: Value, hasConflict: Bool = false) {
    self.value = value
    self.hasConflict = hasConflict
  }
}
