/// Applies both sides' edits to a region, where that takes no guess.
struct Combiner<Rules: MergeRules> {
  let symbols: [Int32]
  let rules: Rules

  /// The runs of items that replace the region's base; nil if the edits clash.
  func combine(_ region: Region) -> [Range<Int>]? {
    if region.theirEdits.isEmpty || same(region.mine, region.theirs) { return [region.mine] }
    if region.myEdits.isEmpty { return [region.theirs] }

    var (mine, theirs) = (Array(region.myEdits), Array(region.theirEdits))
    var shared: [Change] = []
    for (my, their) in touchingPairs(mine, theirs) {
      if let common = takeCommonPart(&mine[my], &theirs[their]) { shared.append(common) }
    }
    for (my, their) in touchingPairs(mine, theirs) {
      dropRepeats(&mine[my], &theirs[their])
    }
    (mine, theirs) = (mine.filter { !$0.isSpent }, theirs.filter { !$0.isSpent })
    for (my, their) in touchingPairs(mine, theirs) where clash(mine[my], theirs[their]) {
      return nil
    }
    return apply(shared + (mine + theirs).flatMap { rules.parts(of: $0.change) }, to: region.base)
  }

  private func same(_ first: Range<Int>, _ second: Range<Int>) -> Bool {
    symbols[first] == symbols[second]
  }

  /// Whether the items are a little spacing. The bound keeps the cost of asking constant.
  private func isBlank(_ items: Range<Int>) -> Bool {
    items.count <= 64 && items.allSatisfy(rules.isBlank)
  }

  private func touchingPairs(_ mine: [Edit], _ theirs: [Edit]) -> [(Int, Int)] {
    var pairs: [(Int, Int)] = []
    var first = 0
    for (index, edit) in mine.enumerated() {
      while first < theirs.count, theirs[first].reach.upperBound < edit.reach.lowerBound {
        first += 1
      }
      var other = first
      while other < theirs.count, theirs[other].reach.lowerBound <= edit.reach.upperBound {
        pairs.append((index, other))
        other += 1
      }
    }
    return pairs
  }

  /// Takes out a change that both sides made, leaving whatever one of them inserted next to it.
  private func takeCommonPart(_ mine: inout Edit, _ theirs: inout Edit) -> Change? {
    let old = mine.old
    guard old == theirs.old, !mine.isSpent, !theirs.isSpent else { return nil }
    if same(mine.new, theirs.new) {
      let common = mine.change
      mine.spend()
      theirs.spend()
      return common
    }
    // With fewer items than before, one side may have deleted what the other edited.
    let count = min(mine.new.count, theirs.new.count)
    guard rules.itemsStandAlone, !old.isEmpty, count >= old.count else { return nil }
    let (my, their) = (mine.new, theirs.new)
    if same(my.prefix(count), their.prefix(count)) {
      mine = Edit(inserting: my.dropFirst(count), at: old.upperBound)
      theirs = Edit(inserting: their.dropFirst(count), at: old.upperBound)
      return Change(old: old, new: my.prefix(count))
    }
    guard same(my.suffix(count), their.suffix(count)) else { return nil }
    mine = Edit(inserting: my.dropLast(count), at: old.lowerBound)
    theirs = Edit(inserting: their.dropLast(count), at: old.lowerBound)
    return Change(old: old, new: my.suffix(count))
  }

  /// Makes items that both sides inserted at one place count once.
  private func dropRepeats(_ mine: inout Edit, _ theirs: inout Edit) {
    guard !mine.isSpent, !theirs.isSpent else { return }
    if includes(mine, insertion: theirs) {
      theirs.spend()
    } else if includes(theirs, insertion: mine) {
      mine.spend()
    } else if mine.old.upperBound == theirs.old.lowerBound {
      dropOverlap(of: &theirs, after: mine)
    } else if theirs.old.upperBound == mine.old.lowerBound {
      dropOverlap(of: &mine, after: theirs)
    }
  }

  private func includes(_ edit: Edit, insertion: Edit) -> Bool {
    guard insertion.change.isInsertion, insertion.new.count <= edit.new.count else { return false }
    // An insertion that could lie earlier is read as it would be at the end of `edit`.
    let distance = max(0, insertion.old.lowerBound - edit.old.upperBound)
    guard insertion.old.lowerBound - distance >= insertion.reach.lowerBound,
      distance > 0 || [edit.old.lowerBound, edit.old.upperBound].contains(insertion.old.lowerBound)
    else { return false }
    var wanted = insertion.change.shifted(by: -distance).new
    if isBlank(wanted), edit.growth < wanted.count { return false }
    for item in edit.new where !wanted.isEmpty && symbols[item] == symbols[wanted.lowerBound] {
      wanted = wanted.dropFirst()
    }
    return wanted.isEmpty
  }

  private func dropOverlap(of second: inout Edit, after first: Edit) {
    let count = min(first.growth, second.growth)
    guard count > 0, same(first.new.suffix(count), second.new.prefix(count)),
      !isBlank(second.new.prefix(count))
    else { return }
    second.change.new = second.new.dropFirst(count)
  }

  private func clash(_ mine: Edit, _ theirs: Edit) -> Bool {
    if mine.change.isInsertion, theirs.change.isInsertion { return false }
    if rules.itemsStandAlone, mine.change.isDeletion, theirs.change.isDeletion,
      mine.old.overlaps(theirs.old)
    {
      return false
    }
    return intrudes(mine, on: theirs) || intrudes(theirs, on: mine)
  }

  /// Whether `edit` changes, or inserts among, items that `other` changes or may be about.
  private func intrudes(_ edit: Edit, on other: Edit) -> Bool {
    func meets(_ range: Range<Int>) -> Bool {
      edit.old.lowerBound < range.upperBound && range.lowerBound < edit.old.upperBound
    }
    if meets(other.old) { return true }
    guard meets(other.reach) else { return false }
    return !edit.change.isInsertion
      || !isBlank(other.reach.lowerBound..<other.old.lowerBound)
      || !isBlank(other.old.upperBound..<other.reach.upperBound)
  }

  private func apply(_ changes: [Change], to base: Range<Int>) -> [Range<Int>]? {
    // The sort is stable, which puts mine first among insertions at one place.
    let ordered = changes.sorted {
      ($0.old.lowerBound, $0.old.upperBound) < ($1.old.lowerBound, $1.old.upperBound)
    }
    var runs: [Range<Int>] = []
    var position = base.lowerBound
    for (index, change) in ordered.enumerated() {
      if position < change.old.lowerBound { runs.append(position..<change.old.lowerBound) }
      position = max(position, change.old.upperBound)
      runs.append(change.new)
      guard index > 0, case let last = ordered[index - 1],
        last.old.upperBound == change.old.lowerBound
      else { continue }
      guard last.old == change.old else {
        if rules.allows(change, after: last) { continue }
        return nil
      }
      guard runs.dropLast().last == last.new, let both = rules.join(last, change) else {
        return nil
      }
      runs.replaceSubrange(runs.count - 2..<runs.count, with: both)
    }
    return runs + [position..<base.upperBound]
  }
}

extension Edit {
  fileprivate init(inserting items: Range<Int>, at position: Int) {
    self.init(change: Change(old: position..<position, new: items), reach: position..<position)
  }

  fileprivate var growth: Int { new.count - old.count }
  fileprivate var isSpent: Bool { old.isEmpty && new.isEmpty }

  fileprivate mutating func spend() {
    change = Change(old: old.prefix(0), new: new.prefix(0))
  }
}
