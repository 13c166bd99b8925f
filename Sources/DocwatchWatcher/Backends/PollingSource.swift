import DocwatchFiles

/// Says at intervals that anything may have happened, so that whoever watches compares the disk
/// with what it last saw, just as after an overflow.
final class PollingSource: EventSource {
  private let loop: EventLoop
  private let interval: Duration
  private let onEvents: @Sendable () -> Void
  private var lastWatch: Int = 0
  private var alarm: Alarm

  init(loop: EventLoop, interval: Duration, onEvents: @escaping @Sendable () -> Void) {
    self.loop = loop
    self.interval = max(interval, .milliseconds(1))
    self.onEvents = onEvents
    alarm = loop.schedule(at: loop.now + self.interval, onEvents)
  }

  deinit {
    loop.cancel(alarm)
  }

  func watch(_ target: Descriptor, for kinds: EventKinds) -> Int {
    lastWatch += 1
    return lastWatch
  }

  func unwatch(_ watch: Int) {}

  func drain(catchingUp: Bool, _ handle: (WatchEvent) -> Void) {
    guard catchingUp || loop.now >= alarm.deadline else { return }
    handle(WatchEvent(kinds: .anything))
    loop.cancel(alarm)
    alarm = loop.schedule(at: loop.now + interval, onEvents)
  }
}
