import DocwatchSystem
import FoundationEssentials

/// Takes an app's entries to the history in the background, so that no trouble there can hold up
/// or fail a save.
package final class HistoryJournal: Sendable {
  /// The flagged versions by the absolute path, without links, that their file has now.
  package typealias Flags = [BytePath: [DocumentVersion]]

  private struct Queue {
    /// Nil while history is off.
    var record: ContainerRecord?
    var entries: [HistoryEntry] = []
    var bytes: Int = 0
    var isDraining: Bool = false
    var waiters: [@Sendable () -> Void] = []
    var backoff: Backoff = Backoff(from: .milliseconds(250), upTo: .seconds(30))
    var isRetryDue: Bool = false
    var flags: Flags = [:]
  }

  /// How much may wait for a history that cannot be written. Past that, the oldest is dropped.
  private static let backlogLimit: Int = 256 << 20
  /// An app records a few versions at a time, and has no use for SQLite's usual 2 MB.
  private static let cacheSize: Int = 256 << 10
  /// How long closing and exiting wait for it.
  private static let longestWait: Duration = .seconds(3)
  /// Lets a document's observers run first. A worker woken at once can take their processor.
  private static let headStart: Duration = .milliseconds(1)
  /// How long a new overwrite flag is hidden. If a Docwatch process made that save, its report
  /// arrives in this time and clears the flag.
  package static let flagDelay: Duration = .milliseconds(250)

  private let queue: Guarded<Queue> = Guarded(Queue())
  private let store: Guarded<HistoryStore?> = Guarded(nil)
  private let loop: EventLoop
  private let warn: @Sendable (DocwatchError) -> Void
  /// Reads from the state folder whose history is to be written; nil if none is.
  private let locate: @Sendable () throws -> ContainerRecord?
  /// Gives the test of which paths within a container are to be recorded.
  private let filter: @Sendable (ContainerRecord) -> (BytePath) -> Bool
  private let showFlags: @Sendable (Flags) -> Void

  private static let busy: Guarded<[ObjectIdentifier: HistoryJournal]> = {
    ProcessEnd.onExit {
      for journal in HistoryJournal.busy.withLock({ Array($0.values) }) {
        blocking { done in journal.flush { done(()) } }
      }
    }
    return Guarded([:])
  }()

  /// Runs `work` when the process ends, once every journal has been written out.
  package static func afterLastRecord(_ work: @escaping @Sendable () -> Void) {
    _ = busy
    ProcessEnd.onExit(work)
  }

  package init(
    loop: EventLoop, warn: @escaping @Sendable (DocwatchError) -> Void,
    locate: @escaping @Sendable () throws -> ContainerRecord?,
    filter: @escaping @Sendable (ContainerRecord) -> (BytePath) -> Bool,
    showFlags: @escaping @Sendable (Flags) -> Void
  ) {
    (self.loop, self.warn, self.filter, self.showFlags) = (loop, warn, filter, showFlags)
    self.locate = locate
    refresh()
  }

  /// Whose history is written; nil while it is off.
  package var record: ContainerRecord? { queue.withLock { $0.record } }

  /// Looks again at what the state folder says, which `docwatch add` and `remove` change.
  package func refresh() {
    guard case .success(let found) = Result(catching: locate) else { return }
    queue.withLock { $0.record = found }
  }

  /// Takes an entry whose paths are absolute. Does no I/O.
  package func note(_ entry: HistoryEntry) {
    schedule { queue in
      queue.entries.append(entry)
      queue.bytes += entry.size ?? 0
      return !queue.backoff.hasFailed
    }
  }

  /// Calls back once all so far has been recorded, or has failed to be, or has taken too long.
  package func flush(then completion: @escaping @Sendable () -> Void) {
    let pending = Guarded<(@Sendable () -> Void)?>(completion)
    let finish: @Sendable () -> Void = { pending.withLock { $0.take() }?() }
    let alarm = loop.schedule(at: loop.now + Self.longestWait, finish)
    schedule { [loop] queue in
      queue.waiters.append {
        loop.cancel(alarm)
        finish()
      }
      return true
    }
  }

  /// As `record`, after checking that `docwatch remove` has not ended it. It may block.
  package func currentRecord() -> ContainerRecord? {
    if let record, record.isRegistered, !record.isStored { refresh() }
    return record
  }

  /// Uses the history on this thread, which may block. Nil if history is off.
  private func use<Result>(_ body: (HistoryStore) throws -> Result) rethrows -> Result? {
    guard let record = currentRecord() else { return nil }
    return try store.withLock { store in
      if store?.record.root != record.root {
        store = HistoryStore(record, cacheSize: Self.cacheSize, warn: warn)
      }
      store?.record = record
      return try store.map(body)
    }
  }

  private func schedule(_ change: (inout Queue) -> Bool) {
    let starts = queue.withLock { queue in
      let starts = change(&queue) && !queue.isDraining
      if starts { queue.isDraining = true }
      Self.busy.withLock { $0[ObjectIdentifier(self)] = self }
      return starts
    }
    guard starts else { return }
    _ = loop.schedule(at: loop.now + Self.headStart) { [self] in loop.inBackground(drain) }
  }

  @Sendable private func drain() {
    let (entries, waiters) = queue.withLock { queue in
      defer { (queue.entries, queue.waiters) = ([], []) }
      return (queue.entries, queue.waiters)
    }
    var failure: DocwatchError?
    do {
      try use { try write(entries, to: $0) }
    } catch {
      failure = DocwatchError(cannot: "record", "history", error)
    }
    finishDrain(of: entries, failure: failure)
    for waiter in waiters { waiter() }
  }

  private func write(_ entries: [HistoryEntry], to store: HistoryStore) throws {
    let root = store.record.root
    let isRecorded = filter(store.record)
    let inside = entries.filter { $0.path.relative(to: root).map(isRecorded) == true }
      .map { $0.mappingPaths(store.record.historyPath) }
    // Opening a document that has no file is no reason to start a history.
    guard store.exists || inside.contains(where: { $0.size != nil }) else { return }
    if !inside.isEmpty { try store.write { for entry in inside { try $0.record(entry) } } }
    do {
      try store.tidyIfDue()
      try reviewFlags(in: store, seen: entries.map(\.path), mayShowNew: false)
    } catch {
      warn(DocwatchError(cannot: "tidy the history in", store.folder, error))
    }
  }

  private func reviewFlags(in store: HistoryStore, seen: [BytePath], mayShowNew: Bool) throws {
    var flags: Flags = [:]
    for (version, path) in try store.read({ try $0.overwritten() }) {
      flags[store.record.root.appending(path), default: []].append(version)
    }
    let known = queue.withLock { $0.flags }
    guard mayShowNew || Set(flags.values.joined()).isSubset(of: known.values.joined()) else {
      _ = loop.schedule(at: loop.now + Self.flagDelay) { [self] in
        loop.inBackground { [self] in
          try? use { try reviewFlags(in: $0, seen: seen, mayShowNew: true) }
        }
      }
      return
    }
    queue.withLock { $0.flags = flags }
    if flags != known || seen.contains(where: { flags[$0] != nil }) { showFlags(flags) }
  }

  private func finishDrain(of entries: [HistoryEntry], failure: DocwatchError?) {
    let (goesOn, isNewFailure) = queue.withLock { queue in
      let isNewFailure = failure != nil && !queue.backoff.hasFailed
      if failure == nil {
        queue.backoff.reset()
        queue.bytes -= entries.reduce(0) { $0 + ($1.size ?? 0) }
      } else {
        keep(entries, in: &queue)
      }
      queue.isDraining = !queue.waiters.isEmpty || (failure == nil && !queue.entries.isEmpty)
      if !queue.isDraining, queue.entries.isEmpty {
        Self.busy.withLock { $0[ObjectIdentifier(self)] = nil }
      }
      return (queue.isDraining, isNewFailure)
    }
    if isNewFailure, let failure { warn(failure.adding("Documents are saved all the same.")) }
    if goesOn { loop.inBackground(drain) }
  }

  private func keep(_ entries: [HistoryEntry], in queue: inout Queue) {
    var excess = queue.bytes - Self.backlogLimit
    queue.entries = Array(
      (entries + queue.entries).drop { entry in
        guard excess > 0 else { return false }
        excess -= entry.size ?? 0
        queue.bytes -= entry.size ?? 0
        return true
      })
    if queue.isRetryDue, queue.backoff.hasFailed { return }
    queue.isRetryDue = true
    _ = loop.schedule(at: loop.now + queue.backoff.nextDelay()) { [self] in
      schedule { queue in
        queue.isRetryDue = false
        return true
      }
    }
  }
}
