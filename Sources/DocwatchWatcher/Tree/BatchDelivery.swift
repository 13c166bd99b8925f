import DocwatchSystem

/// Carries batches from the event loop to an app's handler, one at a time. Confined to the event
/// loop, which makes it `Sendable`.
final class BatchDelivery: @unchecked Sendable {
  private let tree: TreeWatch
  private let loop: EventLoop
  private var isHandling: Bool = false
  /// Each waits for so many more calls of the handler to return.
  private var waiters: [(calls: Int, release: () -> Void)] = []

  init(tree: TreeWatch, loop: EventLoop) {
    self.tree = tree
    self.loop = loop
  }

  /// `handler` calls back when it is done with a batch, and gets no other before that.
  func start(
    _ handler: @escaping @Sendable (WatchBatch, _ done: @escaping @Sendable () -> Void) -> Void
  ) {
    loop.assertIsCurrent()
    tree.demand { [self] batch in
      guard let batch else { return }
      isHandling = true
      loop.inBackground { [self] in
        handler(batch) { [self] in
          loop.perform { [self] in
            finishCall()
            start(handler)
          }
        }
      }
    }
  }

  /// Calls back when the handler has returned from everything that has settled so far.
  func afterDelivery(_ release: @escaping () -> Void) {
    loop.assertIsCurrent()
    if isHandling { waiters.append((tree.outbox.isEmpty ? 1 : 2, release)) } else { release() }
  }

  private func finishCall() {
    isHandling = false
    for waiter in waiters where waiter.calls == 1 { waiter.release() }
    waiters = waiters.filter { $0.calls > 1 }.map { ($0.calls - 1, $0.release) }
  }
}
