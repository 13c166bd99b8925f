import DocwatchMerge

/// The three-way merge of the values of any keyed format.
package struct ValueMerge {
  /// One key or element in each version; nil where that version lacks it.
  struct Versions {
    var base: Node?
    var mine: Node?
    var theirs: Node?
  }

  /// Which side stands in a conflict.
  package var favorsTheirs: Bool = false
  /// In front matter, a list of words is a set, and the later time of modification wins.
  package var isFrontMatter: Bool = false
  package internal(set) var conflicts: Int = 0

  package init() {}

  /// Merges two edits of `base`, or two values with no common past, and counts the conflicts.
  package mutating func merge(base: Node?, mine: Node, theirs: Node) -> Node {
    guard let base, base != mine, base != theirs, mine != theirs else {
      return merge(Versions(base: base, mine: mine, theirs: theirs)) ?? mine
    }
    return Relocations(base: base, mine: mine, theirs: theirs).merge(with: &self)
  }

  mutating func merge(_ versions: Versions) -> Node? {
    var base = versions.base
    if versions.theirs == base || versions.theirs == versions.mine { return versions.mine }
    if versions.mine == base { return versions.theirs }
    guard let mine = versions.mine, let theirs = versions.theirs, mine.kind == theirs.kind else {
      return conflict(versions.mine, versions.theirs)
    }
    // `tags: a` stands for a list of one.
    if isFrontMatter, mine.kind == .array, let old = base, old.kind == .string {
      base = Node(elements: [old])
    }
    // A container that replaces null is as new as one under a new key.
    guard base?.kind ?? .null == .null || base?.kind == mine.kind else {
      return conflict(mine, theirs)
    }
    if let my = mine.members, let their = theirs.members {
      let isSameCase = my.count == their.count && my.allSatisfy { their[$0.key.bytes] != nil }
      if mine.form == .choice, !isSameCase { return conflict(mine, theirs) }
      return Node(
        members: merge(base: base?.members, mine: my, theirs: their),
        form: mine.form == .section ? .section : .plain)
    }
    if let (width, _) = mine.unordered {
      return Node(elements: mergeUnordered(base: base, mine: mine, theirs: theirs, width: width))
    }
    if let my = mine.elements, let their = theirs.elements {
      let merged = merge(base: base?.elements, mine: my, theirs: their)
      return Node(elements: merged, form: mine.form == .stream ? .stream : .plain)
    }
    guard let base, base.kind == .string,
      [base, mine, theirs].contains(where: { $0.form == .multiline })
    else { return conflict(mine, theirs) }
    let texts = [base, mine, theirs].map { Array($0.bytes) }
    var text = TextMerge().merge(base: texts[0], mine: texts[1], theirs: texts[2])
    if text.conflicts > 0, favorsTheirs {
      text = TextMerge().merge(base: texts[0], mine: texts[2], theirs: texts[1])
    }
    conflicts += text.conflicts
    return Node(.string, text.bytes)
  }

  /// Counts a conflict, and returns the side that stands.
  mutating func conflict<Value>(_ mine: Value, _ theirs: Value) -> Value {
    conflicts += 1
    return favorsTheirs ? theirs : mine
  }

  private mutating func merge(base: Members?, mine: Members, theirs: Members) -> [(
    key: Node, value: Node
  )] {
    var members: [(key: Node, value: Node)] = []
    for key in interleave(mine.map(\.key), with: theirs.map(\.key)) {
      let versions = Versions(
        base: base?[key.bytes], mine: mine[key.bytes], theirs: theirs[key.bytes])
      if let value = (isFrontMatter ? laterTime(versions, for: key) : nil) ?? merge(versions) {
        members.append((key, value))
      }
    }
    return members
  }

  /// Merges a set, or a list of keys and values, as the object that it stands for.
  private mutating func mergeUnordered(base: Node?, mine: Node, theirs: Node, width: Int) -> [Node]
  {
    let versions = [base, mine, theirs].map { $0?.entries(of: width) ?? [] }
    let hasIDs = width == 1 && versions.allSatisfy { $0.map(\.key).haveDistinctIDs }
    var keys: [ArraySlice<UInt8>: Node] = [:]
    let objects = versions.map { entries in
      let members = entries.map { entry in
        let name = Node(.string, ((hasIDs ? entry.key.id : nil) ?? entry.key).compactJSON)
        keys[name.bytes] = entry.key
        return (name, entry.value)
      }
      return Members(of: Node(members: members))
    }
    return merge(base: objects[0], mine: objects[1], theirs: objects[2]).flatMap {
      [keys[$0.key.bytes], $0.value].suffix(width).compactMap { $0 }
    }
  }
}

extension Collection<Node> {
  var haveDistinctIDs: Bool { Set(compactMap(\.id)).count == count }
}
