extension JSONKey {
  package struct Value: Sendable, Equatable {
    /// On one line, without spaces or comments.
    package let json: [UInt8]
    /// The text itself, if the value is a string.
    package let string: [UInt8]?
  }

  /// How far a key leads into a document.
  struct Trail {
    /// The containers that it goes through.
    var parents: [JSONNode] = []
    /// The way to `node`.
    var path: [JSONError.Step] = []
    var node: JSONNode?
    /// The steps from `node` that the document does not have.
    var missing: ArraySlice<Step>
  }

  /// The value at this key; nil if the file has none there.
  package func value(in file: [UInt8]) throws -> Value? {
    let trail = try trail(from: JSONDocument(text: TextEncoding(of: file).decode(file)).root)
    guard trail.missing.isEmpty, let node = trail.node else { return nil }
    let string: [UInt8]? = if case .string(let bytes) = node.content { bytes } else { nil }
    return Value(json: node.compactText, string: string)
  }

  func trail(from root: JSONNode?) throws(Failure) -> Trail {
    var trail = Trail(node: root, missing: steps[...])
    while let parent = trail.node, let (step, child, length) = next(in: parent, for: trail.missing)
    {
      trail.parents.append(parent)
      trail.path.append(step)
      trail.node = child
      trail.missing.removeFirst(length)
    }
    if dottedText != nil, trail.missing.contains(where: \.name.isEmpty) {
      throw Failure(#"The key has an empty part. Write \. for a dot that belongs to a name."#)
    }
    return trail
  }

  /// The child that the first `length` of `rest` lead to.
  private func next(
    in parent: JSONNode, for rest: ArraySlice<Step>
  ) -> (step: JSONError.Step, child: JSONNode, length: Int)? {
    guard let first = rest.first else { return nil }
    if let elements = parent.elements {
      guard let index = first.index(among: elements.count), index < elements.count
      else { return nil }
      return (.index(index), elements[index], 1)
    }
    for (key, length) in readings(of: rest) {
      guard let child = parent.object?[key] else { continue }
      return (.key(String(decoding: key, as: UTF8.self)), child, length)
    }
    return nil
  }

  /// The keys that the steps could start with, longest first: a key may have dots in it.
  private func readings(of rest: ArraySlice<Step>) -> [(key: [UInt8], length: Int)] {
    guard let dottedText else { return rest.prefix(1).map { ($0.name, 1) } }
    var readings: [(key: [UInt8], length: Int)] = []
    for step in rest.prefix(while: { !$0.isIndex }) {
      let start = readings.last.map { $0.key + [UInt8(ascii: ".")] } ?? []
      readings.append((start + step.name, readings.count + 1))
    }
    if rest.count == steps.count { readings.append((dottedText, steps.count)) }
    return readings.reversed()
  }
}
