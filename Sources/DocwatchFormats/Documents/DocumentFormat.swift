import DocwatchSystem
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

  /// Returns the format for a merge in a file of this syntax. The default returns `self`.
  func withSyntax(_ syntax: FileSyntax) -> Self

  /// Whether two values would be saved alike, so that going from one to the other is no edit.
  ///
  /// The default requires that they are `==` and encode to the same bytes.
  func isSame(_ left: Value, _ right: Value) -> Bool

  /// Whether ``encode(_:replacing:)`` keeps all that a file holds besides the value.
  ///
  /// The default is false, and another program's edit is then checked for what a save would erase.
  var keepsUnknownContent: Bool { get }

  /// Whether adding whole lines at the end of the file adds to the value, and changes nothing in it.
  ///
  /// If so, lines from a program that keeps the file open, as a logger does, are merged as they come.
  /// The default is false.
  var growsByLines: Bool { get }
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

  /// Returns the format unchanged.
  public func withSyntax(_ syntax: FileSyntax) -> Self { self }

  /// Whether the two are `==` and encode alike. `==` alone can hide an edit: Swift equates the NFC
  /// and NFD spellings of a string, and many types compare only their `id`.
  public func isSame(_ left: Value, _ right: Value) -> Bool {
    areCopies(left, right) || (left == right && haveSameEncoding(left, right))
  }

  /// False: a save may drop what the value does not hold.
  public var keepsUnknownContent: Bool { false }

  /// False: a file is used only when its writer has finished.
  public var growsByLines: Bool { false }

  @inline(never) private func haveSameEncoding(_ left: Value, _ right: Value) -> Bool {
    let encoded = try? encode(left)
    // An encoder that writes the time, say, differs even from itself, and so tells nothing.
    return encoded == (try? encode(right)) || encoded != (try? encode(left))
  }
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
