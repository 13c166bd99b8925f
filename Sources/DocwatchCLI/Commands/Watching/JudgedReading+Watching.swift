import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

extension JudgedReading {
  /// How long a folder's lock is waited for, before its files are read without it.
  private static let lockWait: Duration = .seconds(1)

  /// Reads a file that a watcher has reported. Nil if it is gone or half written: it does not wait for a writer,
  /// whose close brings another change.
  init?(ofWatched file: BytePath, limit: Int, takingItAsItIs: Bool) throws {
    var limits = WatchOptions().limits
    limits.lockTimeout = Self.lockWait
    var read = WholeRead(
      FileStorage(path: file, settings: FileStorage.Settings(sizeLimit: limit)), limits: limits)
    if takingItAsItIs { read.noteOverdueWriter(now: .now) }
    while true {
      switch try read.step(now: .now) {
      case .done(let reading?):
        self = reading
        return
      case .done(nil): return nil
      case .later(let delay) where delay.isForWriter: return nil
      case .later(let delay): SystemClock().nap(until: delay.until)
      }
    }
  }
}
