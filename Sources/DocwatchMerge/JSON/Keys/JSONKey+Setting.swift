extension JSONKey {
  /// The file with `value` at this key, and every other byte as it was.
  ///
  /// The value is a string if `asString`, or if it is not JSON. Missing containers are made.
  package func setting(_ value: [UInt8], asString: Bool, in file: [UInt8]?) throws -> [UInt8] {
    let new = try Self.node(for: value, asString: asString)
    let encoding = TextEncoding(of: file ?? [])
    let original = try encoding.decode(file ?? [])
    let edited = try text(of: JSONDocument(text: LineEnds.normalize(original)), with: new)
    guard (try? JSONDocument(text: edited)) != nil else {
      throw Failure("The value would nest deeper than \(JSONDocument.defaultDepth) levels.")
    }
    return encoding.encode(LineEnds.restore(edited, from: original))
  }

  private static func node(for value: [UInt8], asString: Bool) throws(Failure) -> JSONNode {
    guard String(validating: value, as: UTF8.self) != nil else {
      throw Failure("The value is not valid UTF-8.")
    }
    // Reading `10//2` as a number and a comment would drop part of it.
    guard !asString, let document = try? JSONDocument(text: value), let root = document.root,
      root.isContainer || document.comments.isEmpty
    else { return JSONNode(.string(value)) }
    return root
  }

  private func text(of document: JSONDocument, with new: JSONNode) throws -> [UInt8] {
    let trail = try trail(from: document.root)
    guard let node = trail.node else {
      return document.text(changing: nil, to: try Self.wrapping(new, in: trail.missing))
    }
    var text = document.text
    let style = trail.parents.reduce(JSONStyle.pretty) {
      ContainerLayout(of: $1, in: text, outer: $0).style
    }
    if let step = trail.missing.first, !node.isNull {
      let layout = ContainerLayout(
        of: try Self.container(node, thatCanTake: step, at: trail.path), in: text, outer: style)
      let value = layout.style.text(of: try Self.wrapping(new, in: trail.missing.dropFirst()))
      let item = layout.newItem(key: node.object == nil ? nil : step.name, value: value)
      text.replaceSubrange(node.range, with: layout.text(with: layout.items + [item]))
    } else if case let value = try Self.wrapping(new, in: trail.missing),
      value.compactText != node.compactText
    {
      text.replaceSubrange(node.range, with: style.text(of: value))
    }
    return text
  }

  private static func container(
    _ node: JSONNode, thatCanTake step: Step, at path: [JSONError.Step]
  ) throws(JSONError) -> JSONNode {
    let problem: String
    if let count = node.elements?.count {
      let index = step.index(among: count)
      if index == count { return node }
      problem =
        index == nil
        ? "An array takes an index, not a name"
        : "The index is past the end of the array, whose next free index is \(count)"
    } else if node.object != nil {
      if !step.isIndex { return node }
      problem = "An object takes a name, not an index"
    } else {
      problem = "The key leads through a value that is neither an object nor an array"
    }
    throw JSONError(problem, path: path)
  }

  /// `value` inside a new container for each step.
  private static func wrapping(
    _ value: JSONNode, in steps: ArraySlice<Step>
  ) throws(Failure) -> JSONNode {
    var node = value
    for step in steps.reversed() {
      if step.isIndex || step.name == [UInt8(ascii: "-")] {
        guard step.index(among: 0) == 0 else { throw Failure("A new array starts at index 0.") }
        node = JSONNode(.array([node]))
      } else {
        node = JSONNode(.object(JSONObject([JSONObject.Member(key: step.name, value: node)])))
      }
    }
    return node
  }
}
