import Glibc

/// A value behind a lock, with a way to wait for it to change.
///
/// Built on pthreads because ThreadSanitizer misreads `Synchronization.Mutex`.
/// `mutex` makes it `Sendable`.
@usableFromInline package final class Guarded<State>: @unchecked Sendable {
  // The mutex rules out overlapping accesses, so the runtime need not look for them.
  @usableFromInline @exclusivity(unchecked) var state: State
  @usableFromInline let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
  private let condition: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)

  package init(_ state: State) {
    self.state = state
    pthread_mutex_init(mutex, nil)
    pthread_cond_init(condition, nil)
  }

  deinit {
    pthread_mutex_destroy(mutex)
    pthread_cond_destroy(condition)
    mutex.deallocate()
    condition.deallocate()
  }

  @inlinable @inline(__always) package func withLock<Result, Failure>(
    _ body: (inout State) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    pthread_mutex_lock(mutex)
    defer { pthread_mutex_unlock(mutex) }
    return try body(&state)
  }

  /// Runs `attempt` under the lock, and again after each `signal()`, until it gives a result.
  package func wait<Result>(for attempt: (inout State) -> Result?) -> Result {
    pthread_mutex_lock(mutex)
    defer { pthread_mutex_unlock(mutex) }
    while true {
      if let result = attempt(&state) { return result }
      pthread_cond_wait(condition, mutex)
    }
  }

  /// Changes the state and wakes one waiter.
  package func signal(after change: (inout State) -> Void) {
    pthread_mutex_lock(mutex)
    change(&state)
    pthread_mutex_unlock(mutex)
    // After the unlock, or the waiter would wake only to wait for the lock.
    withExtendedLifetime(self) { _ = pthread_cond_signal(condition) }
  }
}

/// Blocks the thread until `operation` has called back.
package func blocking<Result>(_ operation: (@escaping @Sendable (Result) -> Void) -> Void) -> Result
{
  let outcome = Guarded<Result?>(nil)
  operation { result in outcome.signal { $0 = result } }
  return outcome.wait { $0 }
}
