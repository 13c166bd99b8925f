/// Takes moves out of a merge of values, as `LineMoves` does for text.
///
/// The three versions of a moved value are merged on their own. The result stands where the value was
/// moved to, and the value is taken out of the other two trees. What is left is a plain addition.
///
/// | The other side has             | The value is                                     |
/// |--------------------------------|--------------------------------------------------|
/// | Edited it                      | Moved, with that edit                            |
/// | Moved it to the same place     | There once                                       |
/// | Moved it elsewhere             | A conflict: it is where the side that stands has it |
/// | Deleted it, or its new place   | A conflict, likewise                             |
struct Relocations {
  private struct Relocation {
    let origin: Site
    /// Where mine and theirs have it.
    let sites: [Site?]
    /// Which of them keep it; neither if that is a conflict.
    var keepers: [Bool]
    /// Whether they are the same thing for sure, so that their contents can be merged.
    let isCertain: Bool
  }

  /// Each failed try turns at least one move into a conflict.
  private static let attempts: Int = 4

  private let roots: [Site]
  private var relocations: [Relocation] = []

  init(base: Node, mine: Node, theirs: Node) {
    roots = [base, mine, theirs].map { Site($0) }
    let searches = [1, 2].map { MoveSearch(from: roots[0], to: roots[$0]) }
    let moves = searches.map { Dictionary($0.moves) { first, _ in first } }
    for origin in searches[0].moves.map(\.origin)
      + searches[1].moves.map(\.origin).filter({ moves[0][$0] == nil })
    {
      let sites = searches.map { $0.counterpart(of: origin) }
      let own = moves.map { $0[origin] }
      let isCertain = own.allSatisfy { $0?.isCertain ?? true }
      var keepers = own.map { $0 != nil }
      if let my = own[0], let their = own[1] {
        let isSamePlace =
          searches[0].address(of: my.destination) == searches[1].address(of: their.destination)
        if isSamePlace, !origin.node.isContainer || my.destination.node == their.destination.node {
          continue
        }
        keepers = [Bool](repeating: isSamePlace && isCertain, count: 2)
      } else if let other = sites[keepers[0] ? 1 : 0] {
        // A scalar's edit is a conflict with its deletion anyway.
        let isUntouched = other.node == origin.node
        if !origin.node.isContainer || isUntouched && (origin.node.id == nil || !isCertain) {
          continue
        }
        if !isCertain { keepers = [false, false] }
      } else {
        keepers = [false, false]
      }
      relocations.append(
        Relocation(origin: origin, sites: sites, keepers: keepers, isCertain: isCertain))
    }
  }

  consuming func merge(with merger: inout ValueMerge) -> Node {
    for _ in 0..<Self.attempts {
      let attempt = Attempt(relocations, merger: merger)
      let versions = roots.map(attempt.rewritten)
      let merged =
        attempt.merger.merge(
          ValueMerge.Versions(base: versions[0], mine: versions[1], theirs: versions[2]))
        ?? versions[1]
      // Its new place may be gone, or two values may each have been moved into the other.
      let lost = attempt.relocations(missingFrom: merged)
      guard lost.isEmpty else {
        for index in lost { relocations[index].keepers = [false, false] }
        continue
      }
      merger = attempt.merger
      merger.conflicts += relocations.count { !$0.keepers.contains(true) }
      return merged
    }
    return merger.conflict(roots[1].node, roots[2].node)
  }

  private final class Attempt {
    var merger: ValueMerge
    private let relocations: [Relocation]
    /// The relocation whose merge takes each site's place; nil for a site that is taken out.
    private var rewrites: [Site: Int?] = [:]
    private var results: [Int: Node] = [:]
    /// The sites that have one of those in them.
    private var affected: Set<Site> = []

    init(_ relocations: [Relocation], merger: ValueMerge) {
      self.relocations = relocations
      self.merger = merger
      for (index, relocation) in relocations.enumerated() {
        let keepers =
          relocation.keepers.contains(true)
          ? relocation.keepers : [!merger.favorsTheirs, merger.favorsTheirs]
        for case (let site?, let isKept) in zip(
          [relocation.origin] + relocation.sites, [false] + keepers)
        {
          rewrites[site] = .some(isKept ? index : nil)
          var parent = site.parent
          while let next = parent, affected.insert(next).inserted { parent = next.parent }
        }
      }
    }

    /// The value with all rewrites within it made.
    func rewritten(_ site: Site) -> Node {
      guard affected.contains(site) else { return site.node }
      var children: [Node] = []
      for position in 0..<site.node.entryCount {
        var (key, value) = site.node.entry(at: position)
        if let child = site.children[position] {
          if let rewrite = rewrites[child] {
            guard let index = rewrite else { continue }
            value = result(of: index, at: child)
          } else {
            value = rewritten(child)
          }
        }
        children += (key.map { [$0] } ?? []) + [value]
      }
      return site.node.withChildren(children)
    }

    func relocations(missingFrom merged: Node) -> [Int] {
      let followed = relocations.indices.filter { relocations[$0].keepers.contains(true) }
      if followed.isEmpty { return [] }
      var missing = Set(followed.compactMap { results[$0]?.digest })
      func search(_ node: Node) {
        missing.remove(node.digest)
        for child in node.children where child.isContainer && !missing.isEmpty { search(child) }
      }
      search(merged)
      return followed.filter { results[$0].map { missing.contains($0.digest) } ?? true }
    }

    private func result(of index: Int, at site: Site) -> Node {
      if let known = results[index] { return known }
      // A placeholder, which ends the recursion if two values were each moved into the other.
      results[index] = site.node
      let relocation = relocations[index]
      var result = rewritten(site)
      if relocation.isCertain, let mine = relocation.sites[0], let theirs = relocation.sites[1] {
        let versions = [relocation.origin, mine, theirs].map(rewritten)
        result =
          merger.merge(
            ValueMerge.Versions(base: versions[0], mine: versions[1], theirs: versions[2]))
          ?? result
      }
      results[index] = result
      return result
    }
  }
}
