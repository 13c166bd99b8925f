import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Where the graph has a gap, it lists the versions that can be the ancestor, and the content chooses.
extension GraphMerge {
  /// How many versions from beside the common ancestors are tried. Each costs a merge.
  private static let mostBeside: Int = 8

  /// `bases` are the lowest common ancestors that are known, and `base` is their content.
  func infer(
    _ fork: Fork, _ version: Version.ID, _ heads: [Version.ID], above bases: [Version.ID],
    base: Data?, depth: Int
  )
    -> Result
  {
    let sides = [heads, [version]]
    let history = archive.versions()
    // A version that is not known to have lost can be the ancestor itself, if the vectors allow that.
    let (winner, loser) = (graph.nodes[heads[0]], graph.nodes[version])
    let mayBeIncluded =
      loser?.notes.hasLost == false && winner?.vector?.covers(loser?.vector ?? [:]) == true
    // History follows the side that has been on this device's disk. It has no entry for a new time that was given here.
    let isOwn = loser?.author == device && loser?.vector != nil
    let followsLoser = history.contains { $0.id == version || isOwn && $0.hash == version.hash }
    var lists = [
      candidates(
        of: heads, for: [version], above: bases, leavingOut: heads.count == 1 ? heads[0] : nil,
        history: followsLoser ? [] : history, depth: depth),
      candidates(
        of: [version], for: heads, above: bases, leavingOut: mayBeIncluded ? nil : version,
        history: followsLoser ? history : [], depth: depth),
    ]
    if let base { lists = lists.map { [Fork.Candidate(base, past: .oneSave)] + $0 } }

    let counters = sides.map { side in
      Set(side.flatMap { Array((graph.nodes[$0]?.vector ?? [:]).keys) })
    }
    let areBothNew =
      bases.isEmpty && !counters.contains([]) && counters[0].isDisjoint(with: counters[1])
    let outcome =
      lists.joined().isEmpty
      ? fork.mergeWithoutAncestor(areBothNew: areBothNew || history.first?.wasSeenCreated == true)
      : fork.merge(inferringFrom: lists[0], lists[1], shared: base, areBothNew: areBothNew)
    return Result(outcome: outcome, isInferred: true)
  }

  /// The ancestors of one side from which the other can descend, oldest first. `history` adds those that the
  /// graph has forgotten. One that is not known to descend from `bases` stands for its merge with them, since the other side would have both.
  private func candidates(
    of side: [Version.ID], for other: [Version.ID], above bases: [Version.ID],
    leavingOut excluded: Version.ID?, history: [PastVersion], depth: Int
  ) -> [Fork.Candidate] {
    let shared = graph.ancestors(of: bases)
    let others = graph.ancestors(of: other).subtracting(shared).compactMap { graph.nodes[$0] }
    let gaps = others.filter { graph.gaps.contains($0.id) }
    let latestGap = gaps.map(\.id).max()
    // A version is written after its ancestors. Clocks can be wrong, so vectors are asked too.
    // A coarse time is up to two seconds early.
    let written = latestGap?.modified ?? .distantPast
    func isInTime(_ id: Version.ID) -> Bool {
      latestGap != nil
        && id.modified < written + (written.isCoarse ? Timestamp.coarsestStep : .zero)
    }
    let leftOut = graph.leftOut.subtracting(side)
    let own = Set(
      graph.ancestorsInOrder(of: side, avoiding: leftOut).filter { !shared.contains($0) })
    // One that only seems too late, by a fast clock, shows in a descendant that is in time.
    let inTime = graph.ancestors(of: own.filter(isInTime))
    var beside: [Version.ID] = []
    let ranked: [(rank: Int, node: Version)] = own.compactMap { id in
      guard let node = graph.nodes[id], id != excluded else { return nil }
      // A series of saves on one device can pass through a version that only a copy has told of.
      let isSkipped =
        node.vector == nil && others.contains { $0.author == node.author && !$0.isExact }
      let ancestors = graph.ancestors(of: [id])
      let vectors = ancestors.compactMap { graph.nodes[$0]?.vector }
      let isLater = gaps.allSatisfy { gap in
        gap.vector.map { earlier in vectors.contains { $0.covers(earlier) } } == true
      }
      guard isSkipped || inTime.contains(id) && !isLater else { return nil }
      if ancestors.isSuperset(of: bases) { return (ancestors.count, node) }
      if depth == 0, id.hash != nil { beside.append(id) }
      return nil
    }
    let start = bases.isEmpty ? 0 : history.lastIndex { bases.contains($0.id) } ?? history.count
    let end = history.lastIndex { own.contains($0.id) } ?? history.count
    let known = Set(graph.nodes.keys.map(\.hash))
    let forgotten = history[min(start, end)..<end].filter {
      !known.contains($0.hash) && isInTime($0.id)
    }
    let copies = graph.versions.filter {
      ($0.notes.hasLost || leftOut.contains($0.id))
        && (!other.contains($0.id) || !copied.contains($0.id))
    }.map(\.id)
    // A daemon that has seen a save has compared it with Syncthing's copies.
    let uncompared = copies.filter(leftOut.contains)
    let recorded = Dictionary(history.map { ($0.id, $0) }) { first, _ in first }
    let possible = Set(shared).union(ranked.map(\.node.id))
    var versions = ranked.map { rank, node in
      let isWhole = node.after.map(possible.contains) == true && bringsBack(node, textOf: others)
      var past = describe(
        node, after: isWhole ? node.includes : graph.parents[node.id] ?? [],
        recorded: recorded[node.id],
        copies: node.notes.isOneSave ? uncompared : copies,
        mayBeLater: node.id.modified >= written)
      past.wasDelivered = other.count == 1 && wasDelivered(node, beforeCopy: other[0])
      return (rank: rank, past: past)
    }
    var joined: [ContentHash: Data] = [:]
    var guessing = self
    guessing.waitsForAncestor = { false }
    for id in beside.sorted().suffix(Self.mostBeside) {
      let both = graph.newest(among: Set(bases + [id]))
      guard let content = guessing.base(both, of: other[0], side, depth: depth + 1) else {
        continue
      }
      let hash = ContentHash(of: content)
      joined[hash] = content
      let past = PastVersion(
        hash, modified: id.modified, after: [nil], isOneSave: false, isNew: false)
      versions.append((graph.ancestors(of: both).count, past))
    }
    versions.sort { ($0.rank, $0.past.id) < ($1.rank, $1.past.id) }
    return PastVersion.candidates(
      forgotten + versions.map(\.past), after: Set(bases.compactMap(\.hash))
    ) { joined[$0] ?? archive.content($0) }
  }

