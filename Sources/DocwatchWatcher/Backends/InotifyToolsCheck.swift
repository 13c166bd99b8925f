#if InotifyTools
  import CInotifyTools
  import CLinux
  import DocwatchSystem
  import Glibc

  /// Finds out what the installed libinotifytools makes of a timeout of 0. From 3.20 on it returns
  /// at once if there is no event. In 3.14 it waits for one, which would stop the event loop.
  ///
  /// To try that without hanging, a timer is put in the place of the library's descriptor. A read
  /// that does not block returns before the timer fires. One that blocks is woken by the timer, and
  /// then fails, since a timer holds no events.
  enum InotifyToolsCheck {
    private static let timerNanoseconds: Int = 20_000_000
    /// On a busy machine the timer can fire before a good library returns, but hardly each time.
    private static let attempts: Int = 3
    /// Nil until it is known.
    private static let blocks: Guarded<Bool?> = Guarded(nil)

    static var hasFailed: Bool { blocks.withLock { $0 == true } }

    /// `number` is the open library's descriptor, and `copy` another for the same instance. After a
    /// result of false the library must be cleaned up without a read.
    static func readsWithoutBlocking(from number: Int32, copy: Descriptor) -> Bool {
      blocks.withLock { blocks in
        if let blocks { return !blocks }
        do {
          let flags = Int32(TFD_CLOEXEC | TFD_NONBLOCK)
          let timer = Descriptor(
            owning: try systemCall("timerfd_create") { timerfd_create(CLOCK_MONOTONIC, flags) })
          try systemCall("dup") { dw_replace_descriptor(number, timer.number) }
          blocks = try (0..<attempts).allSatisfy { _ in try readWaits(for: timer) }
          try systemCall("dup") { dw_replace_descriptor(number, copy.number) }
          return blocks == false
        } catch {
          return false
        }
      }
    }

    private static func readWaits(for timer: Descriptor) throws(SystemError) -> Bool {
      var setting = itimerspec()
      setting.it_value.tv_nsec = timerNanoseconds
      try systemCall("timerfd_settime") { timerfd_settime(timer.number, 0, &setting, nil) }
      // A signal ends even a blocking read early, which must not pass for a good result.
      repeat {
        errno = 0
        inotifytools_next_events(0, 1)
      } while errno == EINTR
      try systemCall("timerfd_gettime") { timerfd_gettime(timer.number, &setting) }
      return setting.it_value.tv_nsec == 0
    }
  }
#endif
