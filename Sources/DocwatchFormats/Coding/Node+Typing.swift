import DocwatchMerge

/// How far a syntax says which type a scalar has.
package enum Typing: Sendable {
  /// By how it is written: `1` is a number, and `"1"` a string.
  case strict
  /// Without quotes it can be a string too: `1.10` and `no` in YAML.
  case quotesOptional
  /// All values are text, as in INI, `.env` and the environment.
  case untyped
}

/// Where a syntax leaves a value's type open, the Swift type decides.
extension Node {
  private static let truths: [String: Bool] = [
    "true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false,
    "0": false,
  ]

  /// A value as a syntax without types holds it.
  init(untyped text: some Collection<UInt8>) {
    var storage = TreeStorage()
    let slot = storage.scalar(.string, text)
    self.init(tree: Tree(storage, typing: .untyped), slot: slot)
  }

  /// Whether an optional is nil here. `PORT=` is.
  var isNil: Bool { kind == .null || tree.typing == .untyped && kind == .string && bytes.isEmpty }

  /// Whether it is YAML's `key:` with nothing after it, as when all its lines are commented out.
  var isLeftBlank: Bool { kind == .null && tree.typing == .quotesOptional && range.isEmpty }

  /// The value as one of this kind; nil if it cannot be read as that.
  func read(as wanted: Kind) -> Node? {
    if kind == wanted { return self }
    if isContainer { return nil }
    switch (tree.typing, wanted) {
    case (.strict, .string) where kind == .literal, (.untyped, .string):
      return Node(.string, bytes)
    case (.quotesOptional, .string): return Node(.string, tree.storage.text[range])
    case (.quotesOptional, .bool) where kind == .string && form == .exact: return truth
    case (.quotesOptional, .array) where isLeftBlank, (.quotesOptional, .object) where isLeftBlank:
      return Node(wanted, children: [])
    // INI has switches that are a key alone.
    case (.untyped, .bool): return kind == .null ? Node(.bool, "true".utf8) : truth
    case (.untyped, .number):
      let plain = PlainYAML(bytes.trimmed)
      return plain.kind == .number ? Node(.number, plain.value) : nil
    case (.untyped, .array):
      let items = bytes.split { $0 == "," || $0 == .lineFeed }.map(\.trimmed)
      return Node(elements: items.filter { !$0.isEmpty }.map { Node(untyped: $0) })
    default: return nil
    }
  }

  private var truth: Node? {
    Self.truths[text.lowercased()].map { Node(.bool, $0.description.utf8) }
  }

  /// An encoded value in the terms that a syntax has.
  func stored(in syntax: any KeyedSyntax) throws(FormatError) -> Node {
    if syntax.typing == .untyped { return try asText(in: syntax, depth: 0) }
    return syntax.hasNull || !holdsNull ? self : try withoutNulls(in: syntax)
  }

  private var holdsNull: Bool { kind == .null || children.contains(where: \.holdsNull) }

  private func withoutNulls(in syntax: any KeyedSyntax) throws(FormatError) -> Node {
    if kind == .null {
      throw FormatError(
        form == .exact
          ? "\(syntax.name) has no null, and a missing key would be read as its default"
          : "\(syntax.name) has no null")
    }
    guard holdsNull else { return self }
    return try mapEntries { (key, value) throws(FormatError) in
      key != nil && value.kind == .null && value.form != .exact
        ? nil : try value.withoutNulls(in: syntax)
    }
  }

  private func asText(in syntax: any KeyedSyntax, depth: Int) throws(FormatError) -> Node {
    if let elements {
      let isSimple: (Node) -> Bool = { element in
        !element.bytes.isEmpty && element.bytes == element.bytes.trimmed
          && !element.bytes.contains { $0 == "," || $0.isLineEnd }
      }
      guard elements.allSatisfy(isSimple) else {
        throw FormatError("A list in \(syntax.name) holds only simple values without commas")
      }
      return Node(untyped: Array(elements.map(\.bytes).joined(separator: ",".utf8)))
    }
    guard kind == .object else { return Node(untyped: kind == .null ? [] : bytes) }
    guard depth < syntax.stringDepth ?? .max else {
      throw FormatError("\(syntax.name) cannot hold a group of keys at this depth")
    }
    return try mapEntries { (_, value) throws(FormatError) in
      try value.asText(in: syntax, depth: depth + 1)
    }
  }

  /// The container with those entries for which `change` gives a value.
  private func mapEntries(_ change: (_ key: Node?, _ value: Node) throws(FormatError) -> Node?)
    throws(FormatError) -> Node
  {
    var children: [Node] = []
    for position in 0..<entryCount {
      let (key, value) = entry(at: position)
      do {
        if let new = try change(key, value) { children += [key, new].compactMap { $0 } }
      } catch {
        throw error.within(step(at: position))
      }
    }
    return withChildren(children)
  }
}
