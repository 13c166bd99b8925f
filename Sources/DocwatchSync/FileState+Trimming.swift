/// Each version that is remembered makes every step slower, and every record larger.
extension FileState {
  private static let mostWhileIdle: Int = 96
  private static let mostWhileMerging: Int = 192
  /// How many of the latest versions always stay.
  private static let keptCount: Int = 64

  /// Forgets the middles of long series of saves, whose ends say as much, and then the oldest versions. Every version that
  /// is held must be in the file.
  mutating func trimWhileIdle(_ graph: Graph) {
    guard nodes.count > Self.mostWhileIdle else { return }
    let order = graph.ancestorsInOrder(of: [current])
    var children: [Version.ID: [Version.ID]] = [:]
    for id in order {
      for parent in graph.parents[id] ?? [] { children[parent, default: []].append(id) }
    }
    func isMiddleOfSeries(_ id: Version.ID) -> Bool {
      guard let node = graph.nodes[id], node.notes.settles.isEmpty,
        !graph.gaps.contains(id), let parents = graph.parents[id], parents.count == 1,
        let later = children[id], later.count == 1
      else { return false }
      return [later[0], parents[0]].allSatisfy {
        graph.nodes[$0]?.vector != nil && graph.nodes[$0]?.author == node.author
      }
    }
    let latest = Self.keptCount / 2
    let kept = (order.prefix(latest) + order.dropFirst(latest).filter { !isMiddleOfSeries($0) })
      .prefix(Self.keptCount)
    forgetAll(but: Array(kept), in: graph)
    held = [current]
  }

  /// A file that several devices edit without pause always has a version to merge. What no merge of the `unmerged` versions
  /// or of the latest ones can need is forgotten all the same.
  ///
  /// One level keeps all since those have parted. But if two devices have each merged `x` and `y`, the base of their two merges is a
  /// merge of `x` and `y`. That needs a second level, with all since `x` and `y` have parted, and so on.
  mutating func trimWhileMerging(_ unmerged: [Version.ID], in graph: Graph, levels: Int) {
    guard nodes.count > Self.mostWhileMerging else { return }
    let reachable = graph.ancestors(of: unmerged + [current])
    var shared = reachable
    var starts = unmerged + graph.ancestors(of: [current]).suffix(Self.keptCount)
    for _ in 0..<levels {
      // One that is known only as a copy shares nothing with any other.
      shared = starts.filter { graph.parents[$0]?.isEmpty == false }
        .reduce(shared) { $0.intersection(graph.ancestors(of: [$1])) }
      starts = Set(reachable.subtracting(shared).flatMap { graph.parents[$0] ?? [] })
        .filter(shared.contains).sorted()
      if starts.allSatisfy({ graph.parents[$0] == [] }) { return }
    }
    guard let newestShared = shared.max() else { return }
    let kept = nodes.map(\.id).filter {
      !shared.contains($0) && ($0 > newestShared || reachable.contains($0))
    }
    forgetAll(but: kept + starts + [current], in: graph)
  }

  /// The versions that stay, however old: the last that all devices had; each device's last, which can win again or be built on;
  /// and those that are in copies or are to get one, or tell what is to become of one.
  private func lasting(in graph: Graph) -> [Version.ID] {
    let counted = graph.ancestors(of: [current]).compactMap { graph.nodes[$0] }
      .filter { $0.vector != nil }
    let lasts = Dictionary(grouping: counted, by: \.author).values.compactMap { $0.last?.id }
    let copied = Set((copies.map(\.id) + uncopied).map(\.hash))
    let keepers = nodes.filter {
      ($0.notes.keeps + $0.notes.settles).contains { copied.contains($0.hash) }
    }
    let open = graph.kept(beside: current).subtracting(graph.settled).intersection(uncopied)
    return [agreed] + lasts + copies.map(\.id) + open + keepers.map(\.id)
  }

  /// A version that loses its parent then includes its nearest ancestors that stay. Vectors may cease to show those, after a conflict.
  private mutating func forgetAll(but kept: [Version.ID], in graph: Graph) {
    let remaining = Set(kept + lasting(in: graph)).intersection(nodes.map(\.id))
    nodes.removeAll { !remaining.contains($0.id) }
    for (index, node) in nodes.enumerated() {
      let forgotten = graph.parents[node.id, default: []].filter { !remaining.contains($0) }
      if forgotten.isEmpty { continue }
      let earlier = graph.ancestors(of: forgotten).filter {
        $0 != node.id && remaining.contains($0)
      }
      nodes[index].includes.add(graph.newest(among: earlier))
    }
    held.removeAll { !remaining.contains($0) }
    uncopied.removeAll { !remaining.contains($0) }
  }
}
