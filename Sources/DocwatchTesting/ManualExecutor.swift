import Docwatch

/// Holds a `ViewHost`'s evaluations until the test runs them.
public final class ManualExecutor: Sendable {
  private struct State {
    var work: [@Sendable () -> Void] = []
    var waiters: [CheckedContinuation<Void, Never>] = []
  }

  private let state: Guarded<State> = Guarded(State())
  private let hostExecutor: HostExecutor

  /// Creates an executor with nothing to run.
  public init() {
    hostExecutor = HostExecutor { [state] work in
      let waiters = state.withLock { state in
        state.work.append(work)
        defer { state.waiters = [] }
        return state.waiters
      }
      for waiter in waiters { waiter.resume() }
    }
  }

  /// What to give the host, or `isolated(to:)`.
  public var executor: HostExecutor { hostExecutor }

  /// Runs the evaluations that are waiting now, after giving isolated handles their new values.
  public func run() {
    let work = state.withLock { state in
      defer { state.work = [] }
      return state.work
    }
    for job in work { job() }
  }

  /// Waits until an evaluation is due, as when a loader finishes, and runs it.
  public nonisolated(nonsending) func runWhenDue() async {
    await withCheckedContinuation { continuation in
      let isDue = state.withLock { state in
        if state.work.isEmpty { state.waiters.append(continuation) }
        return !state.work.isEmpty
      }
      if isDue { continuation.resume() }
    }
    run()
  }
}
