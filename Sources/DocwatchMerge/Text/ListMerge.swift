/// Merges a bulleted list item by item, where its edits clash as lines.
///
/// Say that the list was `a, b, c`. Mine is `a, b, x, c`, and theirs is `a, d`. Then `x` lies among lines that theirs has
/// replaced. But an item stands by itself, and the result is `a, x, d`.
///
/// An item that both sides have changed still clashes. So does all in a numbered list, or among items that have lines
/// under them.
enum ListMerge {
  /// The base, mine and theirs, in which each list that `clashes` has been replaced by its merge. Nil if there is none.
  static func settlingLists(in texts: [[UInt8]], that clashes: ([[UInt8]]) -> Bool) -> [[UInt8]]? {
    let lines = texts.map { $0[...].lines }
    let lists = lines.map(lists)
    let owners = zip(lines, lists).map { lines, lists in
      // An item that stands twice belongs to no list.
      Dictionary(lists.flatMap { list in list.map { (lines[$0], list) } }) { _, _ in 0..<0 }
    }
    func items(of list: [Range<Int>]) -> [[Line]] { zip(lines, list).map { Array($0[$1]) } }
    let merges = lists[0].compactMap { base -> (places: [Range<Int>], items: [Line])? in
      // A list is the same in all three if none of its items is in any other list.
      let places = owners.compactMap { owner in lines[0][base].lazy.compactMap { owner[$0] }.first }
      guard places.count == 3, places[0] == base, !places.contains(where: \.isEmpty),
        case let versions = items(of: places),
        versions.joined().allSatisfy({ item in
          zip(owners, places).allSatisfy { $0[item] ?? $1 == $1 }
        }),
        clashes(versions.map(text))
      else { return nil }
      return merge(base: versions[0], mine: versions[1], theirs: versions[2]).map { (places, $0) }
    }
    if merges.isEmpty { return nil }
    return texts.indices.map { side in
      var (settled, copied): ([Line], Int) = ([], 0)
      for (places, items) in merges.sorted(by: {
        $0.places[side].lowerBound < $1.places[side].lowerBound
      }) {
        settled += lines[side][copied..<places[side].lowerBound] + items
        copied = places[side].upperBound
      }
      return text(of: settled + lines[side][copied...]).dropLast(texts[side].isUnterminated ? 1 : 0)
    }
  }

  private static func text(of lines: [Line]) -> [UInt8] { lines.flatMap { $0 + [.lineFeed] } }

  /// The runs of bullets of one depth that have nothing under them, outside blocks of code.
  private static func lists(in lines: [Line]) -> [Range<Int>] {
    let outline = Outline(lines)
    let parents = Set(outline.parents)
    var lists: [Range<Int>] = []
    for (index, line) in lines.enumerated()
    where line.isListItem && line.trimmed.first?.isDigit == false && !parents.contains(index)
      && outline.depths[index] == line.depth
    {
      let goesOn = lists.last?.upperBound == index && outline.depths[index - 1] == line.depth
      lists.append((goesOn ? lists.removeLast().lowerBound : index)..<index + 1)
    }
    return lists
  }

  private static func merge(base: [Line], mine: [Line], theirs: [Line]) -> [Line]? {
    let (old, my, their) = (Set(base), Set(mine), Set(theirs))
    for (side, own, other) in [(mine, my, their), (theirs, their, my)] {
      // An item that both lack may have been edited, if a side has one of its own in that place.
      let added = group(in: side, after: old.contains) { !other.contains($0) }
      let replaced = group(in: base, after: own.contains) { !other.contains($0) }
      guard replaced.keys.allSatisfy({ added[$0] == nil }) else { return nil }
    }
    // The order is mine, unless only theirs has changed it.
    let followsTheirs =
      mine.filter(old.contains) == base.filter(my.contains)
      && theirs.filter(old.contains) != base.filter(their.contains)
    let (first, second) = followsTheirs ? (theirs, mine) : (mine, theirs)
    let shared = my.intersection(their)
    let added = [first, second].map { side in
      group(in: side, after: shared.contains) { !old.contains($0) }
    }
    return ([nil] + first.filter(shared.contains)).flatMap { anchor in
      (anchor.map { [$0] } ?? []) + added.flatMap { $0[anchor] ?? [] }
    }
  }

  /// The wanted items that are no anchors, by the nearest anchor above them.
  private static func group(
    in items: [Line], after isAnchor: (Line) -> Bool, _ isWanted: (Line) -> Bool
  ) -> [Line?: [Line]] {
    var found: [Line?: [Line]] = [:]
    var anchor: Line?
    for item in items {
      if isAnchor(item) {
        anchor = item
      } else if isWanted(item) {
        found[anchor, default: []].append(item)
      }
    }
    return found
  }
}
