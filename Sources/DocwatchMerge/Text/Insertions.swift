/// Combines two runs of lines that were inserted at one place.
///
/// | First            | Second           | Result                                      |
/// |------------------|------------------|---------------------------------------------|
/// | `- a`            | `- b`            | Both, in that order                         |
/// | `## Home`, `- a` | `- b`            | `- b` first: it continues the heading above |
/// | `## Home`, `- a` | `## Home`, `- b` | The heading once, then both                 |
/// | `- a`, `## Home` | `- b`, `## Work` | Nil: either order misplaces an item         |
struct Insertions {
  /// What two lines must agree in to be the same line.
  private struct Identity: Hashable {
    var symbols: ArraySlice<Int32>
    /// The identity of the line that it belongs to, if that was inserted too.
    var owner: Int?
    var ordinal: Int = 0
  }

  let lines: Tokens
  let hasBlocks: Bool

  /// `nextDepth` is the depth of the first line after the place.
  func weave(_ first: Range<Int>, _ second: Range<Int>, nextDepth: Int?) -> [Range<Int>]? {
    var known: [Identity: Int] = [:]
    let (mine, theirs) = (identities(of: first, &known), identities(of: second, &known))
    var shared = Set(mine).intersection(theirs)
    // Two blocks that have only braces or blank lines in common are two blocks.
    if !zip(first, mine).contains(where: { shared.contains($1) && lines[$0].hasWord }) {
      shared = []
    }
    let (my, their) = (runs(first, mine, after: shared), runs(second, theirs, after: shared))
    let skeleton = zip(first, mine).filter { shared.contains($1) }

    var woven = [(line: Range<Int>, id: Int?)]([(first.prefix(0), nil)])
    woven += skeleton.map { ($0..<$0 + 1, $1) }
    var result: [Range<Int>] = []
    for (index, (line, id)) in woven.enumerated() {
      let next = woven[(index + 1)...].lazy.compactMap { lines[$0.line].depth }.first ?? nextDepth
      guard let both = order(my[id] ?? 0..<0, their[id] ?? 0..<0, nextDepth: next)
      else { return nil }
      result += [line] + both
    }
    return result
  }

  private func order(_ first: Range<Int>, _ second: Range<Int>, nextDepth: Int?) -> [Range<Int>]? {
    guard hasBlocks, !first.isEmpty, !second.isEmpty else { return [first, second] }
    let (one, other) = (Outline(lines.each(first)), Outline(lines.each(second)))
    // Each would have the following line in its own block.
    if one.captures(nextDepth), other.captures(nextDepth) { return nil }
    switch (one.captures(other.firstDepth), other.captures(one.firstDepth)) {
    case (true, true): return nil
    case (true, false): return [second, first]
    case (false, true): return [first, second]
    case (false, false):
      let opensParagraph = lines.isBlank(first.lowerBound) && !lines.isBlank(second.lowerBound)
      return opensParagraph ? [second, first] : [first, second]
    }
  }

  /// The lines that only this side has, by the shared line that they follow.
  private func runs(_ run: Range<Int>, _ ids: [Int], after shared: Set<Int>) -> [Int?: Range<Int>] {
    var runs: [Int?: Range<Int>] = [:]
    var anchor: Int?
    for (line, id) in zip(run, ids) {
      if shared.contains(id) {
        anchor = id
      } else {
        runs[anchor] = (runs[anchor]?.lowerBound ?? line)..<line + 1
      }
    }
    return runs
  }

  /// Equal lines are the same only if they belong to the same: `role: user` under `## Ada` is not
  /// the one under `## Bob`. A line belongs to its parent, or to the start of its paragraph.
  private func identities(of run: Range<Int>, _ known: inout [Identity: Int]) -> [Int] {
    let texts = lines.each(run)
    let outline = Outline(hasBlocks ? texts : [])
    var (ids, repeats) = ([Int](), [Identity: Int]())
    var paragraph: Int?
    for (index, text) in texts.enumerated() {
      var (owner, end) = (Int?.none, index + 1)
      if hasBlocks, outline.depths[index] == nil {
        // A blank line is known by the line before it, or at the end as the end.
        owner = index > 0 && index + 1 < texts.count ? index - 1 : nil
        paragraph = index + 1
      } else if hasBlocks {
        owner = outline.parents[index]
        if let start = paragraph, start < index, start > owner ?? -1, !text.isListItem {
          owner = start
        }
        // A block of code is shared whole or not at all.
        while text.fenceMark != nil, end < texts.count, outline.parents[end] == index { end += 1 }
      }
      var identity = Identity(
        symbols: lines.symbols[run.lowerBound + index..<run.lowerBound + end],
        owner: owner.map { ids[$0] })
      repeats[identity, default: 0] += 1
      let isLastBlank = index > 0 && index + 1 == texts.count && text.isBlank
      identity.ordinal = isLastBlank ? -1 : repeats[identity] ?? 0
      ids.append(known[identity] ?? known.count)
      known[identity] = ids[index]
    }
    return ids
  }
}
