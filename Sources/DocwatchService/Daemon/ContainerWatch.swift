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
  private var leftovers: LeftoverWatch
  private var backoff: Backoff = Backoff(from: .milliseconds(20), upTo: .seconds(60))
  /// When the earliest retry that has been scheduled is due.
  private var retryAt: Instant?
  /// Each waits until these files are no longer briefly delayed.
  private var barriers: [(paths: Set<BytePath>, release: @Sendable () -> Void)] = []

  init(
    _ record: ContainerRecord, makeSync: SyncAgentMaker, didRecord: @escaping @Sendable () -> Void
  )
    throws
  {
    (self.record, self.didRecord) = (record, didRecord)
    queue = try SerialQueue()
    recorder = ContainerRecorder(HistoryStore(record, warn: Log.warn), warn: Log.warn)
    leftovers = LeftoverWatch(recorder.store)
    alerts = Alerts(recorder.store, queue: queue)
    sync = try record.sync.map { try makeSync(record, $0) }
    queue.run { self.take([]) }
  }

  /// Calls back once every change made before the call is in history, or cannot be.
  func barrier(then completion: @escaping @Sendable () -> Void) {
    queue.run { [self] in
      let finish: @Sendable () -> Void = { [self] in
        queue.run { [self] in
          take([], isHurried: true)
          barriers.append((recorder.pathsThatHoldBarriers, completion))
          releaseBarriers()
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
      releaseBarriers()
      // Its subscribers are to learn what has become of it.
      didRecord()
      completion()
    }
  }

  private func take(_ changes: [FileChange], folders: Set<BytePath> = [], isHurried: Bool = false) {
    queue.assertIsCurrent()
    if isStopped { return }
    let before = condition.withLock { $0 }
    var failure: DocwatchError?
    do {
      // A new database, in the place of a damaged or erased one, starts with what is there.
      if try before.isScanning || before.failure != nil || !isScanned() {
        try catchUp()
      } else {
        if changes.isEmpty { try recorder.checkRoot() }
        warn(ofLinks: try recorder.record(folders: folders))
        try record(changes, isHurried: isHurried)
        if try !isScanned() { try catchUp() }
      }
      leftovers.recoverIfDue()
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
    if failure == nil {
      backoff.reset()
      retry(at: [recorder.nextTry, leftovers.nextTry].compactMap { $0 }.min())
    } else if !awaitsEvent, retryAt == nil {
      retry(at: .now + backoff.nextDelay())
    }
    releaseBarriers()
    didRecord()
  }

  private func isScanned() throws -> Bool {
    try recorder.store.read { try $0.fact(.scannedAt) != nil }
  }

  private func record(_ changes: [FileChange], isHurried: Bool) throws {
    let paths = try recorder.record(
      reported: leftovers.removingTemporaryFiles(from: changes), isHurried: isHurried)
    if !paths.isEmpty { sync?.note(paths) }
    let bytes = changes.reduce(0) { $0 + min($1.size ?? 0, Self.muchWork.bytes) }
    if paths.count >= Self.muchWork.files || !paths.isEmpty && bytes >= Self.muchWork.bytes {
      releaseMemory()
    }
  }

  private func catchUp() throws {
    if watcher != nil { sync?.noteMissedSaves() }
    try alerts.start()
    let watcher = try watcher ?? startWatching()
    let files = leftovers.removingTemporaryFiles(from: watcher.files().map(\.bytePath))
    try recorder.catchUp(with: files)
    warn(ofLinks: try recorder.catchUpOnFolders(files: files, links: watcher.otherLinks()))
    sync?.noteEverything()
    releaseMemory()
  }

  private func warn(ofLinks links: [BytePath]) {
    for link in links { Log.warn(DocwatchError(linkedFolder: record.root.appending(link))) }
  }

  private func startWatching() throws -> DirectoryWatcher {
    var options = WatchOptions()
    options.reportsPermissions = true
    options.reportsFolders = true
    let watcher = try DirectoryWatcher(
      record.root, mustExist: false, ignoring: record.ignoreRules.withTemporaryFiles,
      options: options)
    self.watcher = watcher
    // While the handler waits, further changes fold into each other.
    watcher.observeUntilDone { [self] batch, done in
      for warning in batch.warnings
      where warning.path != record.root.text || warning.code == .watchLimit {
        Log.warn(warning)
      }
      queue.run { [self] in
        take(batch.changes, folders: batch.folders)
        done()
      }
    }
    return watcher
  }

  private func releaseMemory() {
    recorder.store.releaseMemory()
    malloc_trim(0)
  }

  private func releaseBarriers() {
    if barriers.isEmpty { return }
    let isRecording = !isStopped && condition.withLock { $0.failure == nil }
    let delayed = isRecording ? recorder.pathsThatHoldBarriers : []
    let all = barriers.map { (paths: $0.paths.intersection(delayed), release: $0.release) }
    barriers = all.filter { !$0.paths.isEmpty }
    for barrier in all where barrier.paths.isEmpty { barrier.release() }
  }

  private func retry(at time: Instant?) {
    guard let time, retryAt.map({ time < $0 }) ?? true else { return }
    retryAt = time
    queue.run(after: time - .now) { [self] in
      guard retryAt == time else { return }
      retryAt = nil
      take([])
    }
  }
}
