import Docwatch

/// Time that passes only when a test says so.
public final class ManualClock: Sendable {
  private struct State {
    var now: Instant = .zero
    var alarms: AlarmQueue = AlarmQueue()
  }

  private let state: Guarded<State> = Guarded(State())

  /// How far the clock has been advanced.
  public var elapsed: Duration { now - Instant.zero }

  /// Moves the clock on. Saves and retries that come due have happened when it returns.
  public func advance(by duration: Duration) {
    let end = now + duration
    while let work = state.withLock({ state in
      state.now = max(state.now, min(state.alarms.nextDeadline ?? end, end))
      return state.alarms.removeFirst(dueBy: state.now)
    }) {
      work()
    }
  }
}

extension ManualClock: Scheduler {
  package var now: Instant { state.withLock { $0.now } }

  package func schedule(at deadline: Instant, _ work: @escaping @Sendable () -> Void) -> Alarm {
    state.withLock { $0.alarms.add(at: deadline, work) }
  }

  package func cancel(_ alarm: Alarm) {
    _ = state.withLock { $0.alarms.remove(alarm) }
  }

  package func sleep(for duration: Duration) {
    advance(by: duration)
  }

  /// At once, so that a test never has anything to wait for.
  package func inBackground(_ work: @escaping @Sendable () -> Void) {
    work()
  }
}
