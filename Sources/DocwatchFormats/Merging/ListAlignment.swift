import DocwatchMerge

/// Three versions of a list, as two orders of the same slots. A slot is one element, or a run of
/// elements that both sides have kept together, so a long list with few changes has few slots.
struct ListAlignment {
  struct Slot {
    /// Empty for an element that was added.
    var base: Range<Int> = 0..<0
    /// What each side has there; of a run, the first element.
    var sides: [Node?] = [nil, nil]
  }

  /// What tells that both sides have added the same element.
  private struct Addition: Hashable {
    var mark: Node
    /// The slot that it follows, where the mark alone does not tell.
    var after: Int?
    var ordinal: Int = 0
  }

  private(set) var slots: [Slot] = []
  private(set) var orders: [[Int]] = []
  /// Whether the sides' additions are alike in a way that no merge is surely right for: `-e A` and
  /// `-e B`; `--workers 4` and `--retries 4`; `PORT=1` and `PORT=2`.
  private(set) var isInDoubt: Bool = false

  /// In a set nothing is edited: one member goes, and another comes.
  init(base: Children, sides: [Children], isSet: Bool) {
    let matches = sides.map { side in
      ElementMatching.matches(of: side, in: base).map { match -> ElementMatching.Match in
        if isSet, case .edited(_, let index) = match { .added(at: index) } else { match }
      }
    }
    let cuts = Set(
      matches.joined().compactMap(\.origins).flatMap { [$0.lowerBound, $0.upperBound] }
    ).sorted()
    let numbers = Dictionary(uniqueKeysWithValues: zip(cuts, cuts.indices))
    slots = zip(cuts, cuts.dropFirst()).map { Slot(base: $0..<$1) }
    let kept = matches.map { side in
      side.map {
        $0.origins.map { (numbers[$0.lowerBound] ?? 0)..<(numbers[$0.upperBound] ?? 0) } ?? 0..<0
      }
    }
    let survivors = Set(kept[0].joined()).intersection(kept[1].joined())
    let haveBothAdded = kept.allSatisfy { $0.contains(where: \.isEmpty) }
    let mark = haveBothAdded ? Self.identifier(among: sides) : { _ in nil }

    var additions: [Addition: Int] = [:]
    for (side, elements) in sides.enumerated() {
      var (order, repeats, anchor) = ([Int](), [Addition: Int](), Int?.none)
      for (match, run) in zip(matches[side], kept[side]) {
        switch match {
        case .same: for slot in run { slots[slot].sides[side] = base[slots[slot].base.lowerBound] }
        case .edited(_, let index): slots[run.lowerBound].sides[side] = elements[index]
        case .added(let index):
          let element = elements[index]
          var addition =
            mark(element).map { Addition(mark: $0) } ?? Addition(mark: element, after: anchor ?? -1)
          repeats[addition, default: 0] += 1
          addition.ordinal = repeats[addition] ?? 0
          let slot = additions[addition] ?? slots.count
          additions[addition] = slot
          if slot == slots.count { slots.append(Slot()) }
          slots[slot].sides[side] = element
          order.append(slot)
        }
        order += run
        anchor = run.last(where: survivors.contains) ?? anchor
      }
      orders.append(order)
    }
    if !isSet, haveBothAdded {
      isInDoubt = sharesOptionWithOtherValue || sharesValueOfOtherAdditions || setsOneNameTwice
    }
  }

  /// Gives what tells an element wherever it was added: an id, a name or its text, if no two
  /// elements of a side have the same.
  private static func identifier(among sides: [Children]) -> (Node) -> Node? {
    let marks: [(Node) -> Node?] = [
      \.id, Likeness.name, { $0.kind == .string || $0.kind == .object ? $0 : nil },
    ]
    let distinct = marks.first { mark in
      let found = sides.map { $0.compactMap(mark) }
      return found.allSatisfy { !$0.isEmpty && Set($0).count == $0.count }
    }
    return distinct ?? { _ in nil }
  }

  private func isOption(_ slot: Int) -> Bool {
    slots[slot].sides.contains { $0?.kind == .string && $0?.bytes.first == "-" }
  }

  /// Whether only this side has added it.
  private func isOwnAddition(_ slot: Int, of side: Int) -> Bool {
    slots[slot].base.isEmpty && slots[slot].sides[1 - side] == nil
  }

  /// An element with no name may belong to the one before it, as a step or an option's value does.
  private var sharesValueOfOtherAdditions: Bool {
    let leaders = orders.indices.map { side in
      Dictionary(zip(orders[side].dropFirst(), orders[side]).filter { isOwnAddition($1, of: side) })
      { first, _ in first }
    }
    return leaders[0].contains { slot, mine in
      guard let theirs = leaders[1][slot], slots[slot].base.isEmpty,
        let element = slots[slot].sides[0]
      else { return false }
      if element.kind == .string { return !isOption(slot) && (isOption(mine) || isOption(theirs)) }
      return element.id == nil && Likeness.name(of: element) == nil
    }
  }

  private var setsOneNameTwice: Bool {
    let names = orders.indices.map { side in
      Set(
        orders[side].filter { isOwnAddition($0, of: side) }.compactMap {
          slot -> ArraySlice<UInt8>? in
          guard let text = slots[slot].sides[side]?.bytes,
            case let name = text.prefix(while: \.isWordPart),
            !name.isEmpty, text.dropFirst(name.count).first == "="
          else { return nil }
          return name
        })
    }
    return !names[0].isDisjoint(with: names[1])
  }

  private var sharesOptionWithOtherValue: Bool {
    let values = orders.map { order in
      let pairs = zip(order, order.dropFirst()).filter {
        slots[$0].base.isEmpty && slots[$1].base.isEmpty && isOption($0) && !isOption($1)
      }
      return Dictionary(pairs) { first, _ in first }
    }
    return values[0].contains { option, value in values[1][option].map { $0 != value } ?? false }
  }
}

extension ElementMatching.Match {
  /// The elements of the old array that it stands for.
  var origins: Range<Int>? {
    switch self {
    case .same(let range, _): range
    case .edited(let origin, _): origin..<origin + 1
    case .added: nil
    }
  }
}
