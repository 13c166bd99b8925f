/// Each version that is remembered makes every step slower, and every record larger.
extension FileState {
  /// Once there are more versions than `before`, they are trimmed to `after`.
  private static let mostVersions: (before: Int, after: Int) = (96, 64)
  private static let mostVersionsWhileBusy: Int = 192
  /// Several bases are merged with each other, from bases of their own, and so on.
  private static let levelsOfBases: Int = 3

  /// Forgets the middles of long series of saves, whose ends say as much, and then the oldest versions. Every version that
  /// is held must be in the file.
  mutating func trim(_ graph: Graph) {
    guard nodes.count > Self.mostVersions.before else { return }
    let order = graph.ancestorsInOrder(of: [current])
    var children: [Version.ID: [Version.ID]] = [:]
    for id in order {
      for parent in graph.parents[id] ?? [] { children[parent, default: []].append(id) }
    }
    func isMiddleOfSeries(_ id: Version.ID) -> Bool {
      guard let node = graph.nodes[id], id != agreed, node.notes.settles.isEmpty,
        !graph.gaps.contains(id), let parents = graph.parents[id], parents.count == 1,
        let later = children[id], later.count == 1
      else { return false }
      return [later[0], parents[0]].allSatisfy {
        graph.nodes[$0]?.vector != nil && graph.nodes[$0]?.author == node.author
      }
    }
    let latest = Self.mostVersions.after / 2
    let kept = (order.prefix(latest) + order.dropFirst(latest).filter { !isMiddleOfSeries($0) })
      .prefix(Self.mostVersions.after)
    let spared = landmarks(in: graph).subtracting(kept).sorted()
    for id in spared {
      let heir = kept.last { graph.ancestors(of: [$0]).contains(id) } ?? current
      self[heir]?.includes.add([id])
    }
    forgetAll(but: Set(kept + spared))
    held = [current]
  }

  /// A file that several devices edit without pause always has a version to merge. What lies before every base that the
  /// `needed` versions and the latest ones can have is forgotten all the same.
  mutating func trim(_ graph: Graph, before needed: [Version.ID]) {
    guard nodes.count > Self.mostVersionsWhileBusy else { return }
    let alive = graph.ancestors(of: needed + [current])
    var past = alive
    var border = needed + graph.ancestors(of: [current]).suffix(Self.mostVersions.after)
    for _ in 0..<Self.levelsOfBases {
      past = border.reduce(past) { $0.intersection(graph.ancestors(of: [$1])) }
      border = Set(alive.subtracting(past).flatMap { graph.parents[$0] ?? [] })
        .filter(past.contains).sorted()
    }
    guard let last = past.max() else { return }
    let spared = landmarks(in: graph).union(border).filter(past.contains).sorted()
    for id in graph.newest(among: spared) {
      self[id]?.includes.add(spared.filter { $0 != id && graph.ancestors(of: [id]).contains($0) })
    }
    let kept = nodes.map(\.id).filter { !past.contains($0) && ($0 > last || alive.contains($0)) }
    forgetAll(but: Set(kept + spared))
  }

  /// Those of the file's ancestors that stay, however old: the ones in copies, and each device's last, which can win again or be built on.
  private func landmarks(in graph: Graph) -> Set<Version.ID> {
    let merged = graph.ancestors(of: [current])
    let counted = merged.compactMap { graph.nodes[$0] }.filter { $0.vector != nil }
    let lasts = Dictionary(grouping: counted, by: \.author).values.compactMap { $0.last?.id }
    return Set(lasts + copies.map(\.id).filter(merged.contains))
  }

  private mutating func forgetAll(but kept: Set<Version.ID>) {
    let remaining = kept.union(copies.map(\.id))
    nodes.removeAll { !remaining.contains($0.id) }
    held.removeAll { !remaining.contains($0) }
    uncopied.removeAll { !remaining.contains($0) }
  }
}
