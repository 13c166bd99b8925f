import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials
import Synchronization

/// One open document: it decides when its reconciler makes a pass, and answers those who wait.
///
/// `pending` makes it `Sendable`: the reconciler is touched only by the thread that set `isRunning`.
package final class DocumentCore<Value: Equatable & Sendable>: OpenDocument, @unchecked Sendable {
  typealias Waiter = PendingWork<Value>.Waiter

  package let memory: Memory<Value>
  package let codec: Codec<Value>
  package let host: DocumentHost
  private let location: Guarded<(path: BytePath, tracker: RenameTracker?)>
  private var reconciler: Reconciler<Value>?
  private let pending: Guarded<PendingWork<Value>> = Guarded(PendingWork())
  private let isLoaded: Guarded<Bool> = Guarded(false)
  private let held: Atomic<Bool> = Atomic(false)

  /// Does no I/O; `load()` must follow.
  package init(path: BytePath, initial: Value, codec: Codec<Value>, host: DocumentHost) {
    location = Guarded((path, nil))
    self.codec = codec
    self.host = host
    memory = Memory(initial, codec: codec)
  }

  deinit {
    pending.withLock { $0.stopWatching }?()
  }

  /// Set for a document that follows its file through renames.
  package var tracker: RenameTracker? {
    get { location.withLock { $0.tracker } }
    set { location.withLock { $0.tracker = newValue } }
  }

  package var isHeld: Bool {
    get { held.load(ordering: .sequentiallyConsistent) }
    set { held.store(newValue, ordering: .sequentiallyConsistent) }
  }

  package var path: BytePath { location.withLock { $0.path } }
  package var isDirty: Bool { memory.isDirty }
  package var condition: (status: DocumentStatus, error: DocwatchError?) {
    (memory.status, memory.error)
  }
  package var typeName: String { "\(Value.self) (\(codec.formatName))" }

  /// Makes the first pass on this thread, so that the default never flashes. Later callers wait
  /// for the first. `base` is the content that the initial value came from, if any.
  package func load(from base: Data? = nil) {
    let outcome: PassOutcome? = isLoaded.withLock { isLoaded in
      if isLoaded { return nil }
      isLoaded = true
      let request = startWatching()
      let reconciler = Reconciler(
        path: path, codec: codec, memory: memory, storage: host.backend.storage(for: path),
        options: host.options.watching, clock: { [host] in host.scheduler.now }, warn: host.warn)
      reconciler.base = base
      reconciler.locate = { [location] file in location.withLock { $0.tracker }?.locate(file) }
      if let history = host.backend.history { reconciler.sink = { history.sink } }
      self.reconciler = reconciler
      var outcome = reconciler.pass(request)
      while !memory.isLoaded, outcome.failure == nil, let retry = outcome.retryAt {
        // No event wakes this thread, so it looks more often than a background pass would.
        host.scheduler.sleep(for: min(retry - host.scheduler.now, .milliseconds(20)))
        outcome = reconciler.pass(PassRequest())
      }
      memory.publish()
      return outcome
    }
    if let outcome { endPass(.current, for: [], outcome) }
  }

  /// Returns what the next pass has to know of the files beside the document.
  private func startWatching() -> PassRequest<Value> {
    let watch = host.backend.watch(path, for: self, withSidecars: !codec.isReadOnly)
    pending.withLock { pending in
      let needless = pending.isClosed ? watch.stop : pending.stopWatching
      if !pending.isClosed { pending.stopWatching = watch.stop }
      return needless
    }?()
    var request = PassRequest<Value>()
    (request.leftovers, request.conflicts) = (watch.leftovers, watch.conflicts)
    return request
  }

  package func saveSoon() {
    plan { pending in
      pending.request.goal = max(pending.request.goal, .saved)
      pending.request.isUrgent = true
      pending.isPassDue = true
    }
  }

  package func note(_ hint: FileHint) {
    plan { pending in
      pending.add(hint)
      // While a writer is at work there is nothing to read, and its close brings another hint.
      if hint.writer != .working { pending.isPassDue = true }
      pending.requirePass(by: host.scheduler.now + host.options.watching.settleTime)
    }
  }

  package func noteConflictCopy(_ copy: BytePath) {
    plan { pending in
      pending.request.conflicts.insert(copy)
      pending.isPassDue = true
    }
  }

  package func noteOverwritten(_ versions: [DocumentVersion]) {
    memory.noteOverwritten(versions)
    memory.publish()
  }

  package func reach(_ goal: Goal, then completion: @escaping @Sendable (DocwatchError?) -> Void) {
    enqueue(Waiter(goal: goal, completion: completion))
  }

  package func close() {
    let (stop, waiters) = pending.withLock { pending in
      pending.isClosed = true
      pending.alarm.take().map(host.scheduler.cancel)
      if !pending.isRunning { reconciler = nil }
      defer { pending.waiters = [] }
      return (pending.stopWatching.take(), pending.waiters)
    }
    stop?()
    memory.close(closedError)
    host.unfinished.remove(self) { true }
    for waiter in waiters { enqueue(waiter) }
  }

  private var isClosed: Bool { pending.withLock { $0.isClosed } }

  var closedError: DocwatchError {
    DocwatchError(.closed, cannot: "save", path, "its container is closed")
  }

  func enqueue(_ waiter: Waiter) {
    let isOpen = plan { pending in
      pending.waiters.append(waiter)
      pending.isPassDue = true
    }
    if isOpen { return }
    let hasWork = waiter.goal >= .saved && (isDirty || waiter.transaction != nil)
    let (completion, failure) = (waiter.completion, hasWork ? closedError : nil)
    host.scheduler.inBackground { completion(failure) }
  }

  /// Changes the agenda, and starts the pass or sets the alarm that it then calls for. Returns false
  /// if the document is closed.
  @discardableResult
  private func plan(_ change: (inout PendingWork<Value>) -> Void) -> Bool {
    let (isOpen, starts) = pending.withLock { pending in
      if pending.isClosed { return (false, false) }
      change(&pending)
      if pending.isRunning { return (true, false) }
      pending.isRunning = pending.isPassDue
      let deadline = pending.isPassDue ? nil : pending.passBy
      if deadline != pending.alarm?.deadline {
        pending.alarm.map(host.scheduler.cancel)
        pending.alarm = deadline.map { deadline in
          host.scheduler.schedule(at: deadline) { [weak self] in self?.plan { $0.isPassDue = true }
          }
        }
      }
      return (true, pending.isPassDue)
    }
    if starts { host.scheduler.inBackground { self.makePass() } }
    return isOpen
  }

  private func makePass() {
    guard let reconciler else { return }
    var (request, waiters) = pending.withLock { $0.takePass() }
    var outcome = reconciler.pass(request)
    while let destination = outcome.movedTo {
      location.withLock { $0.path = destination }
      reconciler.move(to: destination, storage: host.backend.storage(for: destination))
      tracker?.didMove(self, destination)
      request.conflicts = startWatching().conflicts
      outcome = reconciler.pass(request)
    }
    if request.holdsEdits, isDirty { host.writer.noteEdit(of: self) }
    endPass(request.goal, for: waiters, outcome)
  }

  private func endPass(_ goal: Goal, for waiters: [Waiter], _ outcome: PassOutcome) {
    let isAnswered: (Waiter) -> Bool = { outcome.reaches($0.goal) || outcome.failure != nil }
    // With nothing to save, an unreadable file is no failure of a save.
    let failure = outcome.isSaved && memory.readFailure == outcome.failure ? nil : outcome.failure
    if outcome.isFollowing || isDirty { host.unfinished.add(self) }
    host.unfinished.remove(self) { isClosed || !(outcome.isFollowing || isDirty) }

    pending.withLock { pending in
      pending.publishers += 1
      for waiter in waiters where waiter.goal == .current && isAnswered(waiter) {
        pending.heldBarriers.append { waiter.completion(nil) }
      }
    }
    var waiting = waiters.filter { !isAnswered($0) }
    for index in waiting.indices where outcome.isSaved { waiting[index].hasSaved = true }
    let isOpen = plan { pending in
      pending.isRunning = false
      pending.waiters = waiting + pending.waiters
      // A save that did not happen stays wanted.
      if goal >= .saved, !outcome.isSaved { pending.request.goal = .saved }
      pending.requirePass(by: outcome.retryAt)
    }
    if !isOpen {
      reconciler = nil
      for waiter in waiting { enqueue(waiter) }
    }

    // The next pass may already be running, so an observer can wait for a save, or exit.
    memory.publish()
    for waiter in waiters where waiter.goal != .current && isAnswered(waiter) {
      waiter.completion(outcome.reaches(waiter.goal) ? nil : failure)
    }
    let barriers = pending.withLock { pending in
      pending.publishers -= 1
      defer { if pending.publishers == 0 { pending.heldBarriers = [] } }
      return pending.publishers == 0 ? pending.heldBarriers : []
    }
    for release in barriers { release() }
  }
}

/// How a document finds its file again after a rename.
package struct RenameTracker: Sendable {
  /// Where the file with this identity is now, if the document should go there.
  let locate: @Sendable (Fingerprint) -> BytePath?
  let didMove: @Sendable (any OpenDocument, BytePath) -> Void

  package init(
    locate: @escaping @Sendable (Fingerprint) -> BytePath?,
    didMove: @escaping @Sendable (any OpenDocument, BytePath) -> Void
  ) {
    self.locate = locate
    self.didMove = didMove
  }
}
