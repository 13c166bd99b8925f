/// Merges two rearrangements of the same numbers, which were in increasing order; nil if they clash.
package func mergeOrders(_ mine: [Int], _ theirs: [Int]) -> [Int]? {
  let base = mine.sorted()
  if theirs == base || theirs == mine { return mine }
  if mine == base { return theirs }
  let symbols = (base + mine + theirs).map { Int32(truncatingIfNeeded: $0) }
  let combiner = Combiner(symbols: symbols, rules: OrderRules())
  let count = base.count
  var merged: [Int32] = []
  var position = 0
  for region in Region.all(
    base: 0..<count, mine: count..<2 * count, theirs: 2 * count..<3 * count, symbols: symbols,
    rules: combiner.rules)
  {
    guard let runs = combiner.combine(region) else { return nil }
    for run in [position..<region.base.lowerBound] + runs { merged += symbols[run] }
    position = region.base.upperBound
  }
  let order = (merged + symbols[position..<count]).map(Int.init)
  return order.sorted() == base ? order : nil
}

private struct OrderRules: MergeRules {
  func isBlank(_ item: Int) -> Bool { false }

  /// Moves that meet leave open which of them comes first.
  func allows(_ second: Change, after first: Change) -> Bool { false }
}

/// Adds to `mine` the items that only `theirs` has. Each goes after the item that it follows in
/// `theirs`, and after any that only `mine` has there.
package func interleave<Item: Hashable>(_ mine: [Item], with theirs: [Item]) -> [Item] {
  let shared = Set(mine).intersection(theirs)
  return arrange(mine.filter(shared.contains), adding: [mine, theirs])
}

/// Puts the items of `sides` that `skeleton` lacks into it, each after the one that it follows in
/// its side. Items at the end of a side stay at the end, wherever their neighbour has moved.
package func arrange<Item: Hashable>(_ skeleton: [Item], adding sides: [[Item]]) -> [Item] {
  let fixed = Set(skeleton)
  var placed = fixed
  var runs: [Item?: [Item]] = [:]
  for side in sides {
    let last = side.last(where: fixed.contains)
    var anchor: Item?
    for item in side {
      if fixed.contains(item) {
        anchor = item
      } else if placed.insert(item).inserted {
        runs[anchor == last ? skeleton.last : anchor, default: []].append(item)
      }
    }
  }
  return (runs[nil] ?? []) + skeleton.flatMap { [$0] + (runs[$0] ?? []) }
}
