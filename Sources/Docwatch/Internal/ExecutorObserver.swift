import DocwatchEngine
import DocwatchSystem

/// Hands a document's changes to a handler on an executor, the newest one each turn. `handler` is touched
/// only there, which makes this `Sendable`.
final class ExecutorObserver<Value: Sendable>: @unchecked Sendable {
  private struct State {
    var waiting: DocumentChange<Value>?
    /// Whether a delivery is to come. The first is made by `start()`.
    var isDue: Bool = true
    var isCancelled: Bool = false
  }

  private let state: Guarded<State> = Guarded(State())
  private let queue: ExecutorQueue
  private let handler: (DocumentChange<Value>) -> Void

  init(on executor: HostExecutor, _ handler: @escaping (DocumentChange<Value>) -> Void) {
    queue = executor.queue
    self.handler = handler
  }

  /// Delivers what has been posted so far, on this thread.
  func start() {
    deliver()
  }

  func post(_ change: DocumentChange<Value>) {
    let isFirst = state.withLock { state in
      state.waiting = change.replacing(state.waiting)
      return !exchange(&state.isDue, with: true)
    }
    if isFirst { queue.addReaction { self.deliver() } }
  }

  func cancel() {
    state.withLock { $0.isCancelled = true }
  }

  private func deliver() {
    let change = state.withLock { state in
      state.isDue = false
      return state.isCancelled ? nil : state.waiting.take()
    }
    if let change { handler(change) }
  }
}
