import CLinux
import Glibc

/// The process's one loop for kernel events and timers. It sleeps until there is work, and never
/// runs an app's code. It is on one thread at a time, but not always on the same.
package final class EventLoop: Scheduler {
  package enum Readiness {
    case input, output
    /// The other end has closed for good.
    case hangUp
    /// A file under `/proc` has changed.
    case news
  }

  private struct State {
    var alarms: AlarmQueue = AlarmQueue()
    var sources: [Int32: (events: Int32, handler: @Sendable () -> Void)] = [:]
    /// When the sleeping thread will wake by itself; nil while it is awake.
    var sleepsUntil: Instant?
    /// The thread that runs the loop; nil while the loop passes from one thread to another.
    var runningThread: UInt?
    /// The loop's thread, while it calls the sources' handlers.
    var handlingThread: UInt?
    /// The first background work that those have asked for.
    var followUp: (@Sendable () -> Void)?
  }

  private static let running: Guarded<EventLoop?> = Guarded(nil)
  private static let never: Instant = .zero + .seconds(Int64.max)

  private let state: Guarded<State> = Guarded(State())
  private let wakeUp: Descriptor
  private let workers: WorkerPool

  /// The loop, started at first use. Fails if the process may have no more threads or descriptors.
  package static func shared() throws(SystemError) -> EventLoop {
    try running.withLock { running throws(SystemError) in
      if let running { return running }
      let loop = try EventLoop()
      running = loop
      return loop
    }
  }

  private init() throws(SystemError) {
    wakeUp = Descriptor(
      owning: try systemCall("eventfd") { eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)) })
    workers = try WorkerPool()
    workers.run(run)
  }

  package var now: Instant { .now }

  package func schedule(at deadline: Instant, _ work: @escaping @Sendable () -> Void) -> Alarm {
    let (alarm, oversleeps) = state.withLock {
      ($0.alarms.add(at: deadline, work), $0.sleepsUntil.map { deadline < $0 } ?? false)
    }
    if oversleeps { eventfd_write(wakeUp.number, 1) }
    return alarm
  }

  package func cancel(_ alarm: Alarm) {
    _ = state.withLock { $0.alarms.remove(alarm) }
  }

  package func sleep(for duration: Duration) {
    Threads.sleep(for: duration)
  }

  package func inBackground(_ work: @escaping @Sendable () -> Void) {
    let isFollowUp = state.withLock { state in
      guard state.handlingThread == Threads.current, state.followUp == nil else { return false }
      state.followUp = work
      return true
    }
    if !isFollowUp { workers.run(work) }
  }

  /// Stops a debug build unless the calling thread is the one that runs the loop now.
  package func assertIsCurrent(file: StaticString = #fileID, line: UInt = #line) {
    assert(
      state.withLock { $0.runningThread } == Threads.current, "This is confined to the event loop",
      file: file, line: line)
  }

  /// Stops a debug build if the calling thread runs the loop. For what waits for another thread, or
  /// calls an app's code.
  package static func assertIsNotCurrent(file: StaticString = #fileID, line: UInt = #line) {
    assert(
      running.withLock { $0 }?.state.withLock { $0.runningThread } != Threads.current,
      "This must not hold up the event loop", file: file, line: line)
  }

  /// Runs `work` on the loop, after what was handed over before.
  package func perform(_ work: @escaping @Sendable () -> Void) {
    _ = schedule(at: now, work)
  }

  /// Runs `work` on the loop and waits for it. Not for the loop's own thread.
  package func performAndWait<Result>(_ work: @escaping @Sendable () -> Result) -> Result {
    blocking { done in perform { done(work()) } }
  }

  /// Calls `handler` whenever `source` is ready; nil stops that. Only for the loop's own thread.
  package func when(
    _ source: Descriptor, has readiness: Readiness, _ handler: (@Sendable () -> Void)?
  ) {
    let events =
      switch readiness {
      case .input: POLLIN
      case .output: POLLOUT
      case .hangUp: POLLHUP
      case .news: POLLPRI
      }
    state.withLock { $0.sources[source.number] = handler.map { (events, $0) } }
  }

  private func run() {
    while true {
      state.withLock { $0.runningThread = Threads.current }
      let start = now
      while let work = state.withLock({ $0.alarms.removeFirst(dueBy: start) }) { work() }
      let (deadline, sources) = state.withLock {
        $0.sleepsUntil = $0.alarms.nextDeadline ?? Self.never
        return ($0.alarms.nextDeadline, $0.sources.map { ($0.key, $0.value.events) })
      }
      var polled = ([(wakeUp.number, POLLIN)] + sources).map {
        pollfd(fd: $0, events: Int16($1), revents: 0)
      }
      if var timeout = deadline.map({ timespec(clamping: $0 - now) }) {
        dw_poll(&polled, polled.count, &timeout)
      } else {
        dw_poll(&polled, polled.count, nil)
      }
      state.withLock { ($0.sleepsUntil, $0.handlingThread) = (nil, Threads.current) }
      for source in polled where source.revents != 0 {
        if source.fd == wakeUp.number {
          var count: eventfd_t = 0
          eventfd_read(wakeUp.number, &count)
        }
        state.withLock { $0.sources[source.fd] }?.handler()
      }
      let followUp = state.withLock { state in
        state.handlingThread = nil
        if state.followUp != nil { state.runningThread = nil }
        return state.followUp.take()
      }
      guard let followUp else { continue }
      // Waking a thread takes a tenth of the time from a save to its report. So this thread, which
      // is awake, does the work, and the one that is woken carries on with the loop.
      if workers.runAtOnce(run) { return followUp() }
      workers.run(followUp)
    }
  }
}
