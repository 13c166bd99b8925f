/// How a document's value stands to its file. Where several apply, the later case is shown.
public enum DocumentStatus: Sendable {
  /// The file holds the value.
  case saved
  /// There is no file, and no edit to save.
  case missing
  /// An edit is waiting to be saved.
  case dirty
  /// A conflict copy exists; see `conflicts`.
  case conflicted
  /// An edit could not be saved. It is kept and will be retried; see `error`.
  case saveFailed
  /// The file cannot be read or decoded, so the last good value is shown; see `error`.
  case unreadable
}
