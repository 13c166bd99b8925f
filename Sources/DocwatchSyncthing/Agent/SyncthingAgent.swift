import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace

/// Works with Syncthing on one container, on a thread of its own. It wakes only for a change, or
/// to try again what is left to do.
///
/// Its mutable state is confined to `queue` or guarded, which makes it `Sendable`.
package final class SyncthingAgent: SyncAgent, @unchecked Sendable {
  private struct Shared {
    var paths: Set<BytePath> = []
    var isPassDue: Bool = false
    var isStopped: Bool = false
    var warning: String?
  }

  private static let batchSize: Int = 200
  private static let tidyDelay: Duration = .seconds(10)
  private static let whileWaiting: Backoff = Backoff(from: .milliseconds(4), upTo: .seconds(30))
  private static let afterFailure: Backoff = Backoff(from: .milliseconds(500), upTo: .seconds(300))

  private let shared: Guarded<Shared> = Guarded(Shared())
  private let queue: SerialQueue
  private let store: HistoryStore
  private let settings: ContainerRecord.Sync
  private let records: RecordFolder
  private var recordWatcher: DirectoryWatcher?
  private var syncthing: Syncthing?
  /// What a catch-up has yet to go through. Fresh changes come first.
  private var backlog: [BytePath] = []
  private var needsBacklog: Bool = false
  private var backoff: Backoff = Backoff(from: .milliseconds(100), upTo: .seconds(5))
  private var isBackingOff: Bool = false
  /// The paths that have had to wait.
  private var waits: [BytePath: Backoff] = [:]
  private var memory: SyncPass.Memory = SyncPass.Memory()
  /// When each file is next to be looked at.
  private var alarms: [BytePath: Instant] = [:]
  /// The folders to clear of leftovers; nil unless that is scheduled.
  private var untidyFolders: Set<BytePath>?
  /// The paths that have failed.
  private var retries: [BytePath: Backoff] = [:]

  package var warning: String? { shared.withLock { $0.warning } }

  package init(_ record: ContainerRecord, _ settings: ContainerRecord.Sync) throws {
    self.settings = settings
    queue = try SerialQueue()
    store = HistoryStore(record, warn: Log.warn)
    records = RecordFolder(root: record.root, device: settings.device)
    let watcher = try DirectoryWatcher(
      record.root.appending(SyncLayout.folder), mustExist: false,
      ignoring: IgnoreRules(usesIgnoreFile: false),
      options: WatchOptions(settleTime: .milliseconds(5)))
    watcher.observe { [weak self] in self?.noteRecords($0.changes) }
    recordWatcher = watcher
  }

  package func note(_ paths: [BytePath]) {
    let documents = paths.compactMap { path in
      ConflictName.document(ofSyncthingCopy: path.name).map(path.parent.appending)
    }
    shared.withLock { $0.paths.formUnion(paths + documents) }
    wake()
  }

  package func noteEverything() {
    queue.run { [self] in needsBacklog = true }
    wake()
  }

  package func noteMissedSaves() {
    queue.run { [self, now = Timestamp.now] in memory.watchedSince = now }
  }

  package func stop() {
    shared.withLock { $0.isStopped = true }
    blocking { done in
      queue.run { [self] in
        recordWatcher.take()?.stop()
        done(())
      }
    }
  }

  private func noteRecords(_ changes: [FileChange]) {
    let files = changes.map { SyncLayout.folder.appending($0.bytePath) }.filter {
      $0.parent.name.text != settings.device
    }
    // A device that comes or goes changes whose word is waited for.
    if files.contains(where: { $0 == SyncLayout.announcement(of: $0.parent.name.text) }) {
      noteEverything()
    }
    // A record that has gone matters only if this device has one on the same file.
    let own = SyncLayout.announcement(of: settings.device).parent
    let paths = files.compactMap {
      (records.read($0) ?? records.read(own.appending($0.name)))?.path
    }
    if !paths.isEmpty { note(paths) }
    queue.run { [self] in tidyLater([]) }
  }

  private func wake() {
    let isFirst = shared.withLock { shared in
      defer { shared.isPassDue = true }
      return !shared.isPassDue
    }
    if isFirst { queue.run(work) }
  }

  @Sendable private func work() {
    queue.assertIsCurrent()
    let fresh: [BytePath]? = shared.withLock { shared in
      shared.isPassDue = false
      if shared.isStopped || isBackingOff { return nil }
      defer { shared.paths = [] }
      return Array(shared.paths)
    }
    guard let fresh else { return }
    backlog += fresh
    do {
      let syncthing = try syncthing ?? connect()
      self.syncthing = syncthing
      if needsBacklog { try fillBacklog(for: syncthing) }
      // Syncthing syncs only names that are UTF-8.
      let batch = Set(backlog.suffix(Self.batchSize)).filter {
        String(validating: $0.bytes, as: UTF8.self) != nil
      }
      if !batch.isEmpty {
        let pass = SyncPass(syncthing, store: store, memory: memory)
        try pass.run(batch.sorted())
        memory = pass.memory
        memory.reads = memory.reads.filter {
          !batch.contains($0.key) || pass.waiting.contains($0.key)
        }
        comeBack(to: pass.waiting, of: batch)
        for (path, delay) in pass.wakes { setAlarm(for: [path], after: delay) }
        if !pass.written.isEmpty { tidyLater(batch.map(\.parent)) }
        retry(pass.failures, of: batch)
      }
      backlog.removeLast(min(backlog.count, Self.batchSize))
      if backlog.isEmpty { backlog = [] } else { wake() }
      backoff.reset()
      if shared.withLock({ $0.warning.take() }) != nil {
        Log.write("Syncing \(store.record.root) again")
      }
    } catch {
      backOff(after: error)
    }
  }

  private func connect() throws -> Syncthing {
    let syncthing = try Syncthing(home: settings.home, container: store.record.root) { [shared] in
      shared.withLock { $0.isStopped }
    }
    try syncthing.requireUnpaused()
    guard syncthing.device == settings.device else {
      throw Syncthing.Unavailable(
        description: "Syncthing has a new device id; run `docwatch sync enable` again.")
    }
    let devices = try syncthing.devices().map(\.device)
    try store.write { try $0.setNames(of: devices) }
    return syncthing
  }

  private func fillBacklog(for syncthing: Syncthing) throws {
    try syncthing.scan([try records.announce().parent])
    let recorded = records.files.compactMap { records.read($0)?.path }
    backlog = try store.read { try $0.syncedPaths() } + recorded + backlog
    needsBacklog = false
  }

  private func comeBack(to waiting: Set<BytePath>, of batch: Set<BytePath>) {
    for path in batch.subtracting(waiting) { waits[path] = nil }
    let byDelay = Dictionary(grouping: waiting) {
      waits[$0, default: Self.whileWaiting].nextDelay()
    }
    for (delay, paths) in byDelay { setAlarm(for: paths, after: delay) }
  }

  /// A file has one alarm, the earliest. The pass that it starts asks again for any later one.
  private func setAlarm(for paths: [BytePath], after delay: Duration) {
    let time = Instant.now + delay
    let sooner = paths.filter { alarms[$0].map { time < $0 } ?? true }
    if sooner.isEmpty { return }
    for path in sooner { alarms[path] = time }
    queue.run(after: delay) { [self] in
      let due = sooner.filter { alarms[$0] == time }
      for path in due { alarms[path] = nil }
      if !due.isEmpty { note(due) }
    }
  }

  private func tidyLater(_ folders: [BytePath]) {
    let isScheduled = untidyFolders != nil
    untidyFolders = (untidyFolders ?? []).union(folders)
    if isScheduled { return }
    queue.run(after: Self.tidyDelay) { [self] in
      guard let folders = untidyFolders.take(), let syncthing, !shared.withLock({ $0.isStopped })
      else { return }
      try? Leftovers(syncthing: syncthing, root: store.record.root).clear(alsoIn: folders)
    }
  }

  private func retry(_ failures: [BytePath: DocwatchError], of batch: Set<BytePath>) {
    for path in batch where failures[path] == nil { retries[path] = nil }
    // A further failure before the next try is due does not lengthen the delay.
    for (path, failure) in failures where retries[path] == nil || alarms[path] == nil {
      if retries[path] == nil { Log.warn(failure) }
      setAlarm(for: [path], after: retries[path, default: Self.afterFailure].nextDelay())
    }
  }

  private func backOff(after error: any Error) {
    var reason = "\(error)"
    // A fresh look gives the better reason: a paused folder is "no such folder" to most requests.
    if syncthing.take() != nil, error is Syncthing.Unavailable {
      do { _ = try connect() } catch { reason = "\(error)" }
    }
    let isNew = shared.withLock { shared in
      defer { shared.warning = reason }
      return shared.warning == nil && !shared.isStopped
    }
    if isNew {
      Log.write(
        "warning: \(reason) Changes in \(store.record.root) are recorded, and synced once that is mended."
      )
    }
    backlog = Array(Set(backlog))
    isBackingOff = true
    queue.run(after: backoff.nextDelay()) { [self] in
      isBackingOff = false
      work()
    }
  }
}
