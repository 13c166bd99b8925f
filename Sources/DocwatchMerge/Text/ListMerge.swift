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
    // For each text, the lists in which an item stands.
    let homes = zip(lines, lists).map { lines, lists in
      Dictionary(
        grouping: lists.flatMap { list in list.map { (item: lines[$0], list: list) } }, by: \.item
      ).mapValues { $0.map(\.list) }
    }
    let merges = lists[0].compactMap { base -> (places: [Range<Int>], items: [Line])? in
      let places =
        [base]
        + homes[1...].compactMap { home in lines[0][base].lazy.compactMap { home[$0]?.first }.first
        }
      guard places.count == 3 else { return nil }
      let versions = zip(lines, places).map { Array($0[$1]) }
      // The three are one list only if none of their items stands twice, or in any other list.
      let areOneList = zip(homes, places).allSatisfy { home, place in
        versions.joined().allSatisfy { home[$0] == nil || home[$0] == [place] }
      }
      guard areOneList, clashes(versions.map(\.text)) else { return nil }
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
      return (settled + lines[side][copied...]).text.dropLast(texts[side].isUnterminated ? 1 : 0)
    }
  }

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
    // An item that both lack may have been edited, unless neither has an item of its own.
    guard old.isSubset(of: my.union(their)) || my.symmetricDifference(their).isSubset(of: old)
    else { return nil }
    // The order is mine, unless only theirs has changed it.
    let followsTheirs =
      mine.filter(old.contains) == base.filter(my.contains)
      && theirs.filter(old.contains) != base.filter(their.contains)
    let (first, second) = followsTheirs ? (theirs, mine) : (mine, theirs)
    let shared = my.intersection(their)
    // Each side's new items, by the nearest item above them that both have.
    let added = [first, second].map { side in
      var (items, anchor): ([Line?: [Line]], Line?) = ([:], nil)
      for item in side {
        if shared.contains(item) {
          anchor = item
        } else if !old.contains(item) {
          items[anchor, default: []].append(item)
        }
      }
      return items
    }
    return ([nil] + first.filter(shared.contains)).flatMap { anchor in
      (anchor.map { [$0] } ?? []) + added.flatMap { $0[anchor] ?? [] }
    }
  }
}
