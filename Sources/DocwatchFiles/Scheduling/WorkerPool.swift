/// Threads for work that may block: file I/O and the app's callbacks. They are started as needed
/// and sleep without a timeout.
final class WorkerPool: Sendable {
  private struct State {
    var incoming: [@Sendable () -> Void] = []
    /// The oldest jobs, reversed.
    var outgoing: [@Sendable () -> Void] = []
    var threads: Int = 1
    var busy: Int = 0
  }

  /// High, so that callbacks that block do not keep documents from being saved.
  private static let maximumThreads: Int = 32
  private let state: Guarded<State> = Guarded(State())

  init() throws(SystemError) {
    try Threads.start { self.work() }
  }

  func run(_ job: @escaping @Sendable () -> Void) {
    state.signal { state in
      state.incoming.append(job)
      let demand = state.busy + state.incoming.count + state.outgoing.count
      guard demand > state.threads, state.threads < Self.maximumThreads else { return }
      // If no further thread can be had, the job waits for one that exists.
      if (try? Threads.start { self.work() }) != nil { state.threads += 1 }
    }
  }

  private func work() {
    while true {
      state.wait { state in
        if state.outgoing.isEmpty {
          state.outgoing = state.incoming.reversed()
          state.incoming = []
        }
        if !state.outgoing.isEmpty { state.busy += 1 }
        return state.outgoing.popLast()
      }()
      state.withLock { $0.busy -= 1 }
    }
  }
}
