import CLinux
import Glibc

extension Descriptor {
  /// Holds the lock on this file or folder during `body`. Throws if it is not free within `timeout`.
  package func whileLocked<Result>(within timeout: Duration, _ body: () throws -> Result) throws
    -> Result
  {
    let deadline = Instant.now + timeout
    while true {
      do {
        try systemCall("flock") { flock(number, LOCK_EX | LOCK_NB) }
        break
      } catch {
        guard error.number == EWOULDBLOCK else { throw error }
        guard .now < deadline else { throw Refusal.keptLocked }
        Threads.sleep(for: .milliseconds(1))
      }
    }
    defer { flock(number, LOCK_UN) }
    return try body()
  }
}

extension Refusal {
  package static let keptLocked: Refusal = Refusal(.busy, "another process keeps it locked")
}
