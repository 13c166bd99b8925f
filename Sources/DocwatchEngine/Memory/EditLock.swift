import DocwatchSystem
import Synchronization

/// The lock that only those who change a value take, so that reading never waits for them.
///
/// Its holder may take it again. Any thread may release it, so that an `inout` access which ends on
/// another thread does not leave it locked.
///
/// It cannot deadlock. Say one thread edits `y` from inside an edit of `x`, and another does the
/// reverse. The thread that would close that circle is let in as if it were the holder. The real
/// holder is waiting for that very thread, so the two still never run at once.
package final class EditLock: Sendable {
  private static let nobody: UInt = 0
  /// Which lock each blocked thread is waiting for.
  private static let awaited: Guarded<[UInt: EditLock]> = Guarded([:])

  private let holder: Atomic<UInt> = Atomic(EditLock.nobody)
  private let depth: Atomic<Int32> = Atomic(0)
  private let waiterCount: Atomic<Int32> = Atomic(0)

  package init() {}

  /// Stops a debug build unless some edit is under way.
  func assertIsLocked() {
    assert(depth.load(ordering: .relaxed) > 0, "A value changes only under its edit lock")
  }

  package func lock() {
    let thread = Threads.current
    if !take(for: thread) { wait(as: thread) }
    depth.add(1, ordering: .acquiringAndReleasing)
  }

  /// Takes the lock only if that needs no wait.
  func lockIfFree() -> Bool {
    guard take(for: Threads.current) else { return false }
    depth.add(1, ordering: .acquiringAndReleasing)
    return true
  }

  package func unlock() {
    guard depth.subtract(1, ordering: .acquiringAndReleasing).newValue == 0 else { return }
    holder.store(Self.nobody, ordering: .sequentiallyConsistent)
    if waiterCount.load(ordering: .sequentiallyConsistent) > 0 { Self.awaited.wakeAll() }
  }

  private func take(for thread: UInt) -> Bool {
    let (isTaken, found) = holder.compareExchange(
      expected: Self.nobody, desired: thread, ordering: .sequentiallyConsistent)
    return isTaken || found == thread
  }

  private func wait(as thread: UInt) {
    waiterCount.add(1, ordering: .sequentiallyConsistent)
    defer { waiterCount.subtract(1, ordering: .sequentiallyConsistent) }
    Self.awaited.wait { awaited -> Void? in
      let mayEnter = take(for: thread) || holderWaits(for: thread, given: awaited)
      awaited[thread] = mayEnter ? nil : self
      return mayEnter ? () : nil
    }
  }

  /// Whether the holder waits for a lock of `thread`'s, directly or through other threads.
  private func holderWaits(for thread: UInt, given awaited: [UInt: EditLock]) -> Bool {
    var lock = self
    for _ in 0..<awaited.count {
      guard let next = awaited[lock.holder.load(ordering: .sequentiallyConsistent)] else { break }
      if next.holder.load(ordering: .sequentiallyConsistent) == thread { return true }
      lock = next
    }
    return false
  }
}
