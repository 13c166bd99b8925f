import DocwatchSystem

/// The clients that have read all there is, and wait for a container's next change.
final class Subscribers: Sendable {
  private struct Topic {
    /// Counts the times that something may have been recorded.
    var generation: Int = 0
    var waiting: [ObjectIdentifier: @Sendable () -> Void] = [:]
  }

  private let topics: Guarded<[BytePath: Topic]> = Guarded([:])

  func generation(of root: BytePath) -> Int { topics.withLock { $0[root]?.generation ?? 0 } }

  /// Runs `wake` once the container is past `generation`; at once for nil. Only for the event loop.
  func wait(
    for root: BytePath, after generation: Int?, _ client: LineServer.Client,
    wake: @escaping @Sendable () -> Void
  ) {
    let key = ObjectIdentifier(client)
    let waits = topics.withLock { topics in
      guard topics[root, default: Topic()].generation == generation else { return false }
      topics[root, default: Topic()].waiting[key] = wake
      return true
    }
    guard waits else { return wake() }
    client.onClose = { [self] in topics.withLock { $0[root]?.waiting[key] = nil } }
  }

  @Sendable func wake(for root: BytePath) {
    let old = topics.withLock { topics in
      topics.updateValue(Topic(generation: (topics[root]?.generation ?? 0) + 1), forKey: root)
    }
    for wake in (old?.waiting ?? [:]).values { wake() }
  }
}
