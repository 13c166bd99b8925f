/// A run of items of an old list, and the run of a new list that stands in its place.
struct Hunk {
  let old: Range<Int>
  let new: Range<Int>

  /// `difference(from:)` is quadratic, so it gets no more items than this.
  private static let exactLimit: Int = 600

  /// Where two lists differ, in order.
  static func between<Item: Hashable>(_ old: ArraySlice<Item>, _ new: ArraySlice<Item>) -> [Hunk] {
    var (old, new) = (old, new)
    while !old.isEmpty, old.first == new.first { (old, new) = (old.dropFirst(), new.dropFirst()) }
    while !old.isEmpty, old.last == new.last { (old, new) = (old.dropLast(), new.dropLast()) }
    if old.count + new.count <= exactLimit { return exactly(old, new) }
    guard let (left, right) = anchor(old, new) else {
      return [Hunk(old: old.indices, new: new.indices)]
    }
    return between(old[..<left], new[..<right]) + between(old[left...], new[right...])
  }

  private static func exactly<Item: Hashable>(_ old: ArraySlice<Item>, _ new: ArraySlice<Item>)
    -> [Hunk]
  {
    var (removed, inserted) = (Set<Int>(), Set<Int>())
    for change in new.difference(from: old) {
      switch change {
      case .remove(let offset, _, _): removed.insert(old.startIndex + offset)
      case .insert(let offset, _, _): inserted.insert(new.startIndex + offset)
      }
    }
    var hunks: [Hunk] = []
    var (left, right) = (old.startIndex, new.startIndex)
    while left < old.endIndex || right < new.endIndex {
      let start = (left: left, right: right)
      while removed.contains(left) { left += 1 }
      while inserted.contains(right) { right += 1 }
      if (left, right) != start {
        hunks.append(Hunk(old: start.left..<left, new: start.right..<right))
      }
      (left, right) = (left + 1, right + 1)
    }
    return hunks
  }

  /// A place to cut both lists: the middle one of the items that each holds exactly once.
  private static func anchor<Item: Hashable>(_ old: ArraySlice<Item>, _ new: ArraySlice<Item>)
    -> (Int, Int)?
  {
    let inOld = Dictionary(grouping: old.indices) { old[$0] }
    let inNew = Dictionary(grouping: new.indices) { new[$0] }
    let pairs = old.indices.compactMap { index -> (Int, Int)? in
      guard inOld[old[index]]?.count == 1, let places = inNew[old[index]], places.count == 1
      else { return nil }
      return (index, places[0])
    }
    return pairs.isEmpty ? nil : pairs[pairs.count / 2]
  }
}
