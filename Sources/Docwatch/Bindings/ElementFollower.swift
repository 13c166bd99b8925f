import DocwatchSystem

/// Finds one element of an array again in later values of its document.
///
/// - One without an id stays at its position.
/// - One whose id was alone in its array, and still is, is found there, unless it has plainly moved.
/// - Any other is looked for among its *twins*: all elements of its type and id, in any array. Copy and
///   paste makes twins, and so do lists that each number their own rows. If it cannot be told from them,
///   it counts as gone, since a write must never go to another row.
///
/// The lock of `last` guards the values, which makes it `Sendable`.
final class ElementFollower<Element: Sendable>: @unchecked Sendable {
  /// Where an element is in one value.
  private struct Place: Equatable {
    /// Nil for the array that the binding was made for.
    let array: FoundPath?
    let index: Int
  }

  private struct Match {
    let element: Element
    let place: Place
    let whole: Any
    /// Whether a later value has been seen without it.
    var hasGone: Bool = false
  }

  private let home: BindingRoute<[Element]>
  private let last: Guarded<Match>

  init(_ elements: [Element], index: Int, in whole: Any, home: BindingRoute<[Element]>) {
    self.home = home
    last = Guarded(
      Match(element: elements[index], place: Place(array: nil, index: index), whole: whole))
  }

  /// The element, or what it last was.
  @Sendable func read(in whole: Any) -> Element {
    let old = last.withLock { $0 }
    if let same = unmoved(old, in: whole) { return same }
    guard let new = locate(old, in: whole) else {
      last.withLock { $0.hasGone = true }
      return old.element
    }
    last.withLock { $0 = new }
    return new.element
  }

  @Sendable func find(in whole: Any) -> Element? {
    locate(last.withLock { $0 }, in: whole)?.element
  }

  @Sendable func write(in whole: inout Any, _ element: Element) -> Bool {
    guard let place = locate(last.withLock { $0 }, in: whole)?.place,
      var elements = array(at: place.array, in: whole)
    else { return false }
    elements[place.index] = element
    if let path = place.array {
      guard let written = path.writing(elements, in: whole) else { return false }
      whole = written
    } else if !home.write(&whole, elements) {
      return false
    }
    last.withLock { $0 = Match(element: element, place: place, whole: whole) }
    return true
  }

  /// Saves a read the search: if an equal element is in or near the old place, it does not matter whose it is.
  private func unmoved(_ old: Match, in whole: Any) -> Element? {
    guard old.place.array == nil, let elements = home.find(whole) else { return nil }
    let (id, index) = (identity(of: old.element), old.place.index)
    let offsets = id == nil ? [0] : [0, 1, -1, 2, -2, 3, -3]
    return offsets.lazy.map { index + $0 }.filter(elements.indices.contains).map { elements[$0] }
      .first { areEqual($0, old.element) == true && identity(of: $0) == id }
  }

  /// After it has gone, its id may be given to another row. It is itself again only as it was, as after an undo.
  private func locate(_ old: Match, in whole: Any) -> Match? {
    search(for: old, in: whole).flatMap {
      !old.hasGone || Self.isSame($0.element, old.element) ? $0 : nil
    }
  }

  private func search(for old: Match, in whole: Any) -> Match? {
    func found(_ elements: [Element], _ index: Int) -> Match {
      Match(element: elements[index], place: Place(array: nil, index: index), whole: whole)
    }
    let elements = home.find(whole) ?? []
    guard let id = identity(of: old.element) else {
      return elements.indices.contains(old.place.index) ? found(elements, old.place.index) : nil
    }
    let before = home.find(old.whole) ?? []
    if old.place.array == nil, areCopies(before, elements), !elements.isEmpty {
      return found(elements, old.place.index)
    }
    let matches = Self.indices(of: id, in: elements)
    let isAlone =
      old.place.array == nil && matches.count == 1 && Self.indices(of: id, in: before).count == 1
    let inPlace = isAlone ? found(elements, matches[0]) : nil
    if let inPlace, Self.isSame(inPlace.element, old.element) { return inPlace }
    return searchAmongTwins(of: id, for: old, in: whole) ?? inPlace
  }

