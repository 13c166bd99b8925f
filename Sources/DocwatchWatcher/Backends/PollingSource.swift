import DocwatchSystem

/// Says at intervals that anything may have happened, so that whoever watches compares the disk
/// with what it last saw, just as after an overflow. Confined to the event loop, which makes it
/// `Sendable`.
final class PollingSource: EventSource, @unchecked Sendable {
  private let loop: EventLoop
  private let interval: Duration
  private let onEvents: @Sendable () -> Void
  private var lastWatch: Int = 0
  private var alarm: Alarm?
  private var isDue: Bool = false

  init(loop: EventLoop, interval: Duration, onEvents: @escaping @Sendable () -> Void) {
    self.loop = loop
    self.interval = max(interval, .milliseconds(1))
    self.onEvents = onEvents
    poll(after: self.interval)
  }

  deinit {
    alarm.map(loop.cancel)
  }

  func watch(_ target: Descriptor, for kinds: EventKinds) -> Int {
    lastWatch += 1
    return lastWatch
  }

  func unwatch(_ watch: Int) {}

  func drain(catchingUp: Bool, _ handle: (WatchEvent) -> Void) {
    if catchingUp || isDue { handle(WatchEvent(kinds: .anything)) }
    isDue = false
  }

  private func poll(after pause: Duration) {
    alarm = loop.schedule(at: loop.now + pause) { [weak self] in
      guard let self else { return }
      let start = loop.now
      isDue = true
      onEvents()
      // However large the tree, polling takes at most half of the loop's time.
      poll(after: max(interval, loop.now - start))
    }
  }
}
