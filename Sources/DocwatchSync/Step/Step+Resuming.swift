import DocwatchFormats
import DocwatchHistory
import FoundationEssentials

/// A merge is not written if the file has changed meanwhile. One that takes longer than the pauses between saves would then
/// never be. So the next step goes on from it, and has only the latest saves to bring in.
extension Step {
  /// The merge of the file and the one that was not written. Nil unless their ancestor is proven, and they do not overlap.
  mutating func resumedDraft() -> Draft? {
    guard let unwritten = seen.unwritten, let replaced = unwritten.source.heads.first,
      let lacking = stillLacking(of: unwritten.source.heads)
    else { return nil }
    let graph = graph()
    let bases = graph.bases(of: [state.current], [replaced])
    guard bases.count == 1, graph.bases(of: [state.current], unwritten.source.heads) == bases,
      graph.between([state.current], [replaced]).isDisjoint(with: graph.gaps),
      peers(awaitedFor: replaced).isEmpty, !lacking.contains(where: { isSuperseded($0) }),
      let contents = archive.contents(of: [bases[0], state.current])
    else { return nil }
    let outcome = Fork(contents[1], against: unwritten.content, syntax: archive.syntax(seen.path))
      .merge(from: contents[0])
    guard outcome.isComplete, outcome.content != contents[1] else { return nil }
    var source = unwritten.source
    if lacking.contains(replaced) { source.versions += graph.nodes[replaced].map { [$0] } ?? [] }
    return Draft(content: outcome.content, heads: [state.current] + lacking, source: source)
  }

  /// Those of a merge's versions that the file lacks. Nil if any has been dealt with since, by a merge or by a person. The one
  /// that it was to replace has either been built on, or has lost.
  private mutating func stillLacking(of heads: [Version.ID]) -> [Version.ID]? {
    let graph = graph()
    let included = graph.ancestors(of: [state.current])
    let waiting = graph.ancestors(of: state.waits.map(\.version)).subtracting(included)
    let lacking = Array(heads.dropFirst(included.contains(heads[0]) ? 1 : 0))
    return waiting.isSuperset(of: lacking) && graph.leftOut.isDisjoint(with: lacking)
      ? lacking : nil
  }
}