  private func searchAmongTwins(of id: AnyHashable, for old: Match, in whole: Any) -> Match? {
    var (oldTwins, newTwins) = (twins(of: id, in: old.whole), twins(of: id, in: whole))
    // One that has stayed as it was in another array is accounted for.
    oldTwins.removeAll { twin in
      guard twin.place.array != old.place.array,
        let same = newTwins.firstIndex(where: {
          $0.place.array == twin.place.array && Self.isSame($0.element, twin.element)
        })
      else { return false }
      newTwins.remove(at: same)
      return true
    }
    guard let rank = oldTwins.firstIndex(where: { $0.place == old.place }) else { return nil }
    return Self.rank(
      of: rank, among: oldTwins.map(\.element), in: newTwins.map(\.element),
      haveSameArrays: oldTwins.map(\.place.array) == newTwins.map(\.place.array)
    ).map { newTwins[$0] }
  }

  /// Elements that cannot be compared are told apart by their order alone.
  private static func isSame(_ left: Element, _ right: Element) -> Bool {
    areEqual(left, right) ?? true
  }

  /// Which of the twins that there are now is the one that had this rank.
  private static func rank(
    of rank: Int, among old: [Element], in new: [Element], haveSameArrays: Bool
  )
    -> Int?
  {
    let others = old.indices.filter { $0 != rank }
    // It, or all the others, are as they were and where they were.
    let isUnchanged: (Int) -> Bool = { isSame(old[$0], new[$0]) }
    if haveSameArrays, isUnchanged(rank) || others.allSatisfy(isUnchanged) { return rank }
    // It is as it was, and like no other.
    let equals = new.indices.filter { isSame(new[$0], old[rank]) }
    if others.contains(where: { isSame(old[$0], old[rank]) }) { return nil }
    if !equals.isEmpty { return equals.count == 1 ? equals[0] : nil }
    // All the others are as they were, which leaves one.
    var rest = Array(new.indices)
    for other in others {
      guard let position = rest.firstIndex(where: { isSame(new[$0], old[other]) }) else {
        return nil
      }
      rest.remove(at: position)
    }
    return rest.count == 1 ? rest[0] : nil
  }

  /// In the order of the document.
  private func twins(of id: AnyHashable, in whole: Any) -> [Match] {
    let own = home.find(whole) ?? []
    var arrays: [(path: FoundPath?, elements: [Element])] = ArraySearch.arrays(in: whole)
    // The search finds the binding's own array as one that shares its storage. It finds none behind a computed
    // property, and several after `todo = template`, which it then cannot tell apart.
    let candidates = arrays.indices.filter { areCopies(arrays[$0].elements, own) }
    if candidates.count == 1 {
      arrays[candidates[0]].path = nil
    } else if !Self.indices(of: id, in: own).isEmpty {
      arrays = [(nil, own)] + (candidates.isEmpty ? [] : arrays)
    }
    return arrays.flatMap { path, elements in
      Self.indices(of: id, in: elements).map {
        Match(element: elements[$0], place: Place(array: path, index: $0), whole: whole)
      }
    }
  }

  private func array(at path: FoundPath?, in whole: Any) -> [Element]? {
    guard let path else { return home.find(whole) }
    return path.read(in: whole) as? [Element]
  }

  private static func indices(of id: AnyHashable, in elements: [Element]) -> [Int] {
    func search<Item: Identifiable>(_ type: Item.Type) -> [Int] {
      guard let items = elements as? [Item], let id = id.base as? Item.ID else { return [] }
      return items.indices.filter { items[$0].id == id }
    }
    guard let type = Element.self as? any Identifiable.Type else {
      return elements.indices.filter { identity(of: elements[$0]) == id }
    }
    return search(type)
  }
}

private func identity(of element: some Any) -> AnyHashable? {
  func id(of element: some Identifiable) -> AnyHashable { element.id }
  return (element as? any Identifiable).map { id(of: $0) }
}
