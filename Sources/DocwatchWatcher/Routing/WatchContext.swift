import DocwatchSystem

/// What the watches of one watcher or container share. Confined to the event loop, which makes it
/// `Sendable`.
package final class WatchContext: @unchecked Sendable {
  package let hub: WatchHub
  package let options: WatchOptions
  /// Called on the event loop.
  var warn: (DocwatchError) -> Void
  let rootAncestor: AncestorWatch = AncestorWatch()
  private var hasWarnedOfLimit: Bool = false

  package init(options: WatchOptions, warn: @escaping (DocwatchError) -> Void = { _ in })
    throws(SystemError)
  {
    hub = try WatchHub.shared()
    self.options = options
    self.warn = warn
  }

  /// `parent` is the folder that the path lies in, if that is open.
  func subscribe(
    at path: BytePath, in parent: Descriptor? = nil, _ scope: Subscription.Scope,
    _ kinds: EventKinds,
    handle: @escaping (WatchEvent) -> Void
  ) throws(SystemError) -> Subscription {
    let subscription = Subscription(at: path, scope, kinds, handle: handle)
    try hub.subscribe(subscription, in: parent, options: options) { warning in
      if !hasWarnedOfLimit { warn(warning) }
      hasWarnedOfLimit = true
    }
    return subscription
  }
}
