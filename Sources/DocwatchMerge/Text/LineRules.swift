/// The rules for lines, which belong to the heading, list item or indentation above them.
struct LineRules: MergeRules {
  let lines: Tokens
  /// False for records, which belong to nothing.
  let hasBlocks: Bool

  func isBlank(_ item: Int) -> Bool { lines.isBlank(item) }

  func depth(of item: Int) -> Int { hasBlocks ? lines[item].depth ?? 0 : 0 }

  /// Whether an edit leaves all other lines in their blocks, and has no blocks of its own.
  func isFlat(_ edit: Edit) -> Bool {
    guard hasBlocks else { return true }
    let depths = [edit.old, edit.new].joined().compactMap { lines[$0].depth }
    guard let own = depths.first else { return true }
    let following = (edit.old.upperBound..<lines.texts[0].upperBound).first { !isBlank($0) }
    return own >= 0 && depths.allSatisfy { $0 == own } && following.map(depth) ?? own <= own
  }

  /// A line that was edited, and lines that were added beside it, come as one change.
  func parts(of change: Change) -> [Change] {
    let (old, new) = (change.old, change.new)
    guard hasBlocks, let first = old.first, new.count > old.count else { return [change] }
    let wording = Wording(lines[first])
    guard
      let start = new.dropLast(old.count - 1).first(where: { wording.resembles(Wording(lines[$0])) }
      )
    else { return [change] }
    // A line that was indented under the new ones stays with them.
    let isNested =
      lines[start].depth != lines[first].depth
      && Outline(lines.each(new.lowerBound..<start)).captures(lines[start].depth)
    if isNested { return [change] }
    let end = start + old.count
    return [
      Change(old: old.prefix(0), new: new.lowerBound..<start), Change(old: old, new: start..<end),
      Change(old: old.suffix(0), new: end..<new.upperBound),
    ].filter { !$0.new.isEmpty }
  }

  /// Makes one region of those that only blank lines part, if the sides have added the same line in
  /// two of them. A diff of paragraphs often anchors on the blank lines, and so cuts one edit in parts.
  func joiningRepeats(in regions: [Region]) -> [Region] {
    guard hasBlocks else { return regions }
    var (joined, start) = ([Region](), 0)
    for end in regions.indices {
      if end + 1 < regions.count,
        (regions[end].base.upperBound..<regions[end + 1].base.lowerBound).allSatisfy(isBlank)
      {
        continue
      }
      let run = regions[start...end]
      joined +=
        run.count > 1 && !run.contains(where: \.isDisputed) && hasRepeat(in: run)
        ? [Region(spanning: run)] : run
      start = end + 1
    }
    return joined
  }

  private func hasRepeat(in regions: ArraySlice<Region>) -> Bool {
    var places: [Int32: Int] = [:]
    for index in regions.indices {
      for line in regions[index].myEdits.flatMap(\.new) where lines[line].hasWord {
        places[lines.symbols[line]] = index
      }
    }
    return regions.indices.contains { index in
      regions[index].theirEdits.flatMap(\.new).contains {
        places[lines.symbols[$0]] ?? index != index
      }
    }
  }

  func join(_ first: Change, _ second: Change) -> [Range<Int>]? {
    let following = (first.old.upperBound..<lines.texts[0].upperBound).first { !isBlank($0) }
    return Insertions(lines: lines, hasBlocks: hasBlocks)
      .weave(first.new, second.new, nextDepth: following.map(depth))
  }
}
