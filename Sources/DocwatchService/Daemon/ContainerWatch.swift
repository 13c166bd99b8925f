import CLinux
import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Keeps one registered container's history up to date, on a thread of its own.
///
/// Its mutable state is confined to `queue`, which makes it `Sendable`.
final class ContainerWatch: @unchecked Sendable {
  struct Condition {
    var isScanning: Bool = true
    /// Why nothing is being recorded.
    var failure: DocwatchError?
  }

  /// After a batch this large, memory is given back to the system.
  private static let muchWork: (files: Int, bytes: Int) = (1000, 512 << 10)

  let record: ContainerRecord
  let condition: Guarded<Condition> = Guarded(Condition())
  let sync: (any SyncAgent)?

  private let queue: SerialQueue
  private let recorder: ContainerRecorder
  private let alerts: Alerts
  private let didRecord: @Sendable () -> Void
  private var watcher: DirectoryWatcher?
  private var isStopped: Bool = false
  private var retryDelay: Duration?
  private var isRetryDue: Bool = false

  init(
    _ record: ContainerRecord, makeSync: SyncAgentMaker, didRecord: @escaping @Sendable () -> Void
  )
    throws
  {
    (self.record, self.didRecord) = (record, didRecord)
    queue = try SerialQueue()
    recorder = ContainerRecorder(HistoryStore(record, warn: Log.warn), warn: Log.warn)
    alerts = Alerts(recorder.store, queue: queue)
    sync = try record.sync.map { try makeSync(record, $0) }
    queue.run { self.take([]) }
  }

  /// Calls back once every change made before the call is in history, or cannot be.
  func barrier(then completion: @escaping @Sendable () -> Void) {
    queue.run { [self] in
      let finish: @Sendable () -> Void = { [self] in
        queue.run { [self] in
          take([])
          completion()
        }
      }
      if let watcher { watcher.barrier(finish) } else { finish() }
    }
  }

  /// Uses the history on the container's thread.
  func withStore(_ body: @escaping @Sendable (HistoryStore) -> Void) {
    queue.run { [self] in body(recorder.store) }
  }

  /// Calls back once it writes nothing any more.
  func stop(then completion: @escaping @Sendable () -> Void) {
    queue.run { [self] in
      isStopped = true
      alerts.stop()
      watcher.take()?.stop()
      sync?.stop()
      // Its subscribers are to learn what has become of it.
      didRecord()
      completion()
    }
  }

  private func take(_ changes: [FileChange]) {
    if isStopped { return }
    let before = condition.withLock { $0 }
    var failure: DocwatchError?
    do {
      // A new database, in the place of a damaged or erased one, starts with what is there.
      if try before.isScanning || before.failure != nil || !isScanned() {
        try catchUp()
      } else {
        if changes.isEmpty { try recorder.checkRoot() }
        try record(changes)
        if try !isScanned() { try catchUp() }
      }
      try alerts.review()
    } catch {
      failure = DocwatchError(cannot: "record", record.root, error)
    }
    condition.withLock { $0 = Condition(isScanning: false, failure: failure) }
    if let failure, failure != before.failure { Log.warn(failure) }
    if failure == nil, before.isScanning || before.failure != nil {
      Log.write("Watching \(record.root)")
    }
    // A folder's return brings events. Room on the disk, or a lock's release, does not.
    let awaitsEvent = [.notFound, .permissionDenied, .newerFormat].contains(failure?.code)
    retry(if: failure == nil ? recorder.hasUnfinished : !awaitsEvent)
    didRecord()
  }

  private func isScanned() throws -> Bool {
    try recorder.store.read { try $0.fact(.scannedAt) != nil }
  }

  private func record(_ changes: [FileChange]) throws {
    let paths =
      recorder.unfinishedPaths + changes.flatMap { [$0.source, $0.bytePath] }.compactMap { $0 }
    try recorder.record(changes)
    if !paths.isEmpty { sync?.note(paths) }
    let bytes = changes.reduce(0) { $0 + min($1.size ?? 0, Self.muchWork.bytes) }
    if paths.count >= Self.muchWork.files || bytes >= Self.muchWork.bytes { releaseMemory() }
  }

  private func catchUp() throws {
    try alerts.start()
    let watcher = try watcher ?? startWatching()
    try recorder.catchUp(with: watcher.files().map(\.bytePath))
    sync?.noteEverything()
    releaseMemory()
  }

  private func startWatching() throws -> DirectoryWatcher {
    let watcher = try DirectoryWatcher(
      record.root, mustExist: false, ignoring: record.ignoreRules, options: WatchOptions())
    self.watcher = watcher
    // While the handler waits, further changes fold into each other.
    watcher.observe { [self] batch in
      for warning in batch.warnings
      where warning.path != record.root.text || warning.code == .watchLimit {
        Log.warn(warning)
      }
      blocking { done in
        queue.run { [self] in
          take(batch.changes)
          done(())
        }
      }
    }
    return watcher
  }

  private func releaseMemory() {
    recorder.store.releaseMemory()
    malloc_trim(0)
  }

  private func retry(if isNeeded: Bool) {
    guard isNeeded else {
      retryDelay = nil
      return
    }
    if isRetryDue { return }
    let longest: Duration = recorder.hasUnfinished ? .seconds(1) : .seconds(60)
    let delay = retryDelay.map { min($0 * 2, longest) } ?? .milliseconds(20)
    (retryDelay, isRetryDue) = (delay, true)
    queue.run(after: delay) { [self] in
      isRetryDue = false
      take([])
    }
  }
}
