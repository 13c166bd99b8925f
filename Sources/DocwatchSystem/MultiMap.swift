/// Values by key, where nearly every key has one. That then costs one slot and no allocation.
package struct MultiMap<Key: Hashable, Value: Hashable> {
  private var first: [Key: Value] = [:]
  /// Only for keys that are in `first`. No set is empty.
  private var others: [Key: Set<Value>] = [:]

  package init() {}

  package var isEmpty: Bool { first.isEmpty }
  package var all: [Value] { Array(first.values) + others.values.joined() }

  package func contains(_ key: Key) -> Bool { first[key] != nil }

  package func forEach(at key: Key, _ body: (Value) -> Void) {
    guard let value = first[key] else { return }
    body(value)
    for value in others[key] ?? [] { body(value) }
  }

  package mutating func insert(_ value: Value, at key: Key) {
    if contains(key) {
      others[key, default: []].insert(value)
    } else {
      first[key] = value
    }
  }

  package mutating func remove(_ value: Value, at key: Key) {
    if first[key] == value {
      first[key] = others[key]?.popFirst()
    } else {
      others[key]?.remove(value)
    }
    if others[key]?.isEmpty == true { others[key] = nil }
  }
}
