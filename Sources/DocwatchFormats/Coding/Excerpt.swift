import DocwatchMerge

/// A file's value without those elements of its long arrays that a save leaves exactly as they are.
///
/// A save decodes and encodes the old value, to learn what the app's type understood of it. That is
/// slow, and matters only where the file differs from what is to be saved.
struct Excerpt {
  private static let shortestArray: Int = 1000

  let node: Node
  /// Puts the elements back into a version of `node`; nil if that has another shape.
  let restore: (Node) -> Node?

  /// Nil if there is no long array in it.
  init?(of old: Node, differingFrom new: Node) {
    guard old.range.count > Self.shortestArray else { return nil }
    if let elements = old.elements, elements.count >= Self.shortestArray, let target = new.elements,
      new.unordered == nil
    {
      let changed = elements.changes(to: target).flatMap(\.old)
      node = Node(elements: changed.map { elements[$0] })
      restore = { version in
        guard let parts = version.elements, parts.count == changed.count else { return nil }
        var all = Array(elements)
        for (position, part) in zip(changed, parts) { all[position] = part }
        return Node(elements: all)
      }
      return
    }
    var parts: [Members.Key: Excerpt] = [:]
    let target = new.members
    node = old.mapMembers { key, value in
      parts[key] = target?[key].flatMap { Excerpt(of: value, differingFrom: $0) }
      return parts[key]?.node ?? value
    }
    if parts.isEmpty { return nil }
    restore = { version in
      let restored = version.mapMembers { key, value in
        parts[key].map { $0.restore(value) } ?? value
      }
      let members = restored.members
      return parts.keys.allSatisfy { members?[$0] != nil } ? restored : nil
    }
  }
}
