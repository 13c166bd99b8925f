extension JSONMerge {
  mutating func merge(base: [JSONNode]?, mine: [JSONNode], theirs: [JSONNode]) -> [JSONNode] {
    let hasIDs = [base ?? [], mine, theirs].allSatisfy { ElementMatching.ids(of: $0) != nil }
    guard let base = base ?? (hasIDs ? [] : nil) else { return conflict(mine, theirs) }
    let mayHaveFixedShape =
      mine.count == base.count && theirs.count == base.count
      && [base, mine, theirs].joined().allSatisfy { $0.object == nil }
    guard mayHaveFixedShape else {
      return mergeAsList(base: base, mine: mine, theirs: theirs, hasIDs: hasIDs)
    }

    // Such an array may be a point or a colour, and then must keep its length.
    let start = self
    var byPosition: [JSONNode]?
    if !base.contains(where: \.isContainer) {
      byPosition = base.indices.compactMap {
        merge(Versions(base: base[$0], mine: mine[$0], theirs: theirs[$0]))
      }
      let holdsText = base.contains { if case .string = $0.content { true } else { false } }
      if let byPosition, conflicts == start.conflicts || !holdsText { return byPosition }
    }
    var list = start
    let merged = list.mergeAsList(base: base, mine: mine, theirs: theirs, hasIDs: false)
    if merged.count == base.count, byPosition == nil || list.conflicts == start.conflicts {
      self = list
      return merged
    }
    return byPosition ?? conflict(mine, theirs)
  }

  /// Follows each element through both sides, and merges its content and its place separately.
  private mutating func mergeAsList(
    base: [JSONNode], mine: [JSONNode], theirs: [JSONNode], hasIDs: Bool
  ) -> [JSONNode] {
    let origins = [mine, theirs].map { ElementMatching.origins(of: $0, in: base) }
    let survivors = Set(origins[0].compactMap { $0 }).intersection(origins[1].compactMap { $0 })
    var slots = base.map { Versions(base: $0) }
    var additions: [Addition: Int] = [:]
    var orders: [[Int]] = []
    for (side, path) in [\Versions.mine, \Versions.theirs].enumerated() {
      let elements = side == 0 ? mine : theirs
      let ids = hasIDs ? ElementMatching.ids(of: elements) : nil
      var repeats: [Addition: Int] = [:]
      var anchor: Int?
      var order: [Int] = []
      for (index, element) in elements.enumerated() {
        var slot = origins[side][index] ?? slots.count
        if slot == slots.count {
          var addition =
            ids.map { Addition(mark: $0[index]) } ?? Addition(mark: element, after: anchor)
          repeats[addition, default: 0] += 1
          addition.ordinal = repeats[addition] ?? 0
          slot = additions[addition] ?? slot
          additions[addition] = slot
          if slot == slots.count { slots.append(Versions()) }
        }
        if survivors.contains(slot) { anchor = slot }
        slots[slot][keyPath: path] = element
        order.append(slot)
      }
      orders.append(order)
    }
    let skeleton = mergeOrder(
      mine: orders[0].filter(survivors.contains), theirs: orders[1].filter(survivors.contains))
    // Additions that both sides made are ordered within the one place where they go.
    let sides = skeleton == survivors.sorted() ? [interleave(orders[0], with: orders[1])] : orders
    return arrange(skeleton, adding: sides).compactMap { merge(slots[$0]) }
  }

  /// Merges two rearrangements of increasing numbers.
  private mutating func mergeOrder(mine: [Int], theirs: [Int]) -> [Int] {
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
      guard let runs = combiner.combine(region) else { return conflict(mine, theirs) }
      for run in [position..<region.base.lowerBound] + runs { merged += symbols[run] }
      position = region.base.upperBound
    }
    let order = (merged + symbols[position..<count]).map(Int.init)
    return order.sorted() == base ? order : conflict(mine, theirs)
  }
}

/// What tells that both sides added the same element: its id, or else its value and its place.
private struct Addition: Hashable {
  var mark: JSONNode
  var after: Int?
  var ordinal: Int = 0
}

private struct OrderRules: MergeRules {
  func isBlank(_ item: Int) -> Bool { false }

  /// Moves that meet leave open which of them comes first.
  func allows(_ second: Change, after first: Change) -> Bool { false }
}
