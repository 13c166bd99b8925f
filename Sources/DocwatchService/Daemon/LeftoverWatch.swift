import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace

/// Clears up after saves that were killed in a container. A temporary file that lasts long enough
/// to be reported is looked at until it is gone. For one thread at a time.
struct LeftoverWatch {
  private let root: BytePath
  private let editor: FileEditor
  /// Relative to the root.
  private var folders: Set<BytePath> = []
  private var backoff: Backoff = Backoff(from: .milliseconds(100), upTo: .seconds(30))
  /// When to look again, since no event tells of a process's death.
  private(set) var nextTry: Instant?

  init(_ store: HistoryStore) {
    root = store.record.root
    var limits = WatchOptions().limits
    // A locked folder must not hold up the recording of the others.
    limits.lockTimeout = .zero
    editor = FileEditor(DiskStore(limits: limits), history: store, warn: store.warn)
  }

  /// Takes note of the temporary files among these paths, and returns the rest.
  mutating func removingTemporaryFiles(from paths: [BytePath]) -> [BytePath] {
    paths.filter { !note($0) }
  }

  /// The same for changes. A rename to or from a temporary name is a deletion or a creation.
  mutating func removingTemporaryFiles(from changes: [FileChange]) -> [ContainerRecorder
    .PendingRead]
  {
    changes.compactMap { change in
      var look = ContainerRecorder.PendingRead(change)
      if look.source.map({ TemporaryName($0.name) != nil }) == true { look.source = nil }
      guard note(look.path) else { return look }
      return look.source.map { ContainerRecorder.PendingRead(path: $0, isDeletion: true) }
    }
  }

  mutating func recoverIfDue() {
    guard let nextTry, nextTry <= .now else { return }
    folders = folders.filter { folder in
      let recoveries = editor.recoverLeftovers(in: root.appending(folder))
      for recovery in recoveries where recovery.outcome != .locked {
        recovery.warning.map(Log.warn)
      }
      return recoveries.contains { [.inUse, .locked].contains($0.outcome) }
    }
    self.nextTry = folders.isEmpty ? nil : .now + backoff.nextDelay()
  }

  /// Returns whether it is a temporary file.
  private mutating func note(_ path: BytePath) -> Bool {
    guard TemporaryName(path.name) != nil else { return false }
    folders.insert(path.parent)
    backoff.reset()
    nextTry = .zero
    return true
  }
}
