import DocwatchFiles
import DocwatchWatcher
import FoundationEssentials

/// One open document: it decides when its reconciler makes a pass, and answers those who wait.
///
/// `agenda` makes it `Sendable`: the reconciler is touched only by the thread that set `isRunning`.
package final class DocumentCore<Value: Equatable & Sendable>: OpenDocument, @unchecked Sendable {
  private struct Waiter {
    var goal: Goal
    var transaction: Transaction<Value>?
    var completion: @Sendable (DocwatchError?) -> Void
  }

  private struct Agenda {
    /// The first load is the first pass.
    var isRunning: Bool = true
    var isPassDue: Bool = false
    var request: PassRequest<Value> = PassRequest()
    var waiters: [Waiter] = []
    var alarm: Alarm?
    var isClosed: Bool = false
    var stopWatching: (@Sendable () -> Void)?
  }

  package let memory: Memory<Value>
  package let codec: Codec<Value>
  package let path: BytePath
  package let host: DocumentHost
  private var reconciler: Reconciler<Value>?
  private let agenda: Guarded<Agenda> = Guarded(Agenda())
  private let isLoaded: Guarded<Bool> = Guarded(false)

  /// Does no I/O; `load()` must follow.
  package init(path: BytePath, initial: Value, codec: Codec<Value>, host: DocumentHost) {
    self.path = path
    self.codec = codec
    self.host = host
    memory = Memory(initial, codec: codec)
  }

  deinit {
    agenda.withLock { $0.stopWatching }?()
  }

  /// Makes the first pass on this thread, so that the default never flashes. Later callers wait
  /// for the first. `base` is the content that the initial value came from, if any.
  package func load(from base: Data? = nil) {
    isLoaded.withLock { isLoaded in
      if isLoaded { return }
      isLoaded = true
      let watch = host.backend.watch(path, for: self, withSidecars: !codec.isReadOnly)
      let reconciler = Reconciler(
        path: path, codec: codec, memory: memory, storage: host.backend.storage(for: path),
        options: host.options.watching, clock: { [host] in host.scheduler.now }, warn: host.warn)
      reconciler.base = base
      self.reconciler = reconciler
      var request = PassRequest<Value>()
      (request.leftovers, request.conflicts) = (watch.leftovers, watch.conflicts)
      var outcome = reconciler.pass(request)
      while !memory.isLoaded, outcome.failure == nil, let retry = outcome.retryAt {
        // No event wakes this thread, so it looks more often than a background pass would.
        host.scheduler.sleep(for: min(retry - host.scheduler.now, .milliseconds(20)))
        outcome = reconciler.pass(PassRequest())
      }
      agenda.withLock { $0.stopWatching = watch.stop }
      _ = finishPass(request, waiters: [], outcome)
    }
  }

  package var isDirty: Bool { memory.isDirty }

  package var typeName: String { "\(Value.self) (\(codec.formatName))" }

  /// Records the app's edit and has it saved. Within `editing`.
  package func set(_ value: Value) {
    if codec.isReadOnly { return memory.noteSaveFailure(readOnlyFailure) }
    guard let wasDirty = memory.set(value) else { return }
    if !wasDirty {
      if agenda.withLock({ $0.isClosed }) { return }
      host.unfinished.add(self)
    }
    host.writer.noteEdit(of: self)
  }

  package func saveSoon() {
    plan { agenda in
      agenda.request.goal = max(agenda.request.goal, .saved)
      agenda.request.isUrgent = true
    }
  }

  package func note(_ hint: FileHint) {
    // While a writer is at work there is nothing to read, and its close brings another hint.
    let delay = hint.writer == .working ? host.options.watching.settleTime : nil
    plan(after: delay) { agenda in
      // The first tells since when; of the rest, the latest of each kind is enough.
      let later = agenda.request.hints.dropFirst().filter { $0.writer != hint.writer }
      agenda.request.hints = agenda.request.hints.prefix(1) + later + [hint]
    }
  }

  package func noteConflictCopy(_ copy: BytePath) {
    plan { $0.request.conflicts.insert(copy) }
  }

  package func reach(_ goal: Goal, then completion: @escaping @Sendable (DocwatchError?) -> Void) {
    wait(Waiter(goal: goal, completion: completion))
  }

  package func transact<Answer: Sendable>(
    _ change: @escaping @Sendable (inout Value, any Storage) throws -> Answer,
    then completion: @escaping @Sendable (Result<Answer, any Error>) -> Void
  ) {
    if codec.isReadOnly { return completion(.failure(readOnlyFailure)) }
    let answer = Guarded<Result<Answer, any Error>>(.failure(closure))
    let transaction = Transaction<Value> { value, storage in
      var value = value
      let result = Result { try change(&value, storage) }
      answer.withLock { $0 = result }
      guard case .success = result else { return nil }
      return value
    }
    wait(
      Waiter(goal: .saved, transaction: transaction) { failure in
        completion(failure.map { .failure($0) } ?? answer.withLock { $0 })
      })
  }

  package func close() {
    let (stop, alarm) = agenda.withLock { agenda in
      agenda.isClosed = true
      if !agenda.isRunning { reconciler = nil }
      return (agenda.stopWatching.take(), agenda.alarm.take())
    }
    stop?()
    alarm.map(host.scheduler.cancel)
    memory.close(closure)
    host.unfinished.remove(self) { true }
  }

  private var closure: DocwatchError {
    DocwatchError(.closed, cannot: "save", path, "its container is closed")
  }

  private var readOnlyFailure: DocwatchError {
    DocwatchError(.readOnly, cannot: "change", path, "it was opened for reading only")
  }

  private func wait(_ waiter: Waiter) {
    guard !plan({ $0.waiters.append(waiter) }) else { return }
    answerAfterClosing(waiter)
  }

  private func answerAfterClosing(_ waiter: Waiter) {
    let hasWork = waiter.goal >= .saved && (isDirty || waiter.transaction != nil)
    let (completion, failure) = (waiter.completion, hasWork ? closure : nil)
    host.scheduler.inBackground { completion(failure) }
  }

  /// Changes the agenda and sees to it that a pass follows. Returns false if the document is closed.
  @discardableResult
  private func plan(after delay: Duration? = nil, _ change: (inout Agenda) -> Void) -> Bool {
    agenda.withLock { agenda in
      if agenda.isClosed { return false }
      change(&agenda)
      if let delay, !agenda.isRunning {
        setAlarm(
          &agenda,
          at: min(host.scheduler.now + delay, agenda.alarm?.deadline ?? .seconds(Int64.max)))
      } else {
        agenda.isPassDue = true
        startPass(&agenda)
      }
      return true
    }
  }

  private func startPass(_ agenda: inout Agenda) {
    guard agenda.isPassDue, !agenda.isRunning else { return }
    agenda.isRunning = true
    host.scheduler.inBackground { self.makePass() }
  }

  private func setAlarm(_ agenda: inout Agenda, at deadline: Moment?) {
    guard deadline != agenda.alarm?.deadline else { return }
    agenda.alarm.map(host.scheduler.cancel)
    agenda.alarm = deadline.map { deadline in
      host.scheduler.schedule(at: deadline) { [weak self] in self?.plan { $0.alarm = nil } }
    }
  }

  private func makePass() {
    var (request, waiters) = agenda.withLock { agenda in
      defer { (agenda.request, agenda.waiters, agenda.isPassDue) = (PassRequest(), [], false) }
      return (agenda.request, agenda.waiters)
    }
    request.goal = waiters.map(\.goal).reduce(request.goal, max)
    request.isUrgent = request.isUrgent || waiters.contains { $0.goal >= .saved }
    request.transactions = waiters.compactMap(\.transaction)
    let outcome = reconciler?.pass(request) ?? PassOutcome()
    let answered = finishPass(request, waiters: waiters, outcome)
    // The next pass may already be running, so an observer can wait for a save, or exit.
    memory.publish()
    for (waiter, failure) in answered { waiter.completion(failure) }
  }

  /// Returns the waiters that have their answer.
  private func finishPass(_ request: PassRequest<Value>, waiters: [Waiter], _ outcome: PassOutcome)
    -> [(Waiter, DocwatchError?)]
  {
    var answered: [(Waiter, DocwatchError?)] = []
    var waiting: [Waiter] = []
    for waiter in waiters {
      if outcome.reaches(waiter.goal) {
        answered.append((waiter, nil))
      } else if let failure = outcome.failure {
        answered.append((waiter, outcome.isSaved && memory.readFailure == failure ? nil : failure))
      } else {
        waiting.append(waiter)
      }
    }
    if outcome.isFollowing || isDirty { host.unfinished.add(self) }
    if !outcome.isFollowing { host.unfinished.remove(self) { !isDirty } }
    let orphans: [Waiter] = agenda.withLock { agenda in
      agenda.isRunning = false
      if agenda.isClosed {
        reconciler = nil
        defer { agenda.waiters = [] }
        return waiting + agenda.waiters
      }
      agenda.waiters = waiting + agenda.waiters
      // A save that did not happen stays wanted.
      if request.goal >= .saved, !outcome.isSaved { agenda.request.goal = .saved }
      setAlarm(&agenda, at: outcome.retryAt)
      startPass(&agenda)
      return []
    }
    for waiter in orphans { answerAfterClosing(waiter) }
    return answered
  }
}
