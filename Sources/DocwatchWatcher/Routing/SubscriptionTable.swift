/// Subscriptions by key. Nearly every key has one, which then costs one slot and no allocation.
struct SubscriptionTable<Key: Hashable> {
  private var first: [Key: Subscription] = [:]
  /// Only for keys that are in `first`. No set is empty.
  private var others: [Key: Set<Subscription>] = [:]

  var isEmpty: Bool { first.isEmpty }
  var all: [Subscription] { Array(first.values) + others.values.joined() }

  func contains(_ key: Key) -> Bool { first[key] != nil }

  func forEach(at key: Key, _ body: (Subscription) -> Void) {
    guard let subscription = first[key] else { return }
    body(subscription)
    for subscription in others[key] ?? [] { body(subscription) }
  }

  mutating func insert(_ subscription: Subscription, at key: Key) {
    if contains(key) {
      others[key, default: []].insert(subscription)
    } else {
      first[key] = subscription
    }
  }

  mutating func remove(_ subscription: Subscription, at key: Key) {
    if first[key] === subscription {
      first[key] = others[key]?.popFirst()
    } else {
      others[key]?.remove(subscription)
    }
    if others[key]?.isEmpty == true { others[key] = nil }
  }
}
