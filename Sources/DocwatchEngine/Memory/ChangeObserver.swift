import DocwatchSystem

/// Delivers changes to one observer, in order and one call at a time. It holds the newest change
/// only, so a slow observer costs no memory.
final class ChangeObserver<Value: Sendable>: Sendable {
  private struct State {
    var waiting: DocumentChange<Value>?
    var isDelivering: Bool = false
    var isCancelled: Bool = false
    var hasEnded: Bool = false
  }

  private let state: Guarded<State> = Guarded(State())
  private let handler: @Sendable (DocumentChange<Value>?) -> Void
  let followsStatus: Bool

  /// `handler` gets nil at the end.
  init(followsStatus: Bool = false, _ handler: @escaping @Sendable (DocumentChange<Value>?) -> Void)
  {
    self.followsStatus = followsStatus
    self.handler = handler
  }

  func post(_ change: DocumentChange<Value>) {
    state.withLock { $0.waiting = change.replacing($0.waiting) }
  }

  func end() {
    state.withLock { $0.hasEnded = true }
  }

  func cancel() {
    state.withLock { $0.isCancelled = true }
  }

  /// If a call is under way, on this thread or another, that thread delivers the change next.
  func deliver() {
    EventLoop.assertIsNotCurrent()
    var isDelivering = false
    while true {
      let next: DocumentChange<Value>?? = state.withLock { state in
        guard isDelivering || !state.isDelivering else { return .none }
        state.isDelivering = !state.isCancelled && (state.waiting != nil || state.hasEnded)
        guard state.isDelivering else { return .none }
        state.isCancelled = state.waiting == nil
        return .some(state.waiting.take())
      }
      guard let next else { return }
      isDelivering = true
      handler(next)
    }
  }
}
