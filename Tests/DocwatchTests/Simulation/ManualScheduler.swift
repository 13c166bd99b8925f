import Docwatch

/// Time that passes, and work that runs, only when the test says so. For one thread only, which
/// makes it `Sendable`.
final class ManualScheduler: Scheduler, @unchecked Sendable {
  private(set) var now: Instant = .zero + .seconds(1000)
  private var alarms: AlarmQueue = AlarmQueue()
  private var background: [@Sendable () -> Void] = []
  /// What the rest of the world does while a thread sleeps.
  var whileSleeping: () -> Void = {}

  var isIdle: Bool { background.isEmpty && alarms.nextDeadline == nil }

  func schedule(at deadline: Instant, _ work: @escaping @Sendable () -> Void) -> Alarm {
    alarms.add(at: deadline, work)
  }

  func cancel(_ alarm: Alarm) {
    _ = alarms.remove(alarm)
  }

  func sleep(for duration: Duration) {
    now = now + max(duration, .zero)
    whileSleeping()
  }

  func inBackground(_ work: @escaping @Sendable () -> Void) {
    background.append(work)
  }

  /// Runs everything that comes due within `duration`, in order.
  func advance(by duration: Duration) {
    let end = now + duration
    while true {
      if !background.isEmpty {
        background.removeFirst()()
      } else if let next = alarms.nextDeadline, next <= end {
        now = max(now, next)
        alarms.removeFirst(dueBy: now)?()
      } else {
        now = max(now, end)
        return
      }
    }
  }

  /// Drops all work, and with it the objects that the work holds.
  func removeAll() {
    (alarms, background) = (AlarmQueue(), [])
  }
}
