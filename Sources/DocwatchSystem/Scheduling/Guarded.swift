import Glibc

/// A value behind a lock, with a way to wait for it to change.
///
/// Built on pthreads because ThreadSanitizer misreads `Synchronization.Mutex`.
/// `mutex` makes it `Sendable`.
///
/// A state that is a bare function must be taken out to be used. Swift wraps it anew on each access, so one that stays
/// and is read often ends in a stack overflow.
@usableFromInline package final class Guarded<State>: @unchecked Sendable {
  // The mutex rules out overlapping accesses, so the runtime need not look for them.
  @usableFromInline @exclusivity(unchecked) var state: State
  @usableFromInline let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
  /// Made by the first wait, since most never have one.
  private var condition: UnsafeMutablePointer<pthread_cond_t>?

  package init(_ state: State) {
    self.state = state
    pthread_mutex_init(mutex, nil)
  }

  deinit {
    pthread_mutex_destroy(mutex)
    mutex.deallocate()
    if let condition { pthread_cond_destroy(condition) }
    condition?.deallocate()
  }

  @inlinable @inline(__always) package func withLock<Result, Failure>(
    _ body: (inout State) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    // If the `defer` used `self`, generic callers would look up the type of the state for it.
    let mutex = mutex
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
      pthread_cond_wait(condition ?? makeCondition(), mutex)
    }
  }

  private func makeCondition() -> UnsafeMutablePointer<pthread_cond_t> {
    let made = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)
    pthread_cond_init(made, nil)
    condition = made
    return made
  }

  package func wakeAll() {
    pthread_mutex_lock(mutex)
    if let condition { pthread_cond_broadcast(condition) }
    pthread_mutex_unlock(mutex)
  }

  /// Changes the state and wakes one waiter.
  package func signal(after change: (inout State) -> Void) {
    pthread_mutex_lock(mutex)
    change(&state)
    let condition = condition
    pthread_mutex_unlock(mutex)
    guard let condition else { return }
    // After the unlock, or the waiter would wake only to wait for the lock.
    withExtendedLifetime(self) { _ = pthread_cond_signal(condition) }
  }
}

/// Blocks the thread until `operation` has called back.
package func blocking<Result>(_ operation: (@escaping @Sendable (Result) -> Void) -> Void) -> Result
{
  EventLoop.assertIsNotCurrent()
  let outcome = Guarded<Result?>(nil)
  operation { result in outcome.signal { $0 = result } }
  return outcome.wait { $0 }
}
