import DocwatchMerge

extension Children {
  /// In a longer array the versions are first walked side by side, which takes no memory.
  private static let longestFullComparison: Int = 4096
  /// After a difference, the walk goes on where this many elements agree, if it is as near as this.
  private static let agreement: (length: Int, distance: Int) = (24, 16)

  /// The runs in which a later version differs.
  func changes(to new: Children) -> [Change] {
    var changes: [Change] = []
    var rest = Change(old: indices, new: new.indices)
    while let last = rest.old.last, let other = rest.new.last, self[last] == new[other] {
      rest = Change(old: rest.old.dropLast(), new: rest.new.dropLast())
    }
    let ends = (old: rest.old.upperBound, new: rest.new.upperBound)
    var (old, next) = (0, 0)
    while true {
      while old < ends.old, next < ends.new, self[old] == new[next] {
        (old, next) = (old + 1, next + 1)
      }
      rest = Change(old: old..<ends.old, new: next..<ends.new)
      guard rest.old.count > Self.longestFullComparison, let gap = firstGap(in: rest, of: new)
      else {
        return changes + compare(rest, of: new)
      }
      changes += compare(gap, of: new)
      (old, next) = (gap.old.upperBound, gap.new.upperBound)
    }
  }

  private func firstGap(in rest: Change, of new: Children) -> Change? {
    let (length, distance) = Self.agreement
    for total in 1...2 * distance {
      // Edits in place are tried first.
      for skipped in (0...total).sorted(by: { abs(2 * $0 - total) < abs(2 * $1 - total) }) {
        let (old, next) = (rest.old.dropFirst(skipped), rest.new.dropFirst(total - skipped))
        if next.count >= length, zip(old, next).prefix(length).allSatisfy({ self[$0] == new[$1] }) {
          return Change(old: rest.old.prefix(skipped), new: rest.new.prefix(total - skipped))
        }
      }
    }
    return nil
  }

  /// The diff, or the edits in place if they explain a run of unchanged length as well.
  private func compare(_ run: Change, of new: Children) -> [Change] {
    if run.old.isEmpty || run.new.isEmpty { return run.old.isEmpty && run.new.isEmpty ? [] : [run] }
    let count = run.old.count
    let shift = (old: run.old.lowerBound, new: run.new.lowerBound - count)
    func node(_ index: Int) -> Node {
      index < count ? self[index + shift.old] : new[index + shift.new]
    }
    var table = SymbolTable()
    let symbols = (0..<count + run.new.count).map { index in
      let element = node(index)
      return table.entry(for: index, hash: element.digest) { node($0) == element }.symbol
    }
    var diff = Diff(symbols: symbols)
    var changes = diff.changes(from: 0..<count, to: count..<symbols.count)
    if count == run.new.count,
      case let edited = (0..<count).filter({ symbols[$0] != symbols[$0 + count] }),
      edited.count <= changes.reduce(0, { $0 + $1.old.count })
    {
      changes = edited.map { Change(old: $0..<$0 + 1, new: $0 + count..<$0 + count + 1) }
    }
    return changes.map {
      Change(
        old: $0.old.lowerBound + shift.old..<$0.old.upperBound + shift.old,
        new: $0.new.lowerBound + shift.new..<$0.new.upperBound + shift.new)
    }
  }
}
