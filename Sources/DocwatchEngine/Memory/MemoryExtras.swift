/// What few documents need, kept out of the memory of all others. The lock of its memory guards it.
final class MemoryExtras<Value> {
  var queue: [QueuedEdit<Value>] = []
  /// The value that observers are shown, while lookalikes have taken its place.
  var beforeLookalikes: Value?
  var listeners: [ObjectIdentifier: EditListener<Value>] = [:]
}

extension Memory {
  /// Within the lock of `state`.
  func makeExtras() -> MemoryExtras<Value> {
    let made = extras ?? MemoryExtras()
    extras = made
    return made
  }
}
