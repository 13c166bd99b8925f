/// Time and threads, as documents see them. Tests put a manual one in its place.
package protocol Scheduler: BlockingClock {
  /// Runs `work`, which must not block, once `deadline` has come.
  func schedule(at deadline: Instant, _ work: @escaping @Sendable () -> Void) -> Alarm
  func cancel(_ alarm: Alarm)

  /// Runs `work`, which may block, on some other thread.
  func inBackground(_ work: @escaping @Sendable () -> Void)
}

/// Names a piece of scheduled work.
package struct Alarm: Hashable, Comparable, Sendable {
  package let deadline: Instant
  fileprivate let serial: Int

  package static func < (left: Alarm, right: Alarm) -> Bool {
    (left.deadline, left.serial) < (right.deadline, right.serial)
  }
}

/// Scheduled work in the order in which it comes due.
package struct AlarmQueue: Sendable {
  /// A binary min-heap. Cancelled alarms stay in it until they reach the top.
  private var heap: [Alarm] = []
  private var work: [Alarm: @Sendable () -> Void] = [:]
  private var serial: Int = 0

  package init() {}

  package var nextDeadline: Instant? { heap.first?.deadline }

  package mutating func add(at deadline: Instant, _ job: @escaping @Sendable () -> Void) -> Alarm {
    serial += 1
    let alarm = Alarm(deadline: deadline, serial: serial)
    work[alarm] = job
    heap.append(alarm)
    var index = heap.count - 1
    while index > 0, heap[index] < heap[(index - 1) / 2] {
      heap.swapAt(index, (index - 1) / 2)
      index = (index - 1) / 2
    }
    return alarm
  }

  /// Returns the work, so that the caller can let go of what it captured outside any lock.
  package mutating func remove(_ alarm: Alarm) -> (@Sendable () -> Void)? {
    let job = work.removeValue(forKey: alarm)
    while let top = heap.first, work[top] == nil { removeTop() }
    return job
  }

  package mutating func removeFirst(dueBy now: Instant) -> (@Sendable () -> Void)? {
    guard let top = heap.first, top.deadline <= now else { return nil }
    return remove(top)
  }

  private mutating func removeTop() {
    heap.swapAt(0, heap.count - 1)
    heap.removeLast()
    var index = 0
    while true {
      var child = 2 * index + 1
      if child + 1 < heap.count, heap[child + 1] < heap[child] { child += 1 }
      guard child < heap.count, heap[child] < heap[index] else { return }
      heap.swapAt(index, child)
      index = child
    }
  }
}
