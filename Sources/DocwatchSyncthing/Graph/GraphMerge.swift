import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import FoundationEssentials

/// The merge of two versions against their common ancestor. The sides are ordered by hash and the
/// result holds no names or times, so every device computes the same bytes.
struct GraphMerge {
  enum Obstacle: Error {
    case overlap, noAncestor
    /// Another device has to supply this content first.
    case needs(ContentHash)
  }

  let graph: Graph
  let syntax: FileSyntax
  /// Nil if this device does not have it.
  let fetch: (ContentHash) throws -> Data?

  /// Merges a version into `merged`, which is the merge of `heads`.
  func merge(_ version: Node.ID, into merged: Data, of heads: [Node.ID]) throws -> Data {
    guard let bases = graph.bases(of: [version], heads) else {
      return try newest(version, or: merged, of: heads, failing: .noAncestor)
    }
    if bases.allSatisfy({ $0.hash == version.hash }) { return merged }
    let (content, hash) = (try content(of: version), ContentHash(of: merged))
    if bases.allSatisfy({ $0.hash == hash }) { return content }
    guard !syntax.isWhole, FileDiff.isText([UInt8](content)), FileDiff.isText([UInt8](merged))
    else {
      return try newest(version, or: merged, of: heads, failing: .overlap)
    }
    return try merge(content, merged, from: base(bases, depth: 0))
  }

  /// Whether `content` has every change that leads from one version to another.
  func content(_ content: Data, hasChangesFrom start: Node.ID, to end: Node.ID) throws -> Bool {
    let base = try self.content(of: start)
    return syntax.mergeCleanly(base: base, content, try self.content(of: end)) == content
  }

  /// Whether one of the versions that seem to descend from `version` has its edit. A vector alone does
  /// not prove that, since the winner of a conflict takes over the loser's counters too. If nothing is
  /// known to come before `version`, it has no edit to look for.
  func isEdit(of version: Node.ID, inAnyOf descendants: Set<Node.ID>) -> Bool {
    guard let before = graph.nodes[version]?.after else { return !descendants.isEmpty }
    // The earliest are the least likely to have changed the same text again.
    return descendants.sorted().prefix(8).contains {
      (try? content(content(of: $0), hasChangesFrom: before, to: version)) == true
    }
  }

  func content(of node: Node.ID) throws -> Data {
    guard let hash = node.hash else { throw Obstacle.noAncestor }
    guard let content = try fetch(hash) else { throw Obstacle.needs(hash) }
    return content
  }

  /// Under the rule `newest`, the content of the later save. A merge is written later than any save
  /// in it, so its own time does not count.
  private func newest(
    _ version: Node.ID, or merged: Data, of heads: [Node.ID], failing obstacle: Obstacle
  ) throws -> Data {
    guard syntax.kind == .newest else { throw obstacle }
    let hash = ContentHash(of: merged)
    let saves = graph.ancestors(of: heads).filter {
      $0.hash == hash && graph.nodes[$0]?.includes.isEmpty != false
    }
    return saves.contains { $0 > version } ? merged : try content(of: version)
  }

  /// Several ancestors are merged with each other first.
  private func base(_ bases: [Node.ID], depth: Int) throws -> Data {
    var merged = try content(of: bases[0])
    for index in bases.indices.dropFirst() {
      guard depth < 32, let lower = graph.bases(of: Array(bases[..<index]), [bases[index]])
      else {
        throw Obstacle.noAncestor
      }
      merged = try merge(merged, content(of: bases[index]), from: base(lower, depth: depth + 1))
    }
    return merged
  }

  private func merge(_ first: Data, _ second: Data, from base: Data) throws -> Data {
    let sides = ContentHash(of: first) < ContentHash(of: second) ? (first, second) : (second, first)
    var options = MergeOptions()
    options.isOrderLoose = true
    let merged = syntax.merge([base, sides.0, sides.1].map { [UInt8]($0) }, options: options)
    guard merged.conflicts == 0 else { throw Obstacle.overlap }
    return Data(merged.bytes)
  }
}
