/// The rules for lines, which belong to the heading, list item or indentation above them.
struct LineRules: MergeRules {
  let lines: Tokens
  /// False for records, which belong to nothing.
  let hasBlocks: Bool

  func isBlank(_ item: Int) -> Bool { lines.isBlank(item) }

  /// A blank line is deepest: if it has changed places with text, only the spacing has changed.
  func depth(of item: Int) -> Int {
    isBlank(item) ? .max : hasBlocks ? lines[item].depth ?? 0 : 0
  }

  /// Whether an edit leaves all other lines in their blocks, and has no blocks of its own.
  func isFlat(_ edit: Edit) -> Bool {
    guard hasBlocks else { return true }
    let depths = [edit.old, edit.new].joined().compactMap { lines[$0].depth }
    guard let own = depths.first else { return true }
    let following = (edit.old.upperBound..<lines.texts[0].upperBound).first { !isBlank($0) }
    return own >= 0 && depths.allSatisfy { $0 == own } && following.map(depth) ?? own <= own
  }

  /// To a diff, `a⏎⏎` becoming `⏎a b⏎` is a deletion, an unchanged blank line and an insertion. What
  /// the other side has added after `a` would then come before it.
  func rejoining(_ changes: [Change], of side: Range<Int>) -> [Change] {
    guard hasBlocks, case let runs = runs(of: changes.map(\.old)), runs.count < changes.count else {
      return changes
    }
    let alignment = LineAlignment(of: side, in: lines, changes: changes)
    // For each change, the last one with which it shares an edited line.
    var reach = Array(changes.indices)
    for run in runs {
      for index in run {
        for line in changes[index].old {
          guard let target = alignment.targets[line], lines.symbols[target] != lines.symbols[line],
            let other = alignment.changeOf[target], run.contains(other)
          else { continue }
          reach[min(index, other)] = max(reach[min(index, other)], index, other)
        }
      }
    }
    var (joined, end) = ([Change](), -1)
    for (index, change) in changes.enumerated() {
      joined.append(index <= end ? joined.removeLast().joined(with: change) : change)
      end = max(end, reach[index])
    }
    return joined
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
    // New lines can also stand between the edited ones.
    let (last, earliest) = (Wording(lines[old.upperBound - 1]), start + old.count - 1)
    let found = (earliest..<new.upperBound).first { last.resembles(Wording(lines[$0])) }
    let end = (found ?? earliest) + 1
    return [
      Change(old: old.prefix(0), new: new.lowerBound..<start), Change(old: old, new: start..<end),
      Change(old: old.suffix(0), new: end..<new.upperBound),
    ].filter { !$0.new.isEmpty }
  }

  /// Makes one region of those that only blank lines part, if the sides have added the same line in
  /// two of them. A diff of paragraphs often anchors on the blank lines, and so cuts one edit in parts.
  func joiningRepeats(in regions: [Region]) -> [Region] {
    guard hasBlocks else { return regions }
    return runs(of: regions.map(\.base)).flatMap { places in
      let run = regions[places]
      return run.count > 1 && !run.contains(where: \.isDisputed) && hasRepeat(in: run)
        ? [Region(spanning: run)] : run
    }
  }

  /// Groups the places of those spans of the base that only blank lines part.
  private func runs(of spans: [Range<Int>]) -> [Range<Int>] {
    let ends = spans.indices.map { $0 + 1 }.filter { end in
      end == spans.count || !(spans[end - 1].upperBound..<spans[end].lowerBound).allSatisfy(isBlank)
    }
    return zip([0] + ends, ends).map(..<)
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
