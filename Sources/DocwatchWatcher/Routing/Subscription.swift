import DocwatchSystem

/// One party's interest in one inode. Ends when it is cancelled. Confined to the event loop.
final class Subscription: Hashable {
  enum Scope: Hashable {
    /// Only what happens to the inode.
    case itself
    case entry(BytePath)
    case everyEntry
  }

  /// A channel that delivers to a subscription, and the number of the watch there.
  struct Registration {
    let channel: Channel
    let watch: Int
  }

  let path: BytePath
  let scope: Scope
  let handle: (WatchEvent) -> Void
  var inKernel: Registration?
  /// A network mount is polled as well as watched through the kernel.
  var inPoller: Registration?
  let kinds: EventKinds

  init(
    at path: BytePath, _ scope: Scope, _ kinds: EventKinds, handle: @escaping (WatchEvent) -> Void
  ) {
    self.path = path
    self.scope = scope
    self.kinds = kinds
    self.handle = handle
  }

  var isActive: Bool { inKernel != nil || inPoller != nil }

  func cancel() {
    if let old = inKernel.take() { old.channel.remove(self, from: old.watch) }
    if let old = inPoller.take() { old.channel.remove(self, from: old.watch) }
  }

  static func == (left: Subscription, right: Subscription) -> Bool { left === right }

  func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }
}
