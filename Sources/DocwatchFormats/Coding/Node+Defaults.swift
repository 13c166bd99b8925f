extension Node {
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