  /// `copies` are the conflict copies from which people may have taken lines by hand.
  private func describe(
    _ node: Version, after parents: [Version.ID], recorded: PastVersion?,
    copies: [Version.ID], mayBeLater: Bool
  ) -> PastVersion {
    if parents.isEmpty, let recorded, recorded.isNew || node.vector?.count == 1 { return recorded }
    // The first version has only its author's counter, but so has a later one whose parent is not known.
    let isFirst =
      parents.isEmpty && node.vector?.count == 1
      && !graph.nodes.values.contains {
        $0.author == node.author && $0.id.hash != nil && $0.id < node.id
      }
    // That the other side has a text which a merge has brought does not show that it has had that merge.
    let new =
      copies.isEmpty || node.notes.isMerge
      ? [] : archive.lines(of: node.id, addedTo: parents)
    let isPasted =
      node.notes.mayBePasted
      // Each content that is looked up is asked for, and waited for.
      || !new.isEmpty
        && copies.contains {
          canHaveExisted($0, before: node) && !archive.lines(of: $0).isDisjoint(with: new)
        }
    // Any version can have come between a parent and a save that its daemon has missed.
    let known = docwatchDevices.contains(node.author) && !node.isExact ? [] : parents.map(\.hash)
    return PastVersion(
      node.id.hash, modified: node.id.modified,
      after: known + (known.isEmpty || isPasted || mayBeLater ? [nil] : []),
      isOneSave: node.notes.isOneSave,
      isNew: isFirst)
  }

  /// Nothing is pasted from a copy that came later. If one only seems later, by a wrong clock, a daemon that has seen the save has
  /// noted that.
  private func canHaveExisted(_ copy: Version.ID, before node: Version) -> Bool {
    let isLater = node.notes.isOneSave && copy.modified > node.id.modified
    return !isLater && !graph.ancestors(of: [copy]).contains(node.id)
  }

  /// Whether a version is the one merge through which an earlier version by the author of `others` can have come
  /// back to that device. If it has some of that text again, it has had all of it.
  private func bringsBack(_ node: Version, textOf others: [Version]) -> Bool {
    guard haveAllPeersAnswered, node.notes.isMerge, node.notes.keeps.isEmpty,
      node.includes.count == 1,
      let author = graph.nodes[node.includes[0]]?.author
    else { return false }
    return others.allSatisfy { $0.author == author }
      && graph.nodes.values.allSatisfy { !$0.notes.isMerge || graph.areInLine($0.id, node.id) }
  }
}

extension PastVersion {
  fileprivate var id: Version.ID { Version.ID(hash: hash, modified: modified) }
}
