import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// The merge of a version into others, against their common ancestor. The sides are ordered by hash and the
/// result holds no names or times, so every device that finds the same ancestor computes the same bytes.
struct GraphMerge {
  struct Result {
    var outcome: Fork.Outcome
    /// Whether the ancestor is a guess.
    var isInferred: Bool = false
  }

  /// How deep ancestors are merged with each other to get a base.
  private static let mostDepth: Int = 8
  /// How many saves are replayed one by one.
  private static let mostSaves: Int = 32

  let graph: Graph
  let syntax: FileSyntax
  let archive: Archive
  let device: Device
  /// The devices that run Docwatch, this one too.
  let docwatchDevices: [Device]
  /// The one neighbour without Docwatch, if there is no other.
  let onlyPlainDevice: Device?
  /// The devices that are known to have written any file in the folder.
  let writingDevices: Set<Device>
  /// Whether all the other Docwatch devices have told what they know.
  let haveAllPeersAnswered: Bool
  /// Whether no other Docwatch device can have removed a copy of the phone's without word of that here.
  let arePhonesCopiesKnown: Bool
  /// The versions whose conflict copies are still there.
  let copied: [Version.ID]
  /// Asked when the common ancestor's content is lacking. If it says yes, nothing is merged.
  var waitsForAncestor: () -> Bool = { false }

  /// Merges a version into `merged`, which is the merge of `heads`.
  func merge(
    _ version: Version.ID, _ content: Data, into merged: Data, of heads: [Version.ID],
    depth: Int = 0
  )
    -> Result
  {
    let fork = Fork(merged, against: content, syntax: syntax)
    if content == merged { return Result(outcome: fork.unmerged()) }
    let bases =
      evidentAncestors(of: version, in: heads) ?? bases(of: version, heads)
    let base = self.base(bases, of: version, heads, depth: depth)
    if base == nil, !bases.isEmpty, waitsForAncestor() { return Result(outcome: fork.unmerged()) }
    let isProven = graph.between([version], heads).isDisjoint(with: graph.gaps)
    var result: Result
    if let base, isProven || base == content {
      result = Result(outcome: fork.merge(from: base))
    } else if let early = mergeAtGap(version, content, into: merged, of: heads, depth: depth) {
      result = early
    } else {
      result = infer(
        fork, version, heads, above: base == nil ? [] : bases, base: base, depth: depth)
    }
    if !result.outcome.isComplete, let used = result.outcome.base {
      let hash = ContentHash(of: used)
      let start =
        used == base ? bases : graph.nodes.keys.filter { $0.hash == hash }.sorted().suffix(1)
      result.outcome =
        fork.merge(from: used, replaying: saves(from: start, to: version), ofWinner: false)
        ?? fork.merge(from: used, replaying: saves(from: start, to: heads[0]), ofWinner: true)
        ?? result.outcome
    }
    if syntax.kind == .newest, !result.outcome.isComplete {
      let later = isLater(version, than: merged, of: heads) ? content : merged
      result = Result(outcome: Fork(later, against: later, syntax: syntax).unmerged())
    }
    return result
  }

  /// The first version after a gap shows best what it was made from: later saves have deleted some of that. So if
  /// there is one gap, that version is merged first, and then the saves that have followed it.
  private func mergeAtGap(
    _ version: Version.ID, _ content: Data, into merged: Data, of heads: [Version.ID], depth: Int
  ) -> Result? {
    let gaps = graph.between([version], heads).intersection(graph.gaps)
    guard gaps.count == 1, let gap = gaps.max(), gap != version, !heads.contains(gap),
      gap.hash != nil, let first = self.content(of: gap), depth < Self.mostDepth
    else { return nil }
    let isInHeads = graph.ancestors(of: heads).contains(gap)
    let other = isInHeads ? [version] : heads
    guard graph.bases(of: [gap], other) == graph.bases(of: [version], heads) else { return nil }
    let early =
      isInHeads
      ? merge(version, content, into: first, of: [gap], depth: depth + 1)
      : merge(gap, first, into: merged, of: heads, depth: depth + 1)
    let fork = Fork(early.outcome.content, against: isInHeads ? merged : content, syntax: syntax)
    let outcome = fork.merge(from: first)
    return early.outcome.isComplete && outcome.isComplete
      ? Result(outcome: outcome, isInferred: true) : nil
  }

  /// The contents that lie between some versions and a descendant of them all, oldest first.
  private func saves(from start: [Version.ID], to end: Version.ID) -> [Data] {
    let path = sequence(first: end) { id in
      graph.parents[id]?.last {
        !start.contains($0) && graph.ancestors(of: [$0]).isSuperset(of: start)
      }
    }
    let between = Array(path.dropFirst().prefix(Self.mostSaves + 1))
    guard !start.isEmpty, between.count <= Self.mostSaves else { return [] }
    return between.reversed().compactMap { $0.hash.flatMap(archive.content) }
  }

  /// If a device has merged a part of a version that a person has rejected meanwhile, that merge is the base. So the
  /// part goes again.
  private func bases(of version: Version.ID, _ heads: [Version.ID]) -> [Version.ID] {
    let all = graph.newest(among: graph.commonAncestors(of: [version], heads))
    return all.count > 1 && writtenMerge(of: all, for: version, heads) != nil
      ? all : graph.bases(of: [version], heads)
  }

  /// Several ancestors stand for their merge: one that a device has written, or else a new one.
  func base(
    _ bases: [Version.ID], of version: Version.ID, _ heads: [Version.ID], depth: Int
  ) -> Data? {
    guard let first = bases.first else { return nil }
    if bases.count > 1, let written = writtenMerge(of: bases, for: version, heads) {
      return written
    }
    guard var merged = content(of: first), depth < Self.mostDepth else { return nil }
    for index in bases.indices.dropFirst() where bases[index].hash != nil {
      guard let next = content(of: bases[index]) else { return nil }
      let result = merge(
        bases[index], next, into: merged, of: Array(bases[..<index]), depth: depth + 1)
      merged = result.outcome.content
    }
    return merged
  }

  /// Two devices can each have merged the same versions, and not quite alike. What the merge that is not the
  /// base has in addition counts as an edit, so the base is the one that has left out the most.
  private func writtenMerge(of bases: [Version.ID], for version: Version.ID, _ heads: [Version.ID])
    -> Data?
  {
    let edits = graph.edits(in: bases)
    let merges = (graph.ancestorsInOrder(of: [version]) + graph.ancestorsInOrder(of: heads))
      .filter { graph.nodes[$0]?.notes.isMerge == true && graph.edits(in: [$0]) == edits }
    let leftOut = merges.map { graph.keptByAncestors(of: [$0]).count }
    return zip(merges, leftOut).lazy.filter { $0.1 == leftOut.max() }
      .compactMap { content(of: $0.0) }.first
  }

  /// Under the rule `newest`. A merge is written later than any save in it, so its own time does not count.
  private func isLater(_ version: Version.ID, than merged: Data, of heads: [Version.ID]) -> Bool {
    func saved(_ hash: ContentHash?, in ids: [Version.ID]) -> Version.ID? {
      graph.edits(in: ids).filter { $0.hash == hash }.max()
    }
    guard let other = saved(ContentHash(of: merged), in: heads) else { return true }
    return saved(version.hash, in: [version]) ?? version > other
  }

  func content(of version: Version.ID) -> Data? {
    version.hash.map(archive.content) ?? Data()
  }
}
