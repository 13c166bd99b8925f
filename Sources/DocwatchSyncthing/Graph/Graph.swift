/// The ancestry of a file's versions.
///
/// One vector covering another does not make it a descendant: a device's counter goes on rising
/// after its version has lost a conflict. But a local change raises the author's counter alone. So a
/// version's parent is the one before it in its run, or else the delivered version that has the same
/// counters for all other devices. That follows from the vectors, whoever has recorded them.
struct Graph {
  private struct Run: Hashable {
    let author: Device
    let others: Vector
  }

  private(set) var nodes: [Node.ID: Node] = [:]
  private var parents: [Node.ID: [Node.ID]] = [:]
  /// Versions with a parent that nobody has recorded.
  private var gaps: Set<Node.ID> = []

  /// Several devices can each have recorded a version.
  init(_ records: [Node]) {
    for node in records {
      let known = nodes[node.id]?.includes ?? []
      nodes[node.id, default: node].includes = known + node.includes.filter { !known.contains($0) }
    }
    let runs = Dictionary(grouping: nodes.keys) { Run(author: $0.author, others: $0.run) }
    var starts: [Run: Node.ID] = [:]
    for author in Set(runs.keys.map(\.author)) {
      for id in nodes.keys where id.step == 0 && id.author != author {
        starts[Run(author: author, others: id.vector.without(author))] = id
      }
    }
    for (run, members) in runs {
      var previous = starts[run]
      for id in members.sorted(by: { $0.placeInRun < $1.placeInRun }) {
        let includes = nodes[id]?.includes ?? []
        if (previous == nil && !run.others.isEmpty)
          || includes.contains(where: { nodes[$0] == nil })
        {
          gaps.insert(id)
        }
        parents[id] = [previous].compactMap { $0 } + includes.filter { nodes[$0] != nil }
        previous = id
      }
    }
  }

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
  func newest(among ids: Set<Node.ID>) -> [Node] {
    var remaining = ids
    // Each search crosses out whole lines of ancestors, so few are needed if the late come first.
    let ordered = ids.compactMap { nodes[$0] }.sorted {
      ($0.modified ?? .max) > ($1.modified ?? .max)
    }
    for node in ordered where remaining.contains(node.id) {
      remaining.subtract(ancestors(of: [node.id]).subtracting([node.id]))
    }
    return remaining.compactMap { nodes[$0] }.sorted {
      ($0.hash?.description ?? "") < ($1.hash?.description ?? "")
    }
  }

  /// The lowest common ancestors. Nil if there are none, or if a gap could hide a lower one.
  func bases(of first: [Node.ID], _ second: [Node.ID]) -> [Node]? {
    let sides = (ancestors(of: first), ancestors(of: second))
    let common = sides.0.intersection(sides.1)
    guard !common.isEmpty, sides.0.symmetricDifference(sides.1).isDisjoint(with: gaps) else {
      return nil
    }
    return newest(among: common)
  }
}
