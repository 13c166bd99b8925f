import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// A handle whose value holds still: it changes from outside only on `executor`, between two of its
  /// turns. So an index that code has found there stays right until that code returns or awaits.
  ///
  /// Each write is an edit of the value that the handle showed. If the document has moved on, the two are
  /// merged in the background, so an assignment never waits for a merge. Where they overlap, the document's
  /// ``ConflictPolicy`` decides. Edits through the document's other handles count as coming from outside.
  ///
  /// All who ask with one executor get the same handle. Its status is the document's, and is never behind.
  public func isolated(to executor: HostExecutor) -> DocumentHandle<Value> {
    guard case .success(let core) = core else { return self }
    let source = isolation?.source ?? self
    return executor.queue.isolated.object(for: source) {
      DocumentHandle(core, isolation: Isolation(of: source, core: core, on: executor.queue))
    }
  }

  /// Ends each call that waits for the disk, so that an actor then sees what that call has found or done.
  func showLatest() async {
    guard let isolation else { return }
    isolation.scheduleUpdate()
    await isolation.queue.finishTurn()
  }
}

/// Brings an isolated handle's copy of the value up to date on its executor.
final class Isolation<Value: Equatable & Sendable>: Sendable {
  /// Held so that the document counts as open.
  let source: DocumentHandle<Value>
  let memory: IsolatedMemory<Value>
  let queue: ExecutorQueue
  private let stop: Guarded<(@Sendable () -> Void)?> = Guarded(nil)

  init(of source: DocumentHandle<Value>, core: DocumentCore<Value>, on queue: ExecutorQueue) {
    self.source = source
    self.queue = queue
    memory = IsolatedMemory(core)
    let stop = core.memory.observe(followsStatus: true) { [weak self] _ in self?.scheduleUpdate() }
    self.stop.withLock { $0 = stop }
  }

  deinit {
    stop.withLock { $0 }?()
    memory.endTurn()
  }

  /// After an edit, with no lock held.
  func publish() {
    memory.shared.publish()
    scheduleUpdate()
  }

  func scheduleUpdate() {
    if memory.isBehind { queue.addUpdate(of: self) { [weak self] in self?.memory.update() } }
  }
}
