import DocwatchSystem

/// The outcome of one try for a folder's lock.
package enum LockAttempt {
  case locked(any LockedFile)
  /// Try again after so long.
  case later(Duration)
}

/// One file's wait for its folder's lock.
package struct LockWait: Sendable {
  package static let justBegun: LockWait = LockWait(duration: .zero, isFirstInFolder: true)

  /// For how long the lock has been refused, to any file of the folder.
  let duration: Duration
  let isFirstInFolder: Bool

  /// A script that runs `flock` in a loop leaves the lock free for only a millisecond or two at a time. One file
  /// tries often enough to catch that; a thousand that did would keep every core busy.
  var timeToNextTry: Duration {
    min(max(duration / 8, .microseconds(100)), .milliseconds(isFirstInFolder ? 1 : 20))
  }
}

extension Storage {
  /// Tries for the lock, and never blocks. Once another process has held it for the timeout, a
  /// reader goes on without it, at the risk of seeing a step in the middle of a save, and a writer
  /// is refused. The timeout runs for the folder, so its files do not each wait in turn.
  package func acquire(toWrite: Bool, limits: WaitLimits) throws -> LockAttempt {
    let mode: LockMode = toWrite ? .exclusive : .shared
    if let file = try lock(mode) { return .locked(file) }
    let wait = lockWait(mode)
    guard wait.duration >= limits.lockTimeout else { return .later(wait.timeToNextTry) }
    if !toWrite, let file = try lock(.unlocked) { return .locked(file) }
    throw Refusal.folderIsLocked
  }

  /// Blocks for the lock to write, and holds it during `body`.
  package func whileLocked<Result>(
    limits: WaitLimits, clock: any BlockingClock, _ body: (any LockedFile) throws -> Result
  ) throws -> Result {
    while true {
      switch try acquire(toWrite: true, limits: limits) {
      case .later(let delay): clock.sleep(for: delay)
      case .locked(let file):
        defer { file.unlock() }
        return try body(file)
      }
    }
  }
}

extension Refusal {
  static let folderIsLocked: Refusal = Refusal(
    .busy, "another process has held the lock (flock) on its folder for too long")
}
