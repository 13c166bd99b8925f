import Glibc

/// Last work for a process that is ending.
package enum ProcessEnd {
  private static let exitWork: Guarded<[@Sendable () -> Void]> = Guarded([])
  /// Set before any handler can run. A forked child has none of the threads that do the work.
  nonisolated(unsafe) private static var process: pid_t = 0
  nonisolated(unsafe) private static var signalInput: Int32 = -1

  /// Runs `work` when `main` returns or `exit` is called.
  package static func onExit(_ work: @escaping @Sendable () -> Void) {
    exitWork.withLock { all in
      all.append(work)
      guard all.count == 1 else { return }
      process = getpid()
      atexit {
        guard getpid() == ProcessEnd.process else { return }
        for work in ProcessEnd.exitWork.withLock({ $0 }) { work() }
      }
    }
  }

  /// Runs the work for the exit on SIGTERM, SIGINT and SIGHUP too, and then lets the signal do
  /// what it would have done. A signal that is being ignored stays ignored.
  package static func catchSignals() throws(SystemError) {
    try exitWork.withLock { _ throws(SystemError) in
      guard signalInput < 0 else { return }
      var ends: [Int32] = [0, 0]
      let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
      try systemCall("socketpair") { socketpair(AF_UNIX, type, 0, &ends) }
      (process, signalInput) = (getpid(), ends[1])
      let output = ends[0]
      let earlier = Guarded<[Int32: sigaction]>([:])
      try Threads.start { serveSignals(from: output, earlier: earlier) }
      earlier.withLock { earlier in
        for number in [SIGTERM, SIGINT, SIGHUP] { earlier[number] = intercept(number) }
      }
    }
  }

  /// Returns the action that was in place.
  private static func intercept(_ number: Int32) -> sigaction {
    var earlier = sigaction()
    sigaction(number, nil, &earlier)
    let isIgnored = unsafeBitCast(earlier.__sigaction_handler, to: Int.self) == 1
    var action = sigaction()
    action.sa_flags = SA_RESTART
    action.__sigaction_handler.sa_handler = { number in
      guard getpid() == ProcessEnd.process else {
        signal(number, SIG_DFL)
        raise(number)
        return
      }
      var (byte, saved) = (UInt8(number), errno)
      send(ProcessEnd.signalInput, &byte, 1, Int32(MSG_DONTWAIT))
      swap(&errno, &saved)
    }
    if !isIgnored { sigaction(number, &action, nil) }
    return earlier
  }

  private static func serveSignals(from output: Int32, earlier: Guarded<[Int32: sigaction]>) {
    var byte: UInt8 = 0
    while (try? systemCall("read") { read(output, &byte, 1) }) == 1 {
      let number = Int32(byte)
      guard var action = earlier.withLock({ $0[number] }) else { continue }
      for work in exitWork.withLock({ $0 }) { work() }
      var signals = sigset_t()
      sigemptyset(&signals)
      sigaddset(&signals, number)
      sigaction(number, &action, nil)
      pthread_sigmask(SIG_UNBLOCK, &signals, nil)
      raise(number)
      // The app's own handler has returned, so the process goes on.
      pthread_sigmask(SIG_BLOCK, &signals, nil)
      earlier.withLock { $0[number] = intercept(number) }
    }
  }
}
