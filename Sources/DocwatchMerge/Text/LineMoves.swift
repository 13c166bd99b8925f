/// Takes moved lines out of a three-way merge, where the other side has touched them.
///
/// To a merge a move is a deletion and an insertion. So a line that both sides have moved would be
/// doubled, and one that the other side has deleted would come back. Here the three versions of a
/// moved block are merged on their own. The result stands where the block was moved to, and the
/// block is taken out of the other two texts. What is left is a plain insertion.
///
/// | The other side has                        | The block is                |
/// |-------------------------------------------|-----------------------------|
/// | Edited it, or added to it                 | Moved, with that edit       |
/// | Deleted it                                | Deleted                     |
/// | Moved it to the same place                | There once                  |
/// | Moved it elsewhere                        | A conflict at both places   |
/// | Put unrelated lines in its place          | A conflict at its new place |
struct LineMoves {
  /// What to put in the place of some lines.
  struct Rewrite {
    enum Content {
      case nothing
      /// The merge of these lines of the base, mine and theirs.
      case merged([Range<Int>])
      /// The lines themselves, as one side of a conflict whose other side is empty.
      case disputed
    }

    var lines: Range<Int>
    var content: Content = .nothing
  }

  private let lines: Tokens
  private let rules: LineRules
  private let sides: [LineAlignment]
  private let isOrderLoose: Bool
  private let outlines: [Outline]

  /// Nil if the sides have not met at any line of the base, so that no move can matter.
  init?(regions: [Region], rules: LineRules, isOrderLoose: Bool, merged: Set<Line>) {
    guard regions.contains(where: \.isEditedByBoth) else { return nil }
    let lines = rules.lines
    self.lines = lines
    self.rules = rules
    self.isOrderLoose = isOrderLoose
    let changes = [regions.flatMap(\.myEdits), regions.flatMap(\.theirEdits)].map {
      $0.map(\.change)
    }
    func align(_ side: Int, knownAsNew: Set<Line>) -> LineAlignment {
      LineAlignment(
        of: lines.texts[side + 1], in: lines, changes: changes[side], knownAsNew: knownAsNew)
    }
    let firstPass = changes.indices.map { align($0, knownAsNew: merged) }
    // A line that looks moved and edited is new if the other side has the same as a new line, as when a part
    // of that side has been merged in before. So are all such lines, or the next similar one would take its place.
    sides = firstPass.indices.map { side in
      let moved = firstPass[side].movedAndEditedLines
      let new = Set(moved.isEmpty ? [] : firstPass[1 - side].newLines)
      return moved.contains(where: new.contains)
        ? align(side, knownAsNew: merged.union(new)) : firstPass[side]
    }
    let hasMoves = sides.contains { !$0.blocks.isEmpty }
    outlines = lines.texts.map { Outline(hasMoves && rules.hasBlocks ? lines.each($0) : []) }
  }

  /// Rewrites that do not overlap. Others may be left for another round, on the rewritten texts.
  /// With `givingUp`, each move that is left is a conflict.
  func rewrites(givingUp: Bool) -> [Rewrite] {
    if !givingUp, case let first = filledItems + movesOfBoth, !first.isEmpty { return first }
    let moves = sides.indices.flatMap { side in
      sides[side].blocks.filter { isTouched($0, movedBy: side) }.map {
        (side: side, block: $0)
      }
    }
    var (rewrites, doubtful, taken) = ([Rewrite](), [Rewrite](), Set<Int>())
    let arrivals = sides.flatMap(\.blocks).reduce(into: [:]) { $0[$1.side.lowerBound] = $1 }
    var visited: Set<Int> = []
    // A block within a block goes first.
    var waiting = moves.sorted { $0.block.base.count > $1.block.base.count }
    while let (side, block) = waiting.popLast() {
      guard visited.insert(block.side.lowerBound).inserted else { continue }
      guard !givingUp, let other = version(of: block, movedBy: side) else {
        doubtful.append(Rewrite(lines: block.side, content: .disputed))
        taken.formUnion(block.base)
        continue
      }
      // Blocks that the other side has moved into this one are handled first, or they would be doubled.
      let guests = other.compactMap { arrivals[$0] }.filter { !block.base.overlaps($0.base) }
      guard guests.isEmpty else {
        let fresh = guests.filter { !visited.contains($0.side.lowerBound) }
        waiting += fresh.map { (1 - side, $0) }
        guard fresh.isEmpty, taken.isDisjoint(with: guests[0].base) else { continue }
        // Each was moved into the other. Where order is loose, this one moves in two parts.
        if isOrderLoose, let part = part(of: block, movedBy: side, above: guests[0]) {
          visited.remove(block.side.lowerBound)
          waiting.append((side, part))
        } else {
          doubtful.append(Rewrite(lines: block.side, content: .disputed))
        }
        continue
      }
      let touched = [block.base, block.side, other].joined()
      defer { taken.formUnion(touched) }
      guard taken.isDisjoint(with: touched) else { continue }
      let versions = side == 0 ? [block.base, block.side, other] : [block.base, other, block.side]
      rewrites += [
        Rewrite(lines: block.base), Rewrite(lines: other),
        Rewrite(lines: block.side, content: .merged(versions)),
      ]
    }
    return rewrites.isEmpty ? doubtful : rewrites
  }

