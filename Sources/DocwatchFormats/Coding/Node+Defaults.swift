extension Node {
  /// The value with a null for each nil field that would otherwise be read as its default.
  func withNulls(overriding defaults: Node?) -> Node {
    guard let members, let fallback = defaults?.members, !fallback.isEmpty else { return self }
    var complete = members.map { ($0.key, $0.value.withNulls(overriding: fallback[$0.key.bytes])) }
    if defaults?.form == .record {
      complete += fallback.filter { members[$0.key.bytes] == nil }.map { ($0.key, .null) }
    }
    return Node(members: complete, form: form)
  }

  /// The value without the keys that `model` lacks.
  func restricted(toKeysOf model: Node) -> Node {
    if let elements, let models = model.elements, elements.count == models.count {
      return Node(elements: zip(elements, models).map { $0.restricted(toKeysOf: $1) })
    }
    guard let known = model.members else { return self }
    return mapMembers { key, value in known[key].map(value.restricted) }
  }

  /// Of an object, the members for which `change` gives a value. Any other value stays as it is.
  func mapMembers(_ change: (_ key: Members.Key, _ value: Node) -> Node?) -> Node {
    guard let members else { return self }
    return Node(
      members: members.compactMap { key, value in change(key.bytes, value).map { (key, $0) } },
      form: form)
  }
}
