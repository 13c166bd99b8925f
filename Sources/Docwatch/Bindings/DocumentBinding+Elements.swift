import DocwatchEngine
import DocwatchSystem

extension DocumentBinding {
  /// A binding to the element that is now at `index`.
  ///
  /// It stays with an `Identifiable` element when that moves. Once the element has been removed,
  /// the binding gives its last value and ignores writes. The index must be valid, or have been so
  /// before the last external edit.
  public subscript<Element: Sendable>(index: Int) -> DocumentBinding<Element>
  where Value == [Element] {
    let elements = source.peek()
    let known = elements.indices.contains(index) ? elements : source.former() ?? []
    precondition(known.indices.contains(index), "There has been no element \(index) to bind to.")
    return binding(to: known[index], at: index)
  }

  /// A binding to each element that there is now, as for a list of rows.
  public func elements<Element: Sendable>() -> [DocumentBinding<Element>] where Value == [Element] {
    wrappedValue.enumerated().map { binding(to: $1, at: $0) }
  }

  private func binding<Element: Sendable>(to element: Element, at index: Int)
    -> DocumentBinding<Element> where Value == [Element]
  {
    let last = Guarded(element)
    @Sendable func position(in elements: [Element]) -> Int? {
      let wanted = identity(of: last.withLock { $0 })
      if elements.indices.contains(index), identity(of: elements[index]) == wanted { return index }
      return wanted == nil ? nil : elements.firstIndex { identity(of: $0) == wanted }
    }
    var part = source.part(
      read: { elements in
        let found = position(in: elements)
        return last.withLock { last in
          if let found { last = elements[found] }
          return last
        }
      },
      write: { elements, element in
        guard let found = position(in: elements) else { return false }
        elements[found] = element
        last.withLock { $0 = element }
        return true
      })
    // A look at the past must not become the element's last value.
    part.former = { source.former().flatMap { old in position(in: old).map { old[$0] } } }
    return DocumentBinding<Element>(part)
  }
}

private func identity(of element: some Any) -> AnyHashable? {
  func id(of element: some Identifiable) -> AnyHashable { element.id }
  return (element as? any Identifiable).map { id(of: $0) }
}
