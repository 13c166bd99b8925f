/// Finds out which element of an array each element of a later version of it came from.
enum ElementMatching {
  /// How far an edited element is looked for among those that were inserted or removed beside it.
  private static let window: Int = 32

  /// The `id` of each element; nil unless all are objects with different ids.
  static func ids(of elements: [JSONNode]) -> [JSONNode]? {
    let key = Array("id".utf8)
    let ids = elements.compactMap { $0.object?[key] }
    return ids.count == elements.count && Set(ids).count == ids.count ? ids : nil
  }

  /// For each element of `new`, its index in `old`, or nil if it is new.
  static func origins(of new: [JSONNode], in old: [JSONNode]) -> [Int?] {
    if let oldIDs = ids(of: old), let newIDs = ids(of: new) {
      let indices = Dictionary(zip(oldIDs, old.indices)) { first, _ in first }
      return newIDs.map { indices[$0] }
    }
    let symbols = symbols(for: old + new)
    let changes = changes(in: symbols, oldCount: old.count)
    var origins = [Int?](repeating: nil, count: new.count)
    let removed = changes.flatMap(\.old)
    let (gone, added) = (Set(removed), Set(changes.flatMap(\.new)))
    let kept = new.indices.filter { !added.contains($0 + old.count) }
    for (index, origin) in zip(kept, old.indices.filter { !gone.contains($0) }) {
      origins[index] = origin
    }
    // An element that was removed in one place and added in another has moved.
    var unclaimed = Dictionary(grouping: removed.reversed()) { symbols[$0] }
    for index in new.indices where origins[index] == nil {
      origins[index] = unclaimed[symbols[index + old.count]]?.popLast()
    }

    var claimed = Set(origins.compactMap { $0 })
    func pair(_ oldRun: Range<Int>, _ newRun: Range<Int>, isInPlace: Bool) {
      let sources = oldRun.filter { !claimed.contains($0) }
      let targets = newRun.map { $0 - old.count }.filter { origins[$0] == nil }
      let (left, right) = (sources.map { old[$0] }, targets.map { new[$0] })
      for (source, target) in isInPlace ? pairsInOrder(left, right) : pairsByText(left, right) {
        origins[targets[target]] = sources[source]
        claimed.insert(sources[source])
      }
    }
    pair(old.indices, old.count..<symbols.count, isInPlace: false)
    for change in changes { pair(change.old, change.new, isInPlace: true) }
    return origins
  }

  /// The diff, or the edits in place if they explain an array of unchanged length as well.
  private static func changes(in symbols: [Int32], oldCount: Int) -> [Change] {
    var diff = Diff(symbols: symbols)
    let changes = diff.changes(from: 0..<oldCount, to: oldCount..<symbols.count)
    guard symbols.count == 2 * oldCount else { return changes }
    let edited = (0..<oldCount).filter { symbols[$0] != symbols[$0 + oldCount] }
    guard edited.count <= changes.reduce(0, { $0 + $1.old.count }) else { return changes }
    return edited.map { Change(old: $0..<$0 + 1, new: $0 + oldCount..<$0 + oldCount + 1) }
  }

  private static func symbols(for nodes: [JSONNode]) -> [Int32] {
    var table = SymbolTable()
    return nodes.enumerated().map { index, node in
      table.entry(for: index, hash: node.digest) { nodes[$0] == node }.symbol
    }
  }

  /// Pairs objects that have a member, such as a name, that no other one in either run has.
  private static func pairsByText(_ old: [JSONNode], _ new: [JSONNode]) -> [(Int, Int)] {
    /// Booleans and numbers recur by chance, so only text tells an element.
    func marks(of node: JSONNode) -> [UInt64] {
      (node.object?.members ?? []).compactMap { member in
        guard case .string(let text) = member.value.content, !text.isEmpty else { return nil }
        return mix(member.key.hash(of: member.key.indices), member.value.digest)
      }
    }
    func owners(in run: [JSONNode]) -> [UInt64: [Int]] {
      var owners: [UInt64: [Int]] = [:]
      for (index, node) in run.enumerated() {
        for mark in marks(of: node) { owners[mark, default: []].append(index) }
      }
      return owners
    }
    let (inOld, inNew) = (owners(in: old), owners(in: new))
    func partner(of node: JSONNode, in others: [UInt64: [Int]]) -> Int? {
      let unique = marks(of: node).filter { inOld[$0]?.count == 1 && inNew[$0]?.count == 1 }
      let partners = Set(unique.compactMap { others[$0]?.first })
      return partners.count == 1 ? partners.first : nil
    }
    let sources = new.map { partner(of: $0, in: inOld) }
    return old.indices.compactMap { source in
      partner(of: old[source], in: inNew).flatMap { sources[$0] == source ? (source, $0) : nil }
    }
  }

  /// Pairs each element of the shorter run with the one most like it, keeping their order.
  private static func pairsInOrder(_ old: [JSONNode], _ new: [JSONNode]) -> [(Int, Int)] {
    if old.count > new.count { return pairsInOrder(new, old).map { ($1, $0) } }
    var pairs: [(Int, Int)] = []
    var next = 0
    for (index, element) in old.enumerated() {
      let candidates = (next...new.count - (old.count - index)).prefix(window)
      let scores = candidates.map { likeness(element, new[$0]) }
      let best = scores.max() ?? 0
      guard best > 0 || !element.isContainer || old.count == new.count else { continue }
      next += (scores.firstIndex(of: best) ?? 0) + 1
      pairs.append((index, next - 1))
    }
    return pairs
  }

  /// How many of their parts two values share.
  private static func likeness(_ first: JSONNode, _ second: JSONNode) -> Int {
    if let left = first.object, let right = second.object {
      return left.members.count { right[$0.key]?.digest == $0.value.digest }
    }
    return zip(first.elements ?? [], second.elements ?? []).count { $0.digest == $1.digest }
  }
}
