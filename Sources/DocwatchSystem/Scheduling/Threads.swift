import CLinux
import Glibc

/// Plain threads. Dispatch's pool would wake once a second for ever after its first use.
package enum Threads {
  package static var current: UInt { UInt(pthread_self()) }

  package static func start(_ work: @escaping @Sendable () -> Void) throws(SystemError) {
    let job = Unmanaged.passRetained(Job(work))
    let started = dw_start_thread(
      { job in
        dw_name_thread("docwatch.thread")
        if let job { Unmanaged<Job>.fromOpaque(job).takeRetainedValue().work() }
        return nil
      }, job.toOpaque())
    if started == 0 { return }
    let error = SystemError(errno)
    job.release()
    throw error
  }

  package static func sleep(for duration: Duration) {
    var end = timespec(clamping: Instant.now + duration - Instant.zero)
    while clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nil) == EINTR {}
  }

  private final class Job {
    let work: () -> Void

    init(_ work: @escaping () -> Void) {
      self.work = work
    }
  }
}

extension timespec {
  init(clamping duration: Duration) {
    let parts = min(max(duration, .zero), .seconds(Int32.max)).components
    self.init(tv_sec: Int(parts.seconds), tv_nsec: Int(parts.attoseconds / 1_000_000_000))
  }

}
