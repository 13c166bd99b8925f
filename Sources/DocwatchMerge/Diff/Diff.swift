/// The items `old` were replaced by the items `new`. One of the two may be empty.
package struct Change: Equatable {
  package var old: Range<Int>
  package var new: Range<Int>

  package init(old: Range<Int>, new: Range<Int>) {
    self.old = old
    self.new = new
  }

  var isInsertion: Bool { old.isEmpty }
  var isDeletion: Bool { new.isEmpty }

  func shifted(by distance: Int) -> Change {
    Change(
      old: old.lowerBound + distance..<old.upperBound + distance,
      new: new.lowerBound + distance..<new.upperBound + distance)
  }

  /// One change that reaches from the start of this one to the end of `later`.
  package func joined(with later: Change) -> Change {
    Change(old: old.lowerBound..<later.old.upperBound, new: new.lowerBound..<later.new.upperBound)
  }
}

/// Compares two runs of one array of symbols, at a cost that is close to linear for any input.
///
/// Symbols that occur once in each run anchor the comparison, and ``MyersSearch`` fills the gaps.
package struct Diff {
  private struct Occurrences {
    var inOld: Int32 = 0
    var inNew: Int32 = 0
    var lastInNew: Int = 0
  }

  /// Each round of anchoring may read all the input again, so their number is bounded.
  private static let anchorRounds: Int = 6

  private let symbols: [Int32]
  private let separator: Int32?
  private let depth: (Int) -> Int
  private var occurrences: [Occurrences]
  private var search: MyersSearch

  /// The symbols must be numbered densely from zero. A `separator` is never an anchor. Where anchors
  /// have changed places, those of lower `depth` stay.
  package init(
    symbols: [Int32], separator: Int32? = nil, depth: @escaping (Int) -> Int = { _ in 0 }
  ) {
    self.depth = depth
    self.symbols = symbols
    self.separator = separator
    occurrences = Array(repeating: Occurrences(), count: Int(symbols.max() ?? 0) + 1)
    search = MyersSearch(symbols: symbols)
  }

  /// The changes in order, with at least one unchanged item between any two.
  package mutating func changes(from old: Range<Int>, to new: Range<Int>) -> [Change] {
    var found: [Change] = []
    var pending = [(gap: Change(old: old, new: new), round: 0)]
    while let (untrimmed, round) = pending.popLast() {
      let gap = trimmed(untrimmed)
      if gap.isInsertion || gap.isDeletion {
        if !gap.isInsertion || !gap.isDeletion { found.append(gap) }
      } else if let unique = uniqueMatches(in: gap) {
        if unique.isEmpty || round == Self.anchorRounds {
          search.appendChanges(in: gap, to: &found)
        } else {
          pending += gaps(in: gap, between: unique).reversed().map { ($0, round + 1) }
        }
      } else {
        found.append(gap)
      }
    }
    return settled(found, within: old)
  }

  /// How many places an insertion or deletion could lie earlier, to the same effect.
  func slack(before change: Change, limit: Int) -> Int {
    guard change.isInsertion || change.isDeletion else { return 0 }
    let run = change.isInsertion ? change.new : change.old
    var distance = 0
    while change.old.lowerBound - distance > limit,
      symbols[run.lowerBound - distance - 1] == symbols[run.upperBound - distance - 1]
    {
      distance += 1
    }
    return distance
  }

  private func slack(after change: Change, limit: Int) -> Int {
    guard change.isInsertion || change.isDeletion else { return 0 }
    let run = change.isInsertion ? change.new : change.old
    var distance = 0
    while change.old.upperBound + distance < limit,
      symbols[run.lowerBound + distance] == symbols[run.upperBound + distance]
    {
      distance += 1
    }
    return distance
  }

  /// Gives every change that could lie in several places the same one on both sides of a merge:
  /// joined to its neighbour if it reaches one, and else as late as possible.
  private func settled(_ changes: [Change], within old: Range<Int>) -> [Change] {
    var result: [Change] = []
    for (index, original) in changes.enumerated() {
      var change = original
      if let previous = result.last {
        let distance = change.old.lowerBound - previous.old.upperBound
        if slack(before: change, limit: previous.old.upperBound) == distance {
          change = previous.joined(with: change.shifted(by: -distance))
          result.removeLast()
        }
      }
      let limit = index + 1 < changes.count ? changes[index + 1].old.lowerBound : old.upperBound
      result.append(change.shifted(by: slack(after: change, limit: limit)))
    }
    return result
  }

  private func trimmed(_ gap: Change) -> Change {
    var (oldStart, oldEnd) = (gap.old.lowerBound, gap.old.upperBound)
    var (newStart, newEnd) = (gap.new.lowerBound, gap.new.upperBound)
    while oldStart < oldEnd, newStart < newEnd, symbols[oldStart] == symbols[newStart] {
      oldStart += 1
      newStart += 1
    }
    while oldStart < oldEnd, newStart < newEnd, symbols[oldEnd - 1] == symbols[newEnd - 1] {
      oldEnd -= 1
      newEnd -= 1
    }
    return Change(old: oldStart..<oldEnd, new: newStart..<newEnd)
  }

  /// The positions of the symbols that each run has exactly once; nil if the runs share nothing.
  private mutating func uniqueMatches(in gap: Change) -> [(old: Int, new: Int)]? {
    for index in gap.old { occurrences[Int(symbols[index])] = Occurrences() }
    for index in gap.new { occurrences[Int(symbols[index])] = Occurrences(lastInNew: index) }
    for index in gap.old { occurrences[Int(symbols[index])].inOld &+= 1 }
    for index in gap.new { occurrences[Int(symbols[index])].inNew &+= 1 }
    var matches: [(old: Int, new: Int)] = []
    matches.reserveCapacity(min(gap.old.count, gap.new.count))
    var shared = 0
    for index in gap.old {
      let entry = occurrences[Int(symbols[index])]
      if entry.inNew > 0 { shared += 1 }
      if entry.inOld == 1, entry.inNew == 1, symbols[index] != separator {
        matches.append((index, entry.lastInNew))
      }
    }
    return shared > 0 ? matches : nil
  }

  /// The most matches that are in order. But if three tasks were moved past a heading, it is they
  /// that have moved, though moving the heading would be the shorter way.
  private func anchors(among matches: [(old: Int, new: Int)]) -> [(old: Int, new: Int)] {
    let run = longestIncreasingRun(in: matches.map(\.new))
    guard run.count < matches.count else { return matches }
    let (depths, kept) = (matches.map { depth($0.old) }, Set(run))
    let lowest = depths.indices.filter { !kept.contains($0) }.map { depths[$0] }.min() ?? 0
    let outer = zip(matches, depths).filter { $1 <= lowest }.map(\.0)
    return outer.count < matches.count ? anchors(among: outer) : run.map { matches[$0] }
  }

  private func gaps(in gap: Change, between matches: [(old: Int, new: Int)]) -> [Change] {
    var gaps: [Change] = []
    var (old, new) = (gap.old.lowerBound, gap.new.lowerBound)
    for anchor in anchors(among: matches) {
      if anchor.old > old || anchor.new > new {
        gaps.append(Change(old: old..<anchor.old, new: new..<anchor.new))
      }
      (old, new) = (anchor.old + 1, anchor.new + 1)
    }
    gaps.append(Change(old: old..<gap.old.upperBound, new: new..<gap.new.upperBound))
    return gaps
  }
}

/// The indices of a longest increasing subsequence of `values`.
package func longestIncreasingRun(in values: [Int]) -> [Int] {
  var tails: [Int] = []
  tails.reserveCapacity(values.count)
  var predecessors = Array(repeating: -1, count: values.count)
  for (index, value) in values.enumerated() {
    var (low, high) = (0, tails.count)
    if let last = tails.last, values[last] < value { low = high }
    while low < high {
      let middle = (low + high) / 2
      if values[tails[middle]] < value { low = middle + 1 } else { high = middle }
    }
    if low > 0 { predecessors[index] = tails[low - 1] }
    if low == tails.count { tails.append(index) } else { tails[low] = index }
  }
  for length in tails.indices.dropFirst().reversed() {
    tails[length - 1] = predecessors[tails[length]]
  }
  return tails
}
