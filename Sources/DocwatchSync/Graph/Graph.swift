import DocwatchSystem

/// The ancestry of a file's versions, from what all devices know.
struct Graph {
  let nodes: [Version.ID: Version]
  let parents: [Version.ID: [Version.ID]]
  /// The versions that may have more ancestors than are known.
  let gaps: VersionSet
  /// The versions whose conflict a person has dealt with.
  let settled: [Version.ID]
  let counters: CounterIndex
  private let numbering: VersionSet.Numbering
  private let ancestry: Ancestry
  private let merges: VersionSet
  /// The versions beside which others stay in copies.
  private let keepers: [Version]

  /// Oldest first, for where the order shows: a content that is looked up in vain is asked for.
  var versions: [Version] { numbering.ids.compactMap { nodes[$0] } }

  /// Several devices can each have recorded a version.
  init(_ records: [Version]) {
    var nodes: [Version.ID: Version] = [:]
    for node in records { nodes[node.id, default: node].complete(from: node) }
    self.nodes = nodes
    counters = CounterIndex(nodes.values)
    numbering = VersionSet.Numbering(nodes.keys)
    let parentage = Parentage(of: nodes, numbering, counters)
    parents = parentage.parents
    gaps = VersionSet(parentage.gaps, in: numbering)
    ancestry = Ancestry(numbering) { parentage.parents[$0] ?? [] }
    settled = nodes.values.flatMap(\.notes.settles)
    merges = VersionSet(nodes.values.filter(\.notes.isMerge).map(\.id), in: numbering)
    keepers = nodes.values.filter { !$0.notes.keeps.isEmpty }
  }

  /// The lost versions whose own counters a version still has, if they did not lose on its device before it was saved,
  /// and their own parents are known.
  func lostVersions(countedIn node: Version) -> [Version.ID] {
    let saved = node.vector?[node.author] ?? .max
    return counters.owners(ofCountersIn: node).filter {
      $0.notes.hasLost && !gaps.contains($0.id)
        && $0.notes.copiedAt?[node.author]?.isClearlyAfter(saved) != false
    }.map(\.id)
  }

  /// With the versions themselves, the nearest first.
  func ancestorsInOrder(of ids: [Version.ID], avoiding avoided: some Sequence<Version.ID> = [])
    -> [Version.ID]
  {
    ancestry.reachedInOrder(from: ids, avoiding: avoided)
  }

  /// With the versions themselves.
  func ancestors(of ids: [Version.ID]) -> VersionSet { ancestry.reached(from: ids) }

  /// Whether one of two versions descends from the other.
  func areInLine(_ first: Version.ID, _ second: Version.ID) -> Bool {
    ancestors(of: [first]).contains(second) || ancestors(of: [second]).contains(first)
  }

  /// Those that are no ancestor of another, in the same order on every device. Of versions that
  /// include each other, which have the same content, one stays.
  func newest(among ids: some Sequence<Version.ID>) -> [Version.ID] {
    let ids = ids.sorted()
    var older = ancestors(of: [])
    // Each search crosses out whole lines of ancestors, so few are needed if the late come first.
    for id in ids.reversed() where !older.contains(id) {
      older = older.union(ancestors(of: [id])).subtracting(VersionSet([id], in: numbering))
    }
    return ids.filter { !older.contains($0) }
  }

  func commonAncestors(of first: [Version.ID], _ second: [Version.ID]) -> VersionSet {
    ancestors(of: first).intersection(ancestors(of: second))
  }

  /// The lowest common ancestors that are known. A settled version is none unless one side has had it whole, and the other too
  /// or has settled it: what a person has pasted from it would count as deleted on the side that lacks it. If they
  /// have settled it on a phone, both must have had it whole.
  func bases(of first: [Version.ID], _ second: [Version.ID]) -> [Version.ID] {
    let common = commonAncestors(of: first, second)
    let settled = Set(settled.map(\.hash))
    guard common.contains(where: { settled.contains($0.hash) }) else {
      return newest(among: common)
    }
    func settledParts(of node: Version) -> [Version.ID] {
      node.notes.partly.filter { settled.contains($0.hash) }
    }
    let wholeOrSettled = ancestry(omitting: settledParts)
    let whole = ancestry { settledParts(of: $0) + ($0.notes.isMerge ? [] : $0.notes.settles) }
    let sides = [first, second].map(whole.reached)
    let onPhone = Set(nodes.values.flatMap { $0.notes.settledOnPhone ?? [] })
    let shared = wholeOrSettled.reached(from: first).intersection(
      wholeOrSettled.reached(from: second))
    return newest(
      among: shared.filter { id in
        sides.count { $0.contains(id) } >= (onPhone.contains(id) ? 2 : 1)
      })
  }

  private func ancestry(omitting omitted: (Version) -> [Version.ID]) -> Ancestry {
    Ancestry(numbering) { id in
      let omitted = nodes[id].map(omitted) ?? []
      return parents[id, default: []].filter { !omitted.contains($0) }
    }
  }

  /// The versions that lead to one of two sides only.
  func between(_ first: [Version.ID], _ second: [Version.ID]) -> VersionSet {
    ancestors(of: first).symmetricDifference(ancestors(of: second))
  }

  /// The versions that were kept in a copy or settled, so that what descends from them can lack their text.
  var leftOut: Set<Version.ID> { Set(keepers.flatMap(\.notes.keeps) + settled) }

  func keptByAncestors(of ids: [Version.ID]) -> Set<Version.ID> {
    let ancestors = ancestors(of: ids)
    return Set(keepers.filter { ancestors.contains($0.id) }.flatMap(\.notes.keeps))
  }

  /// The versions that stay in copies beside a version, and those that stay beside them in turn.
  func kept(beside id: Version.ID) -> Set<Version.ID> {
    var found: Set<Version.ID> = []
    while true {
      let kept = keptByAncestors(of: [id] + found)
      if kept == found { return found }
      found = kept
    }
  }

  /// Those among the ancestors that a person has written.
  func edits(in ids: [Version.ID]) -> VersionSet { ancestors(of: ids).subtracting(merges) }
}
