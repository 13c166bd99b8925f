extension DocumentBinding {
  /// A binding to the element that is now at `index`.
  ///
  /// It stays with an `Identifiable` element when that moves, also into another array of the document.
  /// Once the element has been removed, the binding gives its last value and ignores writes. The index
  /// must be valid, or have been so before the last external edit.
  public subscript<Element: Sendable>(index: Int) -> DocumentBinding<Element>
  where Value == [Element] {
    let route = source.routeHere
    var array =
      ArrayInValue(of: route.whole.peek(), by: route) ?? ArrayInValue(whole: (), source.peek())
    if !array.elements.indices.contains(index), let former = route.whole.former() {
      array = ArrayInValue(of: former, by: route) ?? array
    }
    precondition(
      array.elements.indices.contains(index), "There has been no element \(index) to bind to.")
    return array.binding(at: index, by: route)
  }

  /// A binding to each element that there is now, as for a list of rows.
  public func elements<Element: Sendable>() -> [DocumentBinding<Element>] where Value == [Element] {
    let (route, elements) = (source.routeHere, wrappedValue)
    let array = ArrayInValue(of: route.whole.peek(), by: route) ?? ArrayInValue(whole: (), elements)
    return array.elements.indices.map { array.binding(at: $0, by: route) }
  }
}

/// An array, and the whole value that it was in.
private struct ArrayInValue<Element: Sendable> {
  let whole: Any
  let elements: [Element]

  init(whole: Any, _ elements: [Element]) {
    self.whole = whole
    self.elements = elements
  }

  /// Nil if the array has gone, with an element that it was part of.
  init?(of whole: Any, by route: BindingRoute<[Element]>) {
    guard let elements = route.find(whole) else { return nil }
    self.init(whole: whole, elements)
  }

  func binding(at index: Int, by route: BindingRoute<[Element]>) -> DocumentBinding<Element> {
    let follower = ElementFollower(elements, index: index, in: whole, home: route)
    return DocumentBinding(
      route.whole.part(read: follower.read, find: follower.find, write: follower.write))
  }
}