  /// The lines of a block that the other side has above the guest; nil if that is all or none.
  private func part(
    of block: LineAlignment.Block, movedBy side: Int, above guest: LineAlignment.Block
  ) -> LineAlignment.Block? {
    let above = block.base.prefix { sides[1 - side].place(of: $0) ?? 0 < guest.side.lowerBound }
    guard above != block.base, let last = above.last, let target = sides[side].targets[last],
      block.side.contains(target)
    else { return nil }
    return LineAlignment.Block(base: above, side: block.side.lowerBound..<target + 1)
  }

  /// An empty bullet that both sides have filled is no line that both have edited: each has an item.
  private var filledItems: [Rewrite] {
    guard rules.hasBlocks else { return [] }
    return sides[0].changes.flatMap(\.old).filter { line in
      lines[line].isEmptyListItem && sides.allSatisfy { $0.change(holding: line) != nil }
        && !sides.contains { $0.isMoved[line] }
    }.map { Rewrite(lines: $0..<$0 + 1) }
  }

  private var movesOfBoth: [Rewrite] {
    var runs: [[Range<Int>]] = []
    for line in lines.texts[0] where sides.allSatisfy({ $0.isMoved[line] }) {
      let places = [line] + sides.compactMap { $0.targets[line] }
      if let last = runs.last, last.map(\.upperBound) == places {
        runs[runs.count - 1] = zip(last, places).map { $0.lowerBound..<$1 + 1 }
      } else {
        runs.append(places.map { $0..<$0 + 1 })
      }
    }
    return runs.flatMap { run -> [Rewrite] in
      guard let first = run[0].first(where: { lines[$0].hasWord }), !isMovedAlike(first)
      else { return [] }
      guard let side = sideThatPlaces(first) else {
        return [Rewrite(lines: run[0])] + run[1...].map { Rewrite(lines: $0, content: .disputed) }
      }
      return run.indices.map {
        Rewrite(lines: run[$0], content: $0 == side + 1 ? .merged(run) : .nothing)
      }
    }
  }

  /// Whether both sides have moved a line by the same two changes, which needs no help.
  private func isMovedAlike(_ line: Int) -> Bool {
    let departures = sides.compactMap { $0.change(holding: line) }
    let arrivals = sides.compactMap { side in side.targets[line].flatMap(side.change) }
    return [departures, arrivals].allSatisfy { (pair: [Change]) in
      guard pair.count == 2, pair[0].old == pair[1].old else { return false }
      return lines.symbols[pair[0].new] == lines.symbols[pair[1].new]
    }
  }

  /// Whose place stands for a line that both have moved; nil if that is a conflict.
  private func sideThatPlaces(_ line: Int) -> Int? {
    // A task that has only gone along with its heading goes where the other side has put it.
    let isCarried = sides.map { side in
      guard let parent = parent(of: line), side.isMoved[parent] else { return false }
      return side.targets[line].flatMap(self.parent)
        == side.targets[parent]
    }
    if isCarried[0] != isCarried[1] { return isCarried[0] ? 1 : 0 }
    let targets = sides.compactMap { $0.targets[line] }
    let parents = targets.map { parent(of: $0).map { lines[$0].trimmed } }
    guard parents[0] == parents[1] else { return nil }
    let places = zip(sides, targets).compactMap { $0.change(holding: $1)?.old }
    let between =
      min(
        places[0].upperBound, places[1].upperBound)...max(
        places[0].upperBound, places[1].upperBound)
    let isSamePlace = between.dropLast().allSatisfy { other in
      lines.isBlank(other) || sides.contains { $0.place(of: other) == nil }
    }
    return isSamePlace || isOrderLoose ? 0 : nil
  }

