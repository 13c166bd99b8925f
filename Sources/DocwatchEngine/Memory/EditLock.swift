import DocwatchFiles

/// The lock that only those who change a value take, so that reading never waits for them.
///
/// Its holder may take it again. Any thread may release it, so that an `inout` access which ends on
/// another thread does not leave it locked.
package struct EditLock: Sendable {
  private struct State {
    var holder: UInt?
    var depth: Int = 0
  }

  private let state: Guarded<State> = Guarded(State())

  package init() {}

  package func lock() {
    let thread = Threads.current
    state.wait { state -> Void? in
      guard state.depth == 0 || state.holder == thread else { return nil }
      state = State(holder: thread, depth: state.depth + 1)
      return ()
    }
  }

  package func unlock() {
    state.signal { $0.depth -= 1 }
  }
}
