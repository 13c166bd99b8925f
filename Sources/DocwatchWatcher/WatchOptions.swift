import DocwatchStorage

/// Where a watcher learns of changes.
public struct WatchBackend: Hashable, Sendable, CustomStringConvertible {
  /// The back end's name.
  public let description: String

  /// libinotifytools, or ``inotify`` where that is not linked or cannot be used.
  public static let automatic: WatchBackend = WatchBackend(description: "automatic")
  /// inotify through its system calls.
  public static let inotify: WatchBackend = WatchBackend(description: "inotify")
  /// Looks at every file at intervals. The other back ends fall back on this by themselves for
  /// network mounts, and for what lies past the kernel's limits.
  public static let polling: WatchBackend = WatchBackend(description: "polling")
}

/// How changes are noticed, and how long they take to count as finished.
public struct WatchOptions: Sendable {
  /// Where changes are learned of.
  public var backend: WatchBackend
  /// The time between two looks at whatever is polled.
  public var pollInterval: Duration
  /// How long a file must stay absent to count as deleted, and a new name must last to count as
  /// created. This hides the steps of an editor's save.
  public var settleTime: Duration
  /// How long to wait for a program that keeps a changed file open.
  public var writerTimeout: Duration
  /// Whether the process may hold POSIX locks on watched files. A program that knows it holds none
  /// can turn this off, which saves two switches of thread for each reported change.
  package var protectsFileLocks: Bool = true
  /// Whether `chmod` and `chown` count as a modification.
  package var reportsPermissions: Bool = false
  /// Whether to fill in `WatchBatch.folders`.
  package var reportsFolders: Bool = false

  /// Creates options; the defaults suit most programs.
  public init(
    backend: WatchBackend = .automatic, pollInterval: Duration = .seconds(1),
    settleTime: Duration = .milliseconds(100), writerTimeout: Duration = .seconds(5)
  ) {
    self.backend = backend
    self.pollInterval = pollInterval
    self.settleTime = settleTime
    self.writerTimeout = writerTimeout
  }

  package var limits: WaitLimits {
    WaitLimits(settleTime: settleTime, writerTimeout: writerTimeout)
  }
}
