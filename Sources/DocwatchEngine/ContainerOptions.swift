import DocwatchSystem
import DocwatchWatcher

/// The settings that the documents of a container share.
public struct ContainerOptions: Sendable {
  /// Where conflict copies are put.
  public enum ConflictLocation: Sendable {
    /// In the document's folder.
    case besideDocument
    /// Under `conflicts` in the state folder.
    case stateFolder
  }

  /// When edits are written to their files.
  public enum Saving: Sendable {
    /// After the debounce, and when the container is flushed or closed.
    case automatic
    /// Only by a document's own calls, such as `save()`. What is unsaved at the end goes to the state
    /// folder, and comes back unsaved at the next open.
    case onRequest
  }

  /// When edits are written to their files.
  public var saving: Saving = .automatic
  /// How long edits must pause before they are saved.
  public var debounce: Duration
  /// The longest that an edit waits under constant typing.
  public var maximumDelay: Duration
  /// The largest file, in bytes, that is read or written.
  public var sizeLimit: Int
  /// Where conflict copies are put.
  public var conflictLocation: ConflictLocation
  /// Docwatch's own folder; nil means `$XDG_STATE_HOME/docwatch`.
  public var stateDirectory: String?
  /// How external changes are noticed.
  public var watching: WatchOptions
  /// Whether the open documents' versions are kept.
  public var history: HistoryPolicy
  /// Told, on a background thread, of trouble that belongs to no document's `error`, such as
  /// reaching the kernel's watch limit.
  public var onWarning: (@Sendable (DocwatchError) -> Void)?
  /// Files in memory that take the disk's place in a test.
  package var standIn: (any StandInFiles)?

  /// Creates options; the defaults suit most apps.
  public init(
    debounce: Duration = .milliseconds(200), maximumDelay: Duration = .seconds(2),
    sizeLimit: Int = 64 << 20, conflictLocation: ConflictLocation = .besideDocument,
    stateDirectory: String? = nil, watching: WatchOptions = WatchOptions(),
    onWarning: (@Sendable (DocwatchError) -> Void)? = nil
  ) {
    self.init(
      debounce: debounce, maximumDelay: maximumDelay, sizeLimit: sizeLimit,
      conflictLocation: conflictLocation, stateDirectory: stateDirectory, watching: watching,
      history: .automatic, onWarning: onWarning)
  }

  /// Creates options that say whether history is kept.
  public init(
    debounce: Duration = .milliseconds(200), maximumDelay: Duration = .seconds(2),
    sizeLimit: Int = 64 << 20, conflictLocation: ConflictLocation = .besideDocument,
    stateDirectory: String? = nil, watching: WatchOptions = WatchOptions(),
    history: HistoryPolicy, onWarning: (@Sendable (DocwatchError) -> Void)? = nil
  ) {
    self.debounce = debounce
    self.maximumDelay = maximumDelay
    self.sizeLimit = sizeLimit
    self.conflictLocation = conflictLocation
    self.stateDirectory = stateDirectory
    self.watching = watching
    self.history = history
    self.onWarning = onWarning
  }
}
