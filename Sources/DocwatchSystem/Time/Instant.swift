import Glibc

/// A reading of a clock that never goes back, for deadlines. It means nothing outside this process;
/// a time that is stored or shown is a `Timestamp`.
package struct Instant: Hashable, Comparable, Sendable {
  /// The clock's start, which is before any reading.
  package static var zero: Instant { Instant(sinceStart: .zero) }

  /// The system's monotonic clock.
  package static var now: Instant {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return Instant(sinceStart: .seconds(time.tv_sec) + .nanoseconds(time.tv_nsec))
  }

  private let sinceStart: Duration

  package static func + (instant: Instant, duration: Duration) -> Instant {
    Instant(sinceStart: instant.sinceStart + duration)
  }

  package static func - (instant: Instant, duration: Duration) -> Instant {
    Instant(sinceStart: instant.sinceStart - duration)
  }

  package static func - (later: Instant, earlier: Instant) -> Duration {
    later.sinceStart - earlier.sinceStart
  }

  package static func < (left: Instant, right: Instant) -> Bool {
    left.sinceStart < right.sinceStart
  }
}
