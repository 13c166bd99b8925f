import DocwatchSystem

/// Shares one back end among subscriptions. The kernel has one watch for an inode, however many
/// are interested in it. Confined to the event loop.
final class Channel {
  private let source: any EventSource
  /// Those who follow an inode itself, by the watch's number.
  private var ofInodes: MultiMap<Int, Subscription> = MultiMap()
  /// Those who follow names in a folder, by the watch's number. No table is empty.
  private var ofEntries: [Int: MultiMap<Subscription.Scope, Subscription>] = [:]

  init(_ source: any EventSource) {
    self.source = source
  }

  var isUnused: Bool { ofInodes.isEmpty && ofEntries.isEmpty }

  private var all: [Subscription] { ofInodes.all + ofEntries.values.flatMap(\.all) }

  func add(_ subscription: Subscription, on target: Descriptor) throws(SystemError)
    -> Subscription.Registration
  {
    let watch = try source.watch(target, for: subscription.kinds)
    if subscription.scope == .itself {
      ofInodes.insert(subscription, at: watch)
    } else {
      ofEntries[watch, default: MultiMap()].insert(subscription, at: subscription.scope)
    }
    return Subscription.Registration(channel: self, watch: watch)
  }

  func remove(_ subscription: Subscription, from watch: Int) {
    if subscription.scope == .itself {
      ofInodes.remove(subscription, at: watch)
    } else {
      ofEntries[watch]?.remove(subscription, at: subscription.scope)
      if ofEntries[watch]?.isEmpty == true { ofEntries[watch] = nil }
    }
    if !ofInodes.contains(watch), ofEntries[watch] == nil { source.unwatch(watch) }
  }

  /// Hands each waiting event to those whom it concerns.
  func drain(catchingUp: Bool, dropping: Bool) {
    source.drain(catchingUp: catchingUp) { if !dropping { route($0) } }
    if dropping { route(WatchEvent(kinds: .anything)) }
  }

  /// Tells those who watch something at or below these paths to look afresh.
  func requestRescan(under folders: [BytePath]) {
    for subscription in all where folders.contains(where: subscription.path.isWithin) {
      subscription.handle(WatchEvent(kinds: .anything))
    }
  }

  private func route(_ event: WatchEvent) {
    func deliver(to subscription: Subscription) {
      if subscription.kinds.includesAny(of: event.kinds) { subscription.handle(event) }
    }
    guard let watch = event.watch else {
      for subscription in all { subscription.handle(event) }
      return
    }
    if event.kinds.contains(.ended) {
      ofInodes.forEach(at: watch) { $0.handle(event) }
      for subscription in ofEntries[watch]?.all ?? [] { subscription.handle(event) }
    } else if let name = event.name {
      guard let table = ofEntries[watch] else { return }
      table.forEach(at: .entry(name), deliver)
      table.forEach(at: .everyEntry, deliver)
    } else {
      ofInodes.forEach(at: watch, deliver)
    }
  }
}
