import DocwatchSystem

/// One party's interest in one inode. Ends when it is cancelled.
final class Subscription: Hashable {
  enum Scope: Hashable {
    /// Only what happens to the inode.
    case itself
    case entry(BytePath)
    case everyEntry
  }

  let path: BytePath
  let scope: Scope
  let kinds: EventKinds
  let handle: (WatchEvent) -> Void
  /// Two where a network mount is both watched and polled.
  fileprivate var places: [(channel: Channel, watch: Int)] = []

  init(
    at path: BytePath, _ scope: Scope, _ kinds: EventKinds, handle: @escaping (WatchEvent) -> Void
  ) {
    self.path = path
    self.scope = scope
    self.kinds = kinds
    self.handle = handle
  }

  var isActive: Bool { !places.isEmpty }

  func cancel() {
    for (channel, watch) in places { channel.remove(self, from: watch) }
    places = []
  }

  static func == (left: Subscription, right: Subscription) -> Bool { left === right }

  func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }
}

/// Shares one back end among subscriptions. The kernel has one watch for an inode, however many
/// are interested in it.
final class Channel {
  private let source: any EventSource
  private var watches: [Int: [Subscription.Scope: Set<Subscription>]] = [:]

  init(_ source: any EventSource) {
    self.source = source
  }

  var isUnused: Bool { watches.isEmpty }

  func add(_ subscription: Subscription, on target: Descriptor) throws(SystemError) {
    let watch = try source.watch(target, for: subscription.kinds)
    watches[watch, default: [:]][subscription.scope, default: []].insert(subscription)
    subscription.places.append((self, watch))
  }

  fileprivate func remove(_ subscription: Subscription, from watch: Int) {
    let scope = subscription.scope
    watches[watch]?[scope]?.remove(subscription)
    if watches[watch]?[scope]?.isEmpty == true { watches[watch]?[scope] = nil }
    guard watches[watch]?.isEmpty == true else { return }
    watches[watch] = nil
    source.unwatch(watch)
  }

  /// Hands each waiting event to those whom it concerns.
  func drain(catchingUp: Bool, dropping: Bool) {
    source.drain(catchingUp: catchingUp) { if !dropping { route($0) } }
    if dropping { route(WatchEvent(kinds: .anything)) }
  }

  /// Tells those who watch something at or below these paths to look afresh.
  func distrust(_ folders: [BytePath]) {
    for subscription in watches.values.flatMap({ $0.values.joined() })
    where folders.contains(where: subscription.path.isWithin) {
      subscription.handle(WatchEvent(kinds: .anything))
    }
  }

  private func route(_ event: WatchEvent) {
    guard let watch = event.watch else {
      for scopes in watches.values { Self.broadcast(event, to: scopes) }
      return
    }
    guard let scopes = watches[watch] else { return }
    if event.kinds.contains(.ended) { return Self.broadcast(event, to: scopes) }
    for scope in event.name.map({ [.entry($0), .everyEntry] }) ?? [Subscription.Scope.itself] {
      for subscription in scopes[scope] ?? [] where subscription.kinds.includesAny(of: event.kinds)
      {
        subscription.handle(event)
      }
    }
  }

  private static func broadcast(
    _ event: WatchEvent, to scopes: [Subscription.Scope: Set<Subscription>]
  ) {
    for subscription in scopes.values.joined() { subscription.handle(event) }
  }
}
