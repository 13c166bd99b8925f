/// One side's change, with the stretch of the base to which it could equally well apply.
struct Edit {
  var change: Change
  var reach: Range<Int>

  var old: Range<Int> { change.old }
  var new: Range<Int> { change.new }
}

/// A stretch of the base whose edits touch each other and no others, with both versions of it.
struct Region {
  var base: Range<Int>
  var mine: Range<Int>
  var theirs: Range<Int>
  var myEdits: ArraySlice<Edit>
  var theirEdits: ArraySlice<Edit>

  /// Whether it is a conflict, whatever its edits are.
  var isDisputed: Bool = false

  var isEditedByBoth: Bool { !base.isEmpty && !myEdits.isEmpty && !theirEdits.isEmpty }

  /// The regions in which `mine` or `theirs` differs from `base`, in order.
  static func all(
    base: Range<Int>, mine: Range<Int>, theirs: Range<Int>, symbols: [Int32],
    rules: some MergeRules
  ) -> [Region] {
    var diff = Diff(symbols: symbols, separator: rules.separator, depth: rules.depth)
    var my = Cursor(from: base, to: mine, diff: &diff, rules: rules)
    var their = Cursor(from: base, to: theirs, diff: &diff, rules: rules)
    var regions: [Region] = []
    while my.nextStart < .max || their.nextStart < .max {
      let start = min(my.nextStart, their.nextStart)
      let (myFirst, myStart) = (my.next, start + my.offset)
      let (theirFirst, theirStart) = (their.next, start + their.offset)
      var end = start
      while my.advance(touching: &end) || their.advance(touching: &end) {}
      regions.append(
        Region(
          base: start..<end, mine: myStart..<end + my.offset,
          theirs: theirStart..<end + their.offset,
          myEdits: my.edits[myFirst..<my.next], theirEdits: their.edits[theirFirst..<their.next]))
    }
    return regions
  }
}

extension Region {
  /// One region from the first of some to the last.
  init(spanning regions: ArraySlice<Region>) {
    let (first, last) = (regions[regions.startIndex], regions[regions.endIndex - 1])
    self.init(
      base: first.base.lowerBound..<last.base.upperBound,
      mine: first.mine.lowerBound..<last.mine.upperBound,
      theirs: first.theirs.lowerBound..<last.theirs.upperBound,
      myEdits: regions.flatMap(\.myEdits)[...], theirEdits: regions.flatMap(\.theirEdits)[...])
  }
}

/// Walks one side's edits.
private struct Cursor {
  var edits: [Edit] = []
  var next: Int = 0
  /// What to add to a position in the base, after the edits passed, to find it in this side.
  var offset: Int

  init(from base: Range<Int>, to side: Range<Int>, diff: inout Diff, rules: some MergeRules) {
    offset = side.lowerBound - base.lowerBound
    let changes = rules.rejoining(diff.changes(from: base, to: side), of: side)
    for (index, change) in changes.enumerated() {
      let floor = index > 0 ? changes[index - 1].old.upperBound : base.lowerBound
      let ceiling = index + 1 < changes.count ? changes[index + 1].old.lowerBound : base.upperBound
      let earliest = change.old.lowerBound - diff.slack(before: change, limit: floor)
      let claim = rules.claim(of: change).clamped(to: floor..<ceiling)
      edits.append(Edit(change: change, reach: min(earliest, claim.lowerBound)..<claim.upperBound))
    }
  }

  var nextStart: Int { next < edits.count ? edits[next].reach.lowerBound : .max }

  mutating func advance(touching end: inout Int) -> Bool {
    guard nextStart <= end else { return false }
    end = max(end, edits[next].reach.upperBound)
    offset = edits[next].new.upperBound - edits[next].old.upperBound
    next += 1
    return true
  }
}
