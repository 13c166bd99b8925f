import DocwatchSystem

/// A thread that runs jobs in order, and sleeps without a timeout between them. It ends when the
/// queue is released.
package final class SerialQueue: Sendable {
  private struct State {
    var jobs: [@Sendable () -> Void] = []
    var isOpen: Bool = true
    var thread: UInt?
  }

  private let state: Guarded<State> = Guarded(State())
  private let loop: EventLoop

  package init() throws(SystemError) {
    loop = try EventLoop.shared()
    try Threads.start { [state] in
      state.withLock { $0.thread = Threads.current }
      func next() -> [@Sendable () -> Void] {
        state.wait { state in
          defer { state.jobs = [] }
          return state.jobs.isEmpty && state.isOpen ? nil : state.jobs
        }
      }
      while case let jobs = next(), !jobs.isEmpty { for job in jobs { job() } }
    }
  }

  deinit {
    state.signal { $0.isOpen = false }
  }

  /// For state that is confined to this queue. It is checked in debug builds.
  package func assertIsCurrent() {
    assert(state.withLock { $0.thread } == Threads.current, "This belongs on its queue.")
  }

  package func run(_ job: @escaping @Sendable () -> Void) {
    state.signal { $0.jobs.append(job) }
  }

  package func run(after delay: Duration, _ job: @escaping @Sendable () -> Void) {
    _ = loop.schedule(at: loop.now + delay) { self.run(job) }
  }
}
