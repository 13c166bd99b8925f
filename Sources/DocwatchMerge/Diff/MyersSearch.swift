/// Myers' shortest edit script, in rounds of bounded cost.
///
/// A round that runs out of edits commits to the path that got furthest, and the next starts
/// there. The script is then longer than it need be, but still correct.
struct MyersSearch {
  private let symbols: [Int32]
  private let editsPerRound: Int
  /// Row `d` holds, for each count of deletions among `d` edits, how far into the old run they get.
  private var furthest: [Int] = []

  init(symbols: [Int32]) {
    self.symbols = symbols
    // The cost for each item grows with the length of a round, so large inputs get short rounds.
    editsPerRound = min(512, max(12, 100_000_000 / (symbols.count + 1)))
  }

  mutating func appendChanges(in gap: Change, to changes: inout [Change]) {
    var rest = gap
    while !rest.isInsertion, !rest.isDeletion {
      let (edits, deletions) = explore(rest)
      changes += path(edits: edits, deletions: deletions, in: rest)
      let old = furthest[Self.cell(edits, deletions)]
      let new = old - deletions + (edits - deletions)
      rest = Change(old: rest.old.dropFirst(old), new: rest.new.dropFirst(new))
    }
    if !rest.isInsertion || !rest.isDeletion { changes.append(rest) }
  }

  private static func cell(_ edits: Int, _ deletions: Int) -> Int {
    edits * (edits + 1) / 2 + deletions
  }

  /// Fills the table, and returns the cell that reached the end or came closest.
  private mutating func explore(_ gap: Change) -> (edits: Int, deletions: Int) {
    let (oldCount, newCount) = (gap.old.count, gap.new.count)
    var best = (edits: 0, deletions: 0, progress: -1)
    furthest.removeAll(keepingCapacity: true)
    for edits in 0...editsPerRound {
      for deletions in 0...edits {
        var old = edits == 0 ? 0 : step(edits: edits, deletions: deletions, in: gap).old
        var new = old - deletions + (edits - deletions)
        while old >= 0, old < oldCount, new < newCount,
          symbols[gap.old.lowerBound + old] == symbols[gap.new.lowerBound + new]
        {
          old += 1
          new += 1
        }
        furthest.append(old)
        if old == oldCount, new == newCount { return (edits, deletions) }
        // Among equals, use up the longer run first.
        if old >= 0, old + new + (oldCount > newCount ? 1 : 0) > best.progress {
          best = (edits, deletions, old + new)
        }
      }
    }
    return (best.edits, best.deletions)
  }

  /// The last edit on the way to a cell, and the old position after it; -1 if it is out of reach.
  @inline(__always)
  private func step(edits: Int, deletions: Int, in gap: Change) -> (old: Int, deletes: Bool) {
    var (byDeleting, byInserting) = (-1, -1)
    if deletions > 0 {
      let old = furthest[Self.cell(edits - 1, deletions - 1)]
      if old >= 0, old < gap.old.count { byDeleting = old + 1 }
    }
    if deletions < edits {
      let old = furthest[Self.cell(edits - 1, deletions)]
      if old - deletions + (edits - deletions) <= gap.new.count { byInserting = old }
    }
    return (max(byDeleting, byInserting), byDeleting > byInserting)
  }

  private func path(edits: Int, deletions lastDeletions: Int, in gap: Change) -> [Change] {
    var changes: [Change] = []
    var deletions = lastDeletions
    for edit in stride(from: edits, to: 0, by: -1) {
      let (offset, deletes) = step(edits: edit, deletions: deletions, in: gap)
      let old = gap.old.lowerBound + offset
      let new = gap.new.lowerBound + offset - deletions + (edit - deletions)
      let change =
        deletes
        ? Change(old: old - 1..<old, new: new..<new) : Change(old: old..<old, new: new - 1..<new)
      if let later = changes.last, later.old.lowerBound == old {
        changes[changes.count - 1] = change.joined(with: later)
      } else {
        changes.append(change)
      }
      if deletes { deletions -= 1 }
    }
    return changes.reversed()
  }
}
