import DocwatchSystem

/// Since when this process has been trying in vain for each folder's lock.
enum LockWaits {
  private struct Key: Hashable {
    let folder: BytePath
    let mode: LockMode
  }

  /// After so long with no try, the lock may have changed hands, and the wait starts afresh.
  private static let longestGap: Duration = .seconds(5)
  private static let waits: Guarded<[Key: (first: BytePath, since: Instant, lastTry: Instant)]> =
    Guarded([:])

  /// Takes note of a try for the lock on a file's folder that was refused.
  static func noteRefusal(_ mode: LockMode, for file: BytePath) -> LockWait {
    let (key, now) = (Key(folder: file.parent, mode: mode), Instant.now)
    return waits.withLock { waits in
      waits = waits.filter { now - $0.value.lastTry < longestGap }
      let (first, since, _) = waits[key] ?? (file, now, now)
      waits[key] = (first, since, now)
      return LockWait(duration: now - since, isFirstInFolder: first == file)
    }
  }

  static func noteSuccess(_ mode: LockMode, of folder: BytePath) {
    waits.withLock { if !$0.isEmpty { $0[Key(folder: folder, mode: mode)] = nil } }
  }
}
