import DocwatchMerge

/// Finds out which element of an array each element of a later version of it came from.
struct ElementMatching {
  /// One step through the later version. Positions are in the old array, then in the new.
  enum Match {
    case same(Range<Int>, at: Int)
    /// Or replaced, which `Likeness` tells.
    case edited(Int, at: Int)
    case added(at: Int)
  }

  /// How far an edited element is looked for among those that were inserted or removed beside it.
  private static let window: Int = 32

  private let old: Children
  private let new: Children
  /// For the elements of `new` that lie in a change.
  private var origins: [Int: Int] = [:]
  private var claimed: Set<Int> = []

  static func matches(of new: Children, in old: Children) -> [Match] {
    let changes = old.changes(to: new)
    var matching = ElementMatching(old: old, new: new)
    matching.pairAll(in: changes)
    var matches: [Match] = []
    func keep(_ range: Range<Int>, at index: Int) {
      if case .same(let last, let start) = matches.last, last.upperBound == range.lowerBound {
        matches[matches.count - 1] = .same(last.lowerBound..<range.upperBound, at: start)
      } else if !range.isEmpty {
        matches.append(.same(range, at: index))
      }
    }
    var done = (old: 0, new: 0)
    for change in changes {
      keep(done.old..<change.old.lowerBound, at: done.new)
      for index in change.new {
        switch matching.origins[index] {
        case nil: matches.append(.added(at: index))
        case let origin? where old[origin] == new[index]: keep(origin..<origin + 1, at: index)
        case let origin?: matches.append(.edited(origin, at: index))
        }
      }
      done = (change.old.upperBound, change.new.upperBound)
    }
    keep(done.old..<old.count, at: done.new)
    return matches
  }

  private mutating func pairAll(in changes: [Change]) {
    let (removed, added) = (changes.flatMap(\.old), changes.flatMap(\.new))
    if removed.isEmpty || added.isEmpty { return }
    // An element that was removed in one place and added in another has moved.
    var unclaimed = Dictionary(grouping: removed.reversed()) { [old] in old[$0] }
    for index in added {
      if let origin = unclaimed[new[index]]?.popLast() { pair(origin, index) }
    }
    pair(removed, added) { $0.id.map { [$0.digest] } ?? [] }
    pair(removed, added) { node in
      // A Kubernetes object is known by its kind and the name in its metadata.
      let name = Likeness.name(of: node) ?? node.members?["metadata".utf8].flatMap(Likeness.name)
      return name.map { [mix($0.digest, node.members?["kind".utf8]?.digest ?? 0)] } ?? []
    }
    // Booleans and numbers recur by chance, so only text tells an element.
    pair(removed, added) { node in
      (node.members.map(Array.init) ?? []).filter {
        $0.value.kind == .string && !$0.value.bytes.isEmpty
      }
      .map { mix($0.key.digest, $0.value.digest) }
    }
    for change in changes {
      let sources = change.old.filter { !claimed.contains($0) }
      let targets = change.new.filter { origins[$0] == nil }
      for (source, target) in Self.pairsInOrder(sources.map { old[$0] }, targets.map { new[$0] }) {
        pair(sources[source], targets[target])
      }
    }
  }

  private mutating func pair(_ origin: Int, _ index: Int) {
    if let first = old[origin].id, let second = new[index].id, first != second { return }
    origins[index] = origin
    claimed.insert(origin)
  }

  /// Pairs elements that have a mark which no other one in either run has.
  private mutating func pair(_ removed: [Int], _ added: [Int], by marks: (Node) -> [UInt64]) {
    let (sources, targets) = (
      removed.filter { !claimed.contains($0) }, added.filter { origins[$0] == nil }
    )
    let runs = [sources.map { marks(old[$0]) }, targets.map { marks(new[$0]) }]
    let owners = runs.map { run in
      Dictionary(run.indices.flatMap { index in run[index].map { ($0, index) } }) { _, _ in -1 }
    }
    func partner(of index: Int, in run: Int) -> Int? {
      let partners = Set(
        runs[run][index].filter { owners[run][$0] == index }.compactMap { owners[1 - run][$0] }
      ).subtracting([-1])
      return partners.count == 1 ? partners.first : nil
    }
    for source in sources.indices {
      if let target = partner(of: source, in: 0), partner(of: target, in: 1) == source {
        pair(sources[source], targets[target])
      }
    }
  }

  /// Pairs each element of the shorter run with the one most like it, keeping their order.
  private static func pairsInOrder(_ old: [Node], _ new: [Node]) -> [(Int, Int)] {
    if old.count > new.count { return pairsInOrder(new, old).map { ($1, $0) } }
    var pairs: [(Int, Int)] = []
    var next = 0
    for (index, element) in old.enumerated() {
      let candidates = (next...new.count - (old.count - index)).prefix(window)
      let scores = candidates.map {
        candidates.count == 1 && old.count == new.count ? 1 : sharedParts(element, new[$0])
      }
      let best = scores.max() ?? 0
      guard best > 0 || !element.isContainer else { continue }
      next += (scores.firstIndex(of: best) ?? 0) + 1
      pairs.append((index, next - 1))
    }
    return pairs
  }

  private static func sharedParts(_ first: Node, _ second: Node) -> Int {
    if let left = first.members, let right = second.members {
      return left.count { right[$0.key.bytes]?.digest == $0.value.digest }
    }
    if first.kind == .string, second.kind == .string {
      return zip(first.bytes, second.bytes).prefix(64).prefix { $0 == $1 }.count
    }
    guard let left = first.elements, let right = second.elements else { return 0 }
    return zip(left, right).count { $0.digest == $1.digest }
  }
}

extension Node {
  private static let usualIdentityKeys: [Members.Key] = [ArraySlice("id".utf8)]

  /// What tells an element from all others, wherever it is.
  var id: Node? { identity?.value }
  var identityKey: Members.Key? { identity?.key }

  var withoutIdentity: Node {
    let identityKey = identityKey
    return mapMembers { key, value in key == identityKey ? nil : value }
  }

  private var identity: (key: Members.Key, value: Node)? {
    guard let members else { return nil }
    for key in tree.identityKeys ?? Self.usualIdentityKeys {
      if let value = members[key], value.kind != .null { return (key, value) }
    }
    return nil
  }
}
