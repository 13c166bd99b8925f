import DocwatchSystem

/// The ancestry of a file's versions, from what all devices know. A version's parent comes from:
///
/// | Source          | Example                                         | Is that all its ancestry? |
/// |-----------------|-------------------------------------------------|---------------------------|
/// | Its author      | Docwatch has saved it over `v`                  | Yes                       |
/// | One counter     | The phone's `{A:5, P:9}` follows `{A:5}`        | Yes                       |
/// | Several         | `{A:5, B:7, P:9}` comes some way after `{A:5}`  | No: a gap                 |
/// | Nothing         | A conflict copy that a phone has made           | No: a gap                 |
///
/// The winner of a conflict gets the loser's counters with the next save on the loser's device. So that one
/// vector covers another proves nothing: a counter leads only to the version that has that very counter,
/// and not to one that has lost, whose device may have used the counter again.
struct Graph {
  private(set) var nodes: [Version.ID: Version] = [:]
  private(set) var parents: [Version.ID: [Version.ID]] = [:]
  /// The versions that may have more ancestors than are known.
  private(set) var gaps: Set<Version.ID> = []
  private let counters: CounterIndex

  /// Oldest first, for where the order shows: a content that is looked up in vain is asked for.
  var versions: [Version] { nodes.values.sorted { $0.id < $1.id } }

  /// Several devices can each have recorded a version.
  init(_ records: [Version]) {
    for node in records { nodes[node.id, default: node].complete(from: node) }
    counters = CounterIndex(nodes.values)
    for node in nodes.values {
      var found = node.includes + node.notes.partly
      let after = node.after.flatMap { nodes[$0] }
      let direct = counters.directParent(of: node)
      if let after, node.isExact {
        found.append(after.id)
        // Its author has dropped saves from between the two, and another device knows one of them.
        if let direct, direct.author == node.author, direct.id != after.id, !direct.notes.hasLost {
          found.append(direct.id)
        }
      } else {
        let earlier =
          direct.map { [$0] }
          ?? counters.owners(ofCountersIn: node).filter { !$0.notes.hasLost }
        found += earlier.map(\.id)
        if direct == nil { gaps.insert(node.id) }
      }
      parents[node.id] = found.filter { nodes[$0] != nil }
    }
    for (id, original) in gaps.compactMap({ id in original(of: id).map { (id, $0) } }) {
      parents[id]?.append(original)
      gaps.remove(id)
    }
  }

  /// Syncthing sets a file's time only after it has delivered it. Whoever reads it in between finds a known content
  /// with a later time and no author. That is no new version, unless it can be the undoing of a later save.
  private func original(of id: Version.ID) -> Version.ID? {
    guard let node = nodes[id], node.author.isEmpty, !node.notes.hasLost,
      let original = nodes.keys.filter({ $0.hash == id.hash && $0 < id }).max(),
      nodes[original]?.isExact == true
    else { return nil }
    // Only Docwatch gets a save out that soon, and it would tell of that.
    let isSoon = id.modified - original.modified < .seconds(3)
    return isSoon || !parents.contains { $0.key < id && $0.value.contains(original) }
      ? original : nil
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
  func ancestorsInOrder(of ids: [Version.ID], avoiding avoided: Set<Version.ID> = []) -> [Version
    .ID]
  {
    var (seen, found, index) = (avoided.union(ids), ids, 0)
    while index < found.count {
      found += (parents[found[index]] ?? []).filter { seen.insert($0).inserted }
      index += 1
    }
    return found
  }

  /// With the versions themselves.
  func ancestors(of ids: [Version.ID]) -> Set<Version.ID> { Set(ancestorsInOrder(of: ids)) }

  /// With the version itself.
  func descendants(of id: Version.ID) -> Set<Version.ID> {
    var reversed = self
    reversed.parents = [:]
    for (child, own) in parents {
      for parent in own { reversed.parents[parent, default: []].append(child) }
    }
    return reversed.ancestors(of: [id])
  }

  /// Whether one of two versions descends from the other.
  func areInLine(_ first: Version.ID, _ second: Version.ID) -> Bool {
    ancestors(of: [first]).contains(second) || ancestors(of: [second]).contains(first)
  }

  /// Those that are no ancestor of another, in the same order on every device. Of versions that
  /// include each other, which have the same content, one stays.
  func newest(among ids: Set<Version.ID>) -> [Version.ID] {
    var remaining = ids
    // Each search crosses out whole lines of ancestors, so few are needed if the late come first.
    for id in ids.sorted(by: >) where remaining.contains(id) {
      remaining.subtract(ancestorsInOrder(of: [id]).dropFirst())
    }
    return remaining.sorted()
  }

  func commonAncestors(of first: [Version.ID], _ second: [Version.ID]) -> Set<Version.ID> {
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
    let wholeOrSettled = omittingParents { $0.notes.partly.filter { settled.contains($0.hash) } }
    let whole = wholeOrSettled.omittingParents { $0.notes.isMerge ? [] : $0.notes.settles }
    let sides = [first, second].map(whole.ancestors)
    let onPhone = Set(nodes.values.flatMap { $0.notes.settledOnPhone ?? [] })
    return newest(
      among: wholeOrSettled.commonAncestors(of: first, second).filter { id in
        sides.count { $0.contains(id) } >= (onPhone.contains(id) ? 2 : 1)
      })
  }

  private func omittingParents(_ omitted: (Version) -> [Version.ID]) -> Graph {
    var graph = self
    for node in nodes.values { graph.parents[node.id]?.removeAll(where: omitted(node).contains) }
    return graph
  }

  /// The versions that lead to one of two sides only.
  func between(_ first: [Version.ID], _ second: [Version.ID]) -> Set<Version.ID> {
    ancestors(of: first).symmetricDifference(ancestors(of: second))
  }

  /// The versions whose conflict a person has dealt with.
  var settled: [Version.ID] { nodes.values.flatMap(\.notes.settles) }

  /// The versions that were kept in a copy or settled, so that what descends from them can lack their text.
  var leftOut: Set<Version.ID> { Set(nodes.values.flatMap(\.notes.keeps) + settled) }

  func keptByAncestors(of ids: [Version.ID]) -> Set<Version.ID> {
    Set(ancestors(of: ids).flatMap { nodes[$0]?.notes.keeps ?? [] })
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
  func edits(in ids: [Version.ID]) -> Set<Version.ID> {
    ancestors(of: ids).filter { nodes[$0]?.notes.isMerge != true }
  }
}
