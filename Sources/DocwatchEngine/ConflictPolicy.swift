import DocwatchSystem

/// What to do when the app and another program have changed the same part of a document. Parts
/// that do not overlap are merged under every policy.
public struct ConflictPolicy<Value: Sendable>: Sendable {
  enum Rule {
    case keepBoth, preferMine, preferDisk
    case custom(@Sendable (MergeConflict<Value>) -> Value?)
  }

  let rule: Rule

  /// The app's side stands, and the other version is kept whole as a conflict copy.
  public static var keepBoth: ConflictPolicy { ConflictPolicy(rule: .keepBoth) }
  /// The app's side stands, and the other is dropped.
  public static var preferMine: ConflictPolicy { ConflictPolicy(rule: .preferMine) }
  /// The file's side stands, and the app's is dropped.
  public static var preferDisk: ConflictPolicy { ConflictPolicy(rule: .preferDisk) }

  /// Asks `decide` for the value; nil falls back on ``keepBoth``. It runs on a background thread,
  /// and may run more than once for a conflict. Edits of the document wait for it.
  public static func custom(_ decide: @escaping @Sendable (MergeConflict<Value>) -> Value?)
    -> ConflictPolicy
  {
    ConflictPolicy(rule: .custom(decide))
  }
}

/// Two edits that overlap.
public struct MergeConflict<Value: Sendable>: Sendable {
  /// What both started from.
  public let base: Value
  /// The app's version.
  public let mine: Value
  /// The other program's version.
  public let theirs: Value
  /// All that merges, with the app's side in the overlap.
  public let merged: Value
}

/// A file that holds the version which lost a conflict.
public struct ConflictCopy: Hashable, Sendable {
  /// Which version to keep when resolving a conflict.
  public enum Side: Sendable {
    /// The document as it is now.
    case mine
    /// The copy, in place of the whole document.
    case theirs
  }

  package let location: BytePath

  /// The copy's absolute path.
  public var path: String { location.text }
}

/// What a document shows when its file has been deleted.
public enum MissingFilePolicy: Sendable {
  /// The default value.
  case useDefault
  /// The value that it had.
  case keepLastValue
}
