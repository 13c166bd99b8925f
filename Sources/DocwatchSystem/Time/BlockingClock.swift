/// Time for code that waits on its own thread. Tests put a manual clock in its place.
package protocol BlockingClock: Sendable {
  var now: Instant { get }

  /// Blocks the calling thread.
  func sleep(for duration: Duration)
}

extension BlockingClock {
  /// Sleeps until `deadline`, but only briefly: no event wakes a sleeping thread, so the caller has
  /// to look for itself whether what it waits for has happened.
  package func nap(until deadline: Instant) {
    sleep(for: min(deadline - now, .milliseconds(20)))
  }
}

/// The real time. Unlike the event loop, it starts no thread.
package struct SystemClock: BlockingClock {
  package init() {}

  package var now: Instant { .now }

  package func sleep(for duration: Duration) {
    Threads.sleep(for: duration)
  }
}
