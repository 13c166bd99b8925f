import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// A binding to the value.
  public var binding: DocumentBinding<Value> {
    DocumentBinding(source { self.value })
  }

  /// A binding to a part of the value: `$todo.title` is short for `$todo.binding.title`.
  public subscript<Part>(dynamicMember keyPath: WritableKeyPath<Value, Part>) -> DocumentBinding<
    Part
  > {
    binding[dynamicMember: keyPath]
  }

  /// A binding to an element of a document that is an array; short for `binding[index]`.
  public subscript<Element: Sendable>(index: Int) -> DocumentBinding<Element>
  where Value == [Element] {
    binding[index]
  }

  /// A binding to each element of a document that is an array; short for `binding.elements()`.
  public func elements<Element: Sendable>() -> [DocumentBinding<Element>] where Value == [Element] {
    binding.elements()
  }

  /// `read` gives the value, and tells Observation what the reader depends on.
  func source(read: @escaping @Sendable () -> Value) -> BindingSource<Value> {
    var source = BindingSource<Value>(
      get: read,
      begin: {
        let start = self.beginEdit()
        return (start.value, { self.commit($0, since: start) })
      })
    source.former = { self.shown.formerValue }
    source.editing = { self.editingSource(read: read) }
    return source
  }

  private func editingSource(read: @escaping @Sendable () -> Value) -> BindingSource<Value> {
    let held = Guarded(shown.untrackedValue)
    var source = source(read: read)
    source.get = {
      let value = read()
      held.withLock { $0 = value }
      return value
    }
    source.begin = {
      self.shown.beginEdit()
      let ancestor = held.withLock { $0 }
      let commit: (Value?) -> Void = { edited in
        held.withLock { $0 = edited ?? $0 }
        self.commit(edited, from: ancestor)
      }
      return (ancestor, commit)
    }
    // An index means the row that the view has drawn, or else one that it is about to draw.
    source.peek = { held.withLock { $0 } }
    source.former = { self.shown.untrackedValue }
    return source
  }
}