  private func isTouched(_ block: LineAlignment.Block, movedBy side: Int) -> Bool {
    let (base, other) = (block.base, sides[1 - side])
    if base.allSatisfy({ other.isMoved[$0] || !lines[$0].hasWord }) { return false }
    guard let first = other.place(of: base.lowerBound), case let end = first + base.count,
      end <= other.text.upperBound, lines.symbols[first..<end] == lines.symbols[base]
    else { return true }
    // Lines that were put between two blocks which have both left would lie within a deletion.
    let left = sides[side].change(holding: base.lowerBound)?.old ?? base
    let isBesideArrival = [(base.lowerBound - 1, first - 1), (base.upperBound, end)].contains {
      left.contains($0) && other.text.contains($1) && other.hasArrived($1)
    }
    return isBesideArrival || endOfAdditions(to: base, from: end, in: other) > end
  }

  /// The lines that the other side has for a block, at its old place; nil if that is in doubt.
  private func version(of block: LineAlignment.Block, movedBy side: Int) -> Range<Int>? {
    let (base, other) = (block.base, sides[1 - side])
    let doubtful = base.filter(sides[side].doubtful.contains)
    guard
      doubtful.allSatisfy({ other.place(of: $0).map { lines.symbols[$0] } == lines.symbols[$0] })
    else { return nil }
    let before = (0..<base.lowerBound).last { other.place(of: $0) != nil }
    let after = (base.upperBound..<other.targets.count).first { other.place(of: $0) != nil }
    let floor = before.flatMap(other.place).map { $0 + 1 } ?? other.text.lowerBound
    let ceiling = after.flatMap(other.place) ?? other.text.upperBound
    func hasNewText(_ range: Range<Int>) -> Bool {
      range.contains { other.isNew($0) && !lines.isBlank($0) }
    }
    func hasLostText(_ range: Range<Int>) -> Bool {
      range.contains { other.targets[$0] == nil && !lines.isBlank($0) }
    }

    let kept = base.filter { other.place(of: $0) != nil }
    if kept.allSatisfy(lines.isBlank) {
      if hasNewText(floor..<ceiling) || isPartOfNewText(block, in: sides[side]) { return nil }
    }
    guard let first = kept.first, let last = kept.last, var start = other.place(of: first),
      let lastPlace = other.place(of: last)
    else { return floor..<floor }
    if hasLostText(base.lowerBound..<first), hasNewText(floor..<start) {
      // A heading with a new name is still the heading of what follows.
      guard parent(of: first) == base.lowerBound, start - floor >= first - base.lowerBound,
        case let heading = start - (first - base.lowerBound),
        rules.depth(of: heading) == rules.depth(of: base.lowerBound), other.isNew(heading)
      else { return nil }
      start = heading
    }
    let end = endOfAdditions(to: base, from: lastPlace + 1, in: other)
    return hasLostText(last + 1..<base.upperBound) && hasNewText(end..<ceiling) ? nil : start..<end
  }

  /// Lines that the other side has put after a block go along if they are within it, as a task is
  /// that was added under a heading.
  private func endOfAdditions(to block: Range<Int>, from start: Int, in other: LineAlignment) -> Int
  {
    guard let depth = block.filter({ !lines.isBlank($0) }).map(rules.depth).min()
    else { return start }
    let added = (start..<other.text.upperBound).prefix {
      other.hasArrived($0) && (lines.isBlank($0) || rules.depth(of: $0) > depth)
    }
    guard let last = added.last(where: { !lines.isBlank($0) }) else { return start }
    // A block that ended with a blank line still does.
    return lines.isBlank(block.upperBound - 1) ? added.upperBound : last + 1
  }

  /// Such a line, as `return total` in a new function, may have been typed anew and not moved.
  private func isPartOfNewText(_ block: LineAlignment.Block, in side: LineAlignment) -> Bool {
    guard rules.hasBlocks, !isOrderLoose, !block.side.contains(where: { lines[$0].isListItem })
    else { return false }
    return [block.side.lowerBound - 1, block.side.upperBound].contains {
      side.text.contains($0) && side.isNew($0) && !lines.isBlank($0)
    }
  }

  private func parent(of line: Int) -> Int? {
    guard rules.hasBlocks, let text = lines.texts.firstIndex(where: { $0.contains(line) })
    else { return nil }
    let start = lines.texts[text].lowerBound
    return outlines[text].parents[line - start].map { $0 + start }
  }
}
