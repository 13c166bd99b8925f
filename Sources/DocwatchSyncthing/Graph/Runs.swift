/// Finds the parents of what other programs have written, for which no history can vouch.
///
/// A local change raises the author's counter alone. So a version's parent is the one before it in
/// its run, or else the delivered version that has the same counters for all other devices. These
/// are one author's versions with the same such counters: one run, unless a counter was used twice.
struct Runs {
  private struct Key: Hashable {
    let author: Device
    let others: Vector
  }

  private let key: Key
  /// In the order of their counters.
  private let members: [Node]
  /// A run's id is the delivered version that it began on, or its own first if that is unknown.
  private var runs: [Node.ID]
  private var runOf: [Node.ID: Node.ID]
  private var latest: [Node.ID: Node.ID]

  static func all(in nodes: [Node.ID: Node]) -> [Runs] {
    let counted = nodes.values.filter { $0.vector != nil }
      .sorted { ($0.counter ?? 0, $0.id) < ($1.counter ?? 0, $1.id) }
    let groups = Dictionary(grouping: counted) { Key(author: $0.author, others: $0.run ?? [:]) }
    var starts: [Key: [Node.ID]] = [:]
    for author in Set(groups.keys.map(\.author)) {
      for node in counted where node.author != author {
        let others = node.vector?.without(author) ?? [:]
        starts[Key(author: author, others: others), default: []].append(node.id)
      }
    }
    return groups.map { key, members in
      let runs = starts[key] ?? []
      let own = Dictionary(uniqueKeysWithValues: zip(runs, runs))
      return Runs(key: key, members: members, runs: runs, runOf: own, latest: own)
    }
  }

  mutating func place(in graph: inout Graph) {
    for member in members {
      var first = origin(of: member.id, in: graph)
      var run = runOf[first]
      if run == nil, graph.gaps.contains(first), isMember(graph.nodes[first]) {
        run = place(&first, before: member, in: &graph)
      }
      if run == nil { runs.append(first) }
      let name = run ?? first
      (runOf[first], runOf[member.id], latest[name]) = (name, name, member.id)
    }
  }

  /// Returns the run. `first` moves back if the author's saves lead on to a version nobody knows.
  private func place(_ first: inout Node.ID, before member: Node, in graph: inout Graph) -> Node.ID?
  {
    if let after = graph.nodes[first]?.after {
      let earlier = origin(of: after, in: graph)
      if let run = runOf[earlier] {
        graph.place(first, after: [after, latest[run] ?? run], isConfirmed: true)
        return run
      }
      if earlier != after, graph.nodes[earlier] == nil {
        graph.place(first, after: [after], isConfirmed: false)
        first = earlier
      }
    }
    let possible = runs.filter { run in
      guard let start = graph.nodes[run], start.author != key.author else { return true }
      return start.vector?[key.author] ?? 0 < member.counter ?? 0
    }
    guard possible.count == 1 || key.others.isEmpty else { return nil }
    graph.place(first, after: possible.prefix(1).map { latest[$0] ?? $0 }, isConfirmed: false)
    return possible.first
  }

  /// Follows the author's exact saves back, to a version that is placed or that is not one of them.
  private func origin(of id: Node.ID, in graph: Graph) -> Node.ID {
    var id = id
    // A damaged record could hold a cycle.
    for _ in 0..<graph.nodes.count {
      guard runOf[id] == nil, let node = graph.nodes[id], isMember(node), node.isExact,
        let parent = node.after
      else { break }
      id = parent
    }
    return id
  }

  /// Whether the node can belong here: it is unknown, or has this author and no other counters that
  /// differ.
  private func isMember(_ node: Node?) -> Bool {
    node.map { $0.author == key.author && $0.run ?? key.others == key.others } ?? true
  }
}
