import CLinux
import Glibc

/// Runs `body` on a thread that has a descriptor table of its own, and waits for it.
///
/// Closing any descriptor of a file drops all the POSIX locks that were taken on it through the
/// same table. If an app has `notes.sqlite` open, and we open and close that file to look at it,
/// the app has lost its lock and does not know. A close in `body` leaves such locks alone.
///
/// `body` may use only paths, and descriptors that it opens and closes itself: the same number
/// means another file, or none, on any other thread. For the same reason it must not use
/// `/proc/self/fd`, start a thread, or let go of the last reference to a `Descriptor` from outside.
///
/// - Returns: Nil, without running `body`, if the kernel (before Linux 5.9) or a sandbox refuses a
///   private table.
/// - Throws: What `body` throws, or a `SystemError` if no thread can be started.
package func withPrivateDescriptors<Result>(_ body: () throws -> Result) throws -> Result? {
  guard let thread = try PrivateTableThread.borrow() else { return nil }
  defer { thread.giveBack() }
  let interceptor = SystemCalls.interceptor
  var outcome: Swift.Result<Result, any Error>?
  thread.run {
    outcome = Swift.Result {
      guard let interceptor else { return try body() }
      return try SystemCalls.$interceptor.withValue(interceptor, operation: body)
    }
  }
  return try outcome?.get()
}

/// A thread with its own descriptor table, which sleeps until it is given a job.
///
/// There are as many as have ever been needed at one time. So no caller waits for another, whose
/// file may be on a mount that hangs.
private final class PrivateTableThread: Sendable {
  private struct Pool {
    var idle: [PrivateTableThread] = []
    var isRefused: Bool = false
  }

  private static let pool: Guarded<Pool> = Guarded(Pool())

  private let job: Guarded<(() -> Void)?> = Guarded(nil)
  private let isDone: Guarded<Bool> = Guarded(false)

  /// An idle thread or a new one; nil if private tables are refused.
  static func borrow() throws(SystemError) -> PrivateTableThread? {
    let (idle, isRefused) = pool.withLock { ($0.idle.popLast(), $0.isRefused) }
    if idle != nil || isRefused { return idle }
    let thread = PrivateTableThread()
    let started = Guarded<Result<Void, SystemError>?>(nil)
    try Threads.start {
      guard dw_unshare_descriptors() == 0 else {
        let error = SystemError(errno)
        return started.signal { $0 = .failure(error) }
      }
      started.signal { $0 = .success(()) }
      while true { thread.runNextJob() }
    }
    guard case .failure(let error) = started.wait(for: { $0 }) else { return thread }
    // A shortage passes, so the next caller tries again.
    if [ENOMEM, EMFILE, ENFILE].contains(error.number) { throw error }
    pool.withLock { $0.isRefused = true }
    return nil
  }

  func giveBack() {
    Self.pool.withLock { $0.idle.append(self) }
  }

  func run(_ work: () -> Void) {
    withoutActuallyEscaping(work) { work in
      job.signal { $0 = work }
      isDone.wait { $0 ? () : nil }
      isDone.withLock { $0 = false }
    }
  }

  private func runNextJob() {
    // ThreadSanitizer knows descriptors by their numbers. It would take number 3 here and number 3
    // on another thread for the same, and report a race.
    dw_ignore_races(true)
    // One expression, so that the job is let go before the caller, who only lent it, goes on.
    job.wait { $0.take() }()
    dw_ignore_races(false)
    isDone.signal { $0 = true }
  }
}
