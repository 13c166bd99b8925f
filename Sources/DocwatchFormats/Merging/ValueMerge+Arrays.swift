import DocwatchMerge

extension ValueMerge {
  mutating func merge(base: Children?, mine: Children, theirs: Children) -> [Node] {
    let all = [mine, theirs].joined()
    let isSet =
      isFrontMatter && !all.contains(where: \.isContainer) && !all.allSatisfy { $0.kind == .number }
    let isList = base != nil || isSet || mine.haveDistinctIDs && theirs.haveDistinctIDs
    guard isList else { return Array(conflict(mine, theirs)) }
    let base = base ?? Node(elements: []).children
    let start = self
    guard !isSet, mine.count == base.count, theirs.count == base.count,
      ![base, mine, theirs].joined().contains(where: { $0.kind == .object })
    else { return mergeAsList(base: base, sides: [mine, theirs], isSet: isSet) }

    // Such an array may be a point or a colour, and then must keep its length.
    var byPosition: [Node]?
    if !base.contains(where: \.isContainer) {
      let merged = base.indices.map {
        merge(Versions(base: base[$0], mine: mine[$0], theirs: theirs[$0])) ?? mine[$0]
      }
      guard base.contains(where: { $0.kind == .string }) else { return merged }
      if conflicts == start.conflicts, !hasNewRepeats(merged, of: [base, mine, theirs]) {
        return merged
      }
      byPosition = conflicts == start.conflicts ? Array(conflict(mine, theirs)) : merged
    }
    var list = start
    let merged = list.mergeAsList(base: base, sides: [mine, theirs], isSet: false)
    if merged.count == base.count, byPosition == nil || list.conflicts == start.conflicts {
      self = list
      return merged
    }
    return byPosition ?? Array(conflict(mine, theirs))
  }

  /// Follows each element through both sides, and merges its content and its place separately.
  private mutating func mergeAsList(base: Children, sides: [Children], isSet: Bool) -> [Node] {
    let list = ListAlignment(base: base, sides: sides, isSet: isSet)
    let survivors = Set(list.orders[0]).intersection(list.orders[1]).filter {
      !list.slots[$0].base.isEmpty
    }
    let orders = list.orders.map { $0.filter(survivors.contains) }
    let skeleton =
      mergeOrders(orders[0], orders[1]) ?? conflict(orders[0], orders[1])
    // Additions that both sides made are ordered within the one place where they go.
    let additions =
      skeleton == survivors.sorted()
      ? [interleave(list.orders[0], with: list.orders[1])] : list.orders

    let likeness = Likeness(among: base)
    var merged: [Node] = []
    merged.reserveCapacity(max(sides[0].count, sides[1].count) + list.slots.count)
    for number in arrange(skeleton, adding: additions) {
      let slot = list.slots[number]
      guard slot.base.count <= 1 else {
        if survivors.contains(number) { merged += base[slot.base] }
        continue
      }
      let versions = Versions(
        base: slot.base.first.map { base[$0] }, mine: slot.sides[0], theirs: slot.sides[1])
      if let element = mergeElement(versions, likeness: likeness) { merged.append(element) }
    }
    return list.isInDoubt || hasNewRepeats(merged, of: [base] + sides)
      ? Array(conflict(sides[0], sides[1])) : merged
  }

  /// What one side has done to an element must not be done to another that has taken its place.
  private mutating func mergeElement(_ versions: Versions, likeness: Likeness) -> Node? {
    guard let mine = versions.mine, let theirs = versions.theirs, mine != theirs,
      mine != versions.base, theirs != versions.base, mine.isContainer
    else { return merge(versions) }
    if let id = mine.id, id == theirs.id {
      // Two devices that each count up give the same id to different things.
      return versions.base != nil || Likeness.isOneThing(mine, theirs, withID: id)
        ? merge(versions) : conflict(mine, theirs)
    }
    guard let base = versions.base, likeness.isEdit(base, mine), likeness.isEdit(base, theirs)
    else {
      return conflict(mine, theirs)
    }
    return merge(versions)
  }

  /// Whether a list in which no version has an element twice would.
  private func hasNewRepeats(_ merged: [Node], of versions: [Children]) -> Bool {
    versions.allSatisfy(\.areDistinct) && !merged.areDistinct
  }
}

extension Collection<Node> {
  fileprivate var areDistinct: Bool {
    var seen: Set<Node> = []
    return allSatisfy { seen.insert($0).inserted }
  }
}
