/// The ancestry of a file's versions, from the records of all devices.
struct Graph {
  private(set) var nodes: [Node.ID: Node] = [:]
  /// Also of versions that are known only as a parent.
  private(set) var parents: [Node.ID: [Node.ID]] = [:]
  /// Versions whose parent is not known.
  private(set) var gaps: Set<Node.ID> = []
  /// Versions that are placed by a vector alone, which a further record could upset.
  private var unconfirmed: Set<Node.ID> = []

  /// Several devices can each have recorded a version.
  init(_ records: [Node]) {
    for node in records { nodes[node.id, default: node].complete(from: node) }
    identifyEarlyReads()
    for node in nodes.values {
      let known = node.includes + [node.isExact ? node.after : nil].compactMap { $0 }
      parents[node.id] = known
      gaps.formUnion(known.filter { nodes[$0] == nil })
      if !node.isExact, !node.isAgreed { gaps.insert(node.id) }
    }
    for var runs in Runs.all(in: nodes) { runs.place(in: &self) }
  }

  /// Syncthing sets a delivered file's time after putting it in place. A device that has read it in
  /// between names it by the time of its arrival.
  private mutating func identifyEarlyReads() {
    for node in nodes.values {
      guard let after = node.after, nodes[after] == nil else { continue }
      let same = nodes.values.filter { $0.id.hash == after.hash && $0.author != node.author }.map(
        \.id)
      guard let meant = same.filter({ $0 < after }).max() ?? same.min() else { continue }
      nodes[node.id]?.after = meant
      unconfirmed.insert(node.id)
    }
  }

  mutating func place(_ id: Node.ID, after found: [Node.ID], isConfirmed: Bool) {
    parents[id, default: []] += found
    gaps.remove(id)
    if !isConfirmed { unconfirmed.insert(id) }
  }

  /// Whether a record that is yet to come could change the version's parents.
  func isUnsettled(_ id: Node.ID) -> Bool { gaps.contains(id) || unconfirmed.contains(id) }

  /// With the versions themselves.
  func ancestors(of ids: [Node.ID]) -> Set<Node.ID> {
    var (found, pending) = (Set(ids), ids)
    while let id = pending.popLast() {
      pending += (parents[id] ?? []).filter { found.insert($0).inserted }
    }
    return found
  }

  /// Those that are no ancestor of another, in the same order on every device. Of versions that
  /// include each other, which have the same content, one stays.
  func newest(among ids: Set<Node.ID>) -> [Node.ID] {
    var remaining = ids
    // Each search crosses out whole lines of ancestors, so few are needed if the late come first.
    for id in ids.sorted(by: >) where remaining.contains(id) {
      remaining.subtract(ancestors(of: [id]).subtracting([id]))
    }
    return remaining.sorted()
  }

  /// The lowest common ancestors. Nil if there are none, or if a gap could hide a lower one.
  func bases(of first: [Node.ID], _ second: [Node.ID]) -> [Node.ID]? {
    let sides = (ancestors(of: first), ancestors(of: second))
    let common = sides.0.intersection(sides.1)
    guard !common.isEmpty, sides.0.symmetricDifference(sides.1).isDisjoint(with: gaps) else {
      return nil
    }
    return newest(among: common)
  }
}
