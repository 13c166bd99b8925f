import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials
import Synchronization

/// One open document: it decides when its reconciler makes a pass, and answers those who wait.
///
/// | State  | Has                                   | Left when                             |
/// |--------|---------------------------------------|---------------------------------------|
/// | Idle   | A `RestingFile`                       | An event, a save or a barrier comes   |
/// | Busy   | `PendingWork`, and a `Reconciler`     | It is saved, and waits for nothing    |
/// | Closed | Neither                               | Never                                 |
///
/// The lock of `state` makes it `Sendable`.
package final class DocumentCore<Value: Equatable & Sendable>: OpenDocument, @unchecked Sendable {
  typealias Work = PendingWork<Value>
  typealias Waiter = Work.Waiter

  struct State {
    var path: BytePath
    var tracker: RenameTracker?
    var stopWatching: (@Sendable () -> Void)?
    /// Blank while there is a reconciler.
    var resting: RestingFile = RestingFile()
    var work: Work? = Work(.loading(Guarded(false)))
    var isClosed: Bool = false
  }

  package let memory: Memory<Value>
  package let host: DocumentHost
  let state: Guarded<State>
  private let held: Atomic<Bool> = Atomic(false)

  /// Does no I/O; `load()` must follow.
  package init(path: BytePath, initial: Value, codec: Codec<Value>, host: DocumentHost) {
    state = Guarded(State(path: path))
    self.host = host
    memory = Memory(initial, codec: codec)
  }

  deinit {
    state.withLock { $0.stopWatching }?()
  }

  /// Set for a document that follows its file through renames.
  package var tracker: RenameTracker? {
    get { state.withLock { $0.tracker } }
    set { state.withLock { $0.tracker = newValue } }
  }

  package var isHeld: Bool {
    get { held.load(ordering: .sequentiallyConsistent) }
    set { held.store(newValue, ordering: .sequentiallyConsistent) }
  }

  package var codec: Codec<Value> { memory.codec }
  package var path: BytePath { state.withLock { $0.path } }
  package var isDirty: Bool { memory.hasUnsavedEdits }
  package var condition: (status: DocumentStatus, error: DocwatchError?) { memory.statusAndError }
  package var typeName: String { "\(Value.self) (\(codec.formatName))" }
  /// Whether it keeps nothing but a `RestingFile`.
  package var isIdle: Bool { state.withLock { $0.work == nil } }
  package var isClosed: Bool { state.withLock { $0.isClosed } }

  package var closedError: DocwatchError {
    DocwatchError(.closed, cannot: "save", path, "it, or its container, is closed")
  }

  /// Makes the first pass on this thread, so that the default never flashes. Later callers wait
  /// for the first. `base` is the content that the initial value came from, if any.
  package func load(from base: Data? = nil) {
    guard case .loading(let gate) = state.withLock({ $0.work?.phase }) else { return }
    let first: (Reconciler<Value>, PassOutcome)? = gate.withLock { isLoaded in
      if isLoaded { return nil }
      isLoaded = true
      var request = startWatching()
      request.holdsEditsBack = host.options.saving == .onRequest
      let reconciler = makeReconciler(from: RestingFile(base: base))
      if !codec.isReadOnly { reconciler.takeOver(leftovers: request.leftovers) }
      var outcome = reconciler.pass(request)
      while !memory.isLoaded, outcome.failure == nil, let retry = outcome.retryAt {
        host.scheduler.nap(until: retry)
        outcome = reconciler.pass(request)
      }
      memory.publish()
      return (reconciler, outcome)
    }
    if let (reconciler, outcome) = first { endPass(of: reconciler, .current, for: [], outcome) }
  }

  package func saveSoon() {
    plan { work in
      work.request.goal = max(work.request.goal, .saved)
      work.request.isUrgent = true
      work.isPassDue = true
    }
  }

  package func note(_ hint: FileHint) {
    plan { work in
      work.add(hint)
      // While a writer is at work there is nothing to read, and its close brings another hint.
      if hint.writer != .working { work.isPassDue = true }
      work.requirePass(by: host.scheduler.now + host.options.watching.settleTime)
    }
  }

  package func noteConflictCopy(_ copy: BytePath) {
    plan { work in
      work.request.conflicts.insert(copy)
      work.isPassDue = true
    }
  }

  package func noteTemporaryFile(_ name: BytePath, exists: Bool) {
    plan { work in
      if exists { work.request.leftovers.insert(name) } else { work.request.leftovers.remove(name) }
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
    let (stop, work) = state.withLock { state in
      state.isClosed = true
      state.resting = RestingFile()
      return (state.stopWatching.take(), state.work.take())
    }
    if case .waiting(let alarm?) = work?.phase { host.scheduler.cancel(alarm) }
    stop?()
    memory.mergeQueuedEdits(at: path)
    memory.close(closedError)
    host.unfinished.remove(self) { true }
    for waiter in work?.waiters ?? [] { enqueue(waiter) }
    for release in work?.heldBarriers ?? [] { release() }
    for pauser in work?.pausers ?? [] { pauser() }
  }

  func enqueue(_ waiter: Waiter) {
    let isOpen = plan { work in
      work.waiters.append(waiter)
      work.isPassDue = true
    }
    if isOpen { return }
    let hasWork = waiter.goal >= .saved && (isDirty || waiter.transaction != nil)
    let (completion, failure) = (waiter.completion, hasWork ? closedError : nil)
    host.scheduler.inBackground { completion(failure) }
  }

  /// Returns what the next pass has to know of the files beside the document.
  private func startWatching() -> PassRequest<Value> {
    let watch = host.backend.watch(path, for: self, withSidecars: !codec.isReadOnly)
    state.withLock { state in
      let needless = state.isClosed ? watch.stop : state.stopWatching
      if !state.isClosed { state.stopWatching = watch.stop }
      return needless
    }?()
    var request = PassRequest<Value>()
    request.leftovers = watch.leftovers
    request.conflicts = watch.conflicts
    // One that is still in use may be left behind later.
    if !watch.leftovers.isEmpty { plan { $0.request.leftovers.formUnion(watch.leftovers) } }
    return request
  }

  private func watchNewPath(for request: inout PassRequest<Value>) {
    state.withLock { $0.work?.request.leftovers = [] }
    let sidecars = startWatching()
    request.conflicts = sidecars.conflicts
    request.leftovers = sidecars.leftovers
  }

  private func makeReconciler(from resting: RestingFile) -> Reconciler<Value> {
    var context = PassContext(
      limits: host.options.watching.limits, clock: host.scheduler, warn: host.warn)
    context.locate = { [weak self] in self?.tracker?.locate($0) }
    if let history = host.backend.history {
      context.sink = { history.sink }
      context.isSynced = { history.isSynced }
    }
    context.remember = host.remember
    let path = path
    context.syntax = { [weak self, backend = host.backend] in backend.syntax(of: self?.path ?? path)
    }
    return Reconciler(
      path: path, memory: memory, storage: storage(for: path), from: resting,
      context: context)
  }

  private func storage(for path: BytePath) -> any Storage {
    host.backend.storage(for: path, permissions: codec.permissions)
  }

  /// Changes the pending work, and starts the pass or sets the alarm that it then calls for. Returns
  /// false if the document is closed.
  @discardableResult
  func plan(_ change: (Work) -> Void) -> Bool {
    let (isOpen, starts) = state.withLock { state in
      if state.isClosed { return (false, false) }
      let work = state.work ?? Work(.waiting(nil))
      change(work)
      let starts = advance(work)
      state.work = work.isEmpty ? nil : work
      return (true, starts)
    }
    if starts { host.scheduler.inBackground { self.makePass() } }
    return isOpen
  }

  /// Returns whether a pass is to start now.
  private func advance(_ work: Work) -> Bool {
    guard case .waiting(let alarm) = work.phase, work.pauseCount == 0 else { return false }
    guard work.isPassDue || work.passBy != alarm?.deadline else { return false }
    alarm.map(host.scheduler.cancel)
    work.phase =
      work.isPassDue
      ? .running
      : .waiting(
        work.passBy.map { deadline in
          host.scheduler.schedule(at: deadline) { [weak self] in self?.plan { $0.isPassDue = true }
          }
        })
    return work.isPassDue
  }

  private func makePass() {
    let taken = state.withLock { state in
      state.work.map { work in
        defer { work.relocations = [] }
        return (
          pass: work.takePass(saving: host.options.saving), relocations: work.relocations,
          reconciler: work.reconciler, resting: state.resting
        )
      }
    }
    guard let taken else { return }
    let reconciler = taken.reconciler ?? makeReconciler(from: taken.resting)
    var request = taken.pass.request
    for relocation in taken.relocations {
      reconciler.relocate(to: path, storage: storage(for: path), as: relocation)
      watchNewPath(for: &request)
    }
    var outcome = reconciler.pass(request)
    while let destination = outcome.movedTo {
      state.withLock { $0.path = destination }
      reconciler.move(to: destination, storage: storage(for: destination))
      tracker?.didMove(self, destination)
      watchNewPath(for: &request)
      outcome = reconciler.pass(request)
    }
    if request.skipsNewerEdits, isDirty { host.writer.noteEdit(of: self) }
    endPass(of: reconciler, request.goal, for: taken.pass.waiters, outcome)
  }

  private func endPass(
    of reconciler: Reconciler<Value>, _ goal: Goal, for waiters: [Waiter], _ outcome: PassOutcome
  ) {
    let isAnswered: (Waiter) -> Bool = { outcome.reaches($0.goal) || outcome.failure != nil }
    // With nothing to save, an unreadable file is no failure of a save.
    let failure = outcome.isSaved && memory.readFailure == outcome.failure ? nil : outcome.failure
    if outcome.isFollowing || isDirty { host.unfinished.add(self) }
    host.unfinished.remove(self) { isClosed || !(outcome.isFollowing || isDirty) }

    var waiting = waiters.filter { !isAnswered($0) }
    for index in waiting.indices where outcome.isSaved { waiting[index].hasSaved = true }
    var barriers: [() -> Void] = waiters.filter { $0.goal == .current && isAnswered($0) }
      .map { waiter in { waiter.completion(nil) } }
    let resting = outcome.retryAt == nil ? reconciler.resting : nil
    state.withLock { $0.resting = $0.isClosed ? RestingFile() : resting ?? RestingFile() }
    var pausers: [@Sendable () -> Void] = []
    let isOpen = plan { work in
      work.phase = .waiting(nil)
      swap(&pausers, &work.pausers)
      work.reconciler = resting == nil ? reconciler : nil
      work.waiters = waiting + work.waiters
      work.publishers += 1
      work.heldBarriers += barriers
      // A save that did not happen stays wanted.
      if goal >= .saved, !outcome.reaches(.saved) { work.request.goal = .saved }
      work.requirePass(by: outcome.retryAt)
    }
    if !isOpen { for waiter in waiting { enqueue(waiter) } }
    for pauser in pausers { pauser() }

    // The next pass may already be running, so an observer can wait for a save, or exit.
    memory.publish()
    for waiter in waiters where waiter.goal != .current && isAnswered(waiter) {
      waiter.completion(outcome.reaches(waiter.goal) ? nil : failure)
    }
    if isOpen { barriers = [] }
    plan { work in
      work.publishers -= 1
      if work.publishers == 0 { swap(&barriers, &work.heldBarriers) }
    }
    for release in barriers { release() }
  }
}
