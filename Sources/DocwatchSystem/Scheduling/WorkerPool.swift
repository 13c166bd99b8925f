/// Threads for work that may block: the event loop, file I/O and the app's callbacks. They are
/// started as needed and sleep without a timeout.
final class WorkerPool: Sendable {
  private struct State {
    var incoming: [@Sendable () -> Void] = []
    /// The oldest jobs, reversed.
    var outgoing: [@Sendable () -> Void] = []
    var threads: Int = WorkerPool.minimumThreads
    var busy: Int = 0

    var demand: Int { busy + incoming.count + outgoing.count }
  }

  /// One for the event loop, and one for all other work.
  private static let minimumThreads: Int = 2
  /// High, so that callbacks that block do not keep documents from being saved.
  private static let maximumThreads: Int = 33
  private let state: Guarded<State> = Guarded(State())

  init() throws(SystemError) {
    for _ in 0..<Self.minimumThreads { try Threads.start { self.work() } }
  }

  /// Takes the job only if an idle thread is there for it.
  func runAtOnce(_ job: @escaping @Sendable () -> Void) -> Bool {
    var isTaken = false
    state.signal { state in
      isTaken = state.demand < state.threads
      if isTaken { state.incoming.append(job) }
    }
    return isTaken
  }

  func run(_ job: @escaping @Sendable () -> Void) {
    state.signal { state in
      state.incoming.append(job)
      guard state.demand > state.threads, state.threads < Self.maximumThreads else { return }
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
