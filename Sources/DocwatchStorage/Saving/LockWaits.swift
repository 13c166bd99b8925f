import DocwatchSystem

/// Since when this process has been trying in vain for each folder's lock.
enum LockWaits {
  private struct Key: Hashable {
    let folder: BytePath
    let mode: LockMode
  }

  /// After so long with no try, the lock may have changed hands, and the wait starts afresh.
  private static let longestGap: Duration = .seconds(5)
  private static let waits: Guarded<[Key: (since: Instant, lastTry: Instant)]> = Guarded([:])

  /// Takes note of a try that was refused, and returns how long that has been going on.
  static func noteRefusal(_ mode: LockMode, of folder: BytePath) -> Duration {
    let (key, now) = (Key(folder: folder, mode: mode), Instant.now)
    return waits.withLock { waits in
      waits = waits.filter { now - $0.value.lastTry < longestGap }
      let since = waits[key]?.since ?? now
      waits[key] = (since, now)
      return now - since
    }
  }

  static func noteSuccess(_ mode: LockMode, of folder: BytePath) {
    waits.withLock { if !$0.isEmpty { $0[Key(folder: folder, mode: mode)] = nil } }
  }
}
