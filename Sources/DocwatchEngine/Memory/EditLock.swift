import DocwatchSystem

/// The lock that only those who change a value take, so that reading never waits for them.
///
/// Its holder may take it again. Any thread may release it, so that an `inout` access which ends on
/// another thread does not leave it locked.
package struct EditLock: Sendable {
  private struct State {
    var holder: UInt = 0
    var depth: Int = 0
    var waiters: Int = 0

    mutating func take(for thread: UInt) -> Bool {
      guard depth == 0 || holder == thread else { return false }
      (holder, depth) = (thread, depth + 1)
      return true
    }
  }

  private let state: Guarded<State> = Guarded(State())

  package init() {}

  package func lock() {
    let thread = Threads.current
    let mustWait = state.withLock { state in
      if state.take(for: thread) { return false }
      state.waiters += 1
      return true
    }
    guard mustWait else { return }
    state.wait { state -> Void? in
      guard state.take(for: thread) else { return nil }
      state.waiters -= 1
      return ()
    }
  }

  package func unlock() {
    let isAwaited = state.withLock { state in
      state.depth -= 1
      return state.waiters > 0
    }
    if isAwaited { state.signal { _ in } }
  }
}
