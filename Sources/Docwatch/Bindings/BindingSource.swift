/// What stands behind a binding.
struct BindingSource<Value>: Sendable {
  /// Starts an edit. `commit` must be called once, with nil to leave the value as it is.
  typealias Edit = (value: Value, commit: (Value?) -> Void)

  var get: @Sendable () -> Value
  var begin: @Sendable () -> Edit
  /// A shorter way to replace the value than an edit, if there is one.
  var assign: (@Sendable (Value) -> Void)?
  /// Reads the value without that counting as drawing it.
  var peek: @Sendable () -> Value
  /// Another recent value, for an index that `peek` does not have.
  var former: @Sendable () -> Value? = { nil }
  /// The same part of the same document, with writes merged against what was last read.
  var editing: (@Sendable () -> BindingSource)?
  /// The way here from the whole value; nil if this is the whole.
  var route: (@Sendable () -> BindingRoute<Value>)?

  init(get: @escaping @Sendable () -> Value, begin: @escaping @Sendable () -> Edit) {
    self.get = get
    self.begin = begin
    peek = get
  }

  var set: @Sendable (Value) -> Void { assign ?? { [begin] in begin().commit($0) } }

  func part<Part>(at keyPath: WritableKeyPath<Value, Part>) -> BindingSource<Part> {
    // A key path is immutable.
    nonisolated(unsafe) let keyPath = keyPath
    return part(
      read: { $0[keyPath: keyPath] },
      write: { whole, part in
        whole[keyPath: keyPath] = part
        return true
      })
  }

  /// `write` returns false if the part is no longer there. For a part that can go, `find` is a `read` that
  /// then gives nil, and that remembers nothing.
  func part<Part>(
    read: @escaping @Sendable (Value) -> Part, find: (@Sendable (Value) -> Part?)? = nil,
    write: @escaping @Sendable (inout Value, Part) -> Bool
  ) -> BindingSource<Part> {
    var part = BindingSource<Part>(
      get: { read(get()) },
      begin: {
        var (whole, commit) = begin()
        return (
          read(whole), { edited in commit(edited.map { write(&whole, $0) } == true ? whole : nil) }
        )
      })
    let find = find ?? { .some(read($0)) }
    part.peek = { read(peek()) }
    part.former = { former().flatMap(find) }
    part.route = { routeHere.appending(find: find, write: write) }
    if let editing { part.editing = { editing().part(read: read, find: find, write: write) } }
    return part
  }

  var routeHere: BindingRoute<Value> {
    if let route { return route() }
    var whole =
      self as? BindingSource<Any>
      ?? part(
        read: { $0 },
        write: { value, new in
          guard let new = new as? Value else { return false }
          value = new
          return true
        })
    whole.route = nil
    return BindingRoute(
      whole: whole, find: { $0 as? Value },
      write: { whole, value in
        whole = value
        return true
      })
  }
}

/// Leads from a document's whole value to a part, so that an element which has left that part can be looked
/// for in all the rest.
struct BindingRoute<Part>: Sendable {
  let whole: BindingSource<Any>
  /// Nil if the part is no longer there.
  let find: @Sendable (Any) -> Part?
  let write: @Sendable (inout Any, Part) -> Bool

  func appending<Inner>(
    find findInner: @escaping @Sendable (Part) -> Inner?,
    write writeInner: @escaping @Sendable (inout Part, Inner) -> Bool
  ) -> BindingRoute<Inner> {
    BindingRoute<Inner>(
      whole: whole, find: { find($0).flatMap(findInner) },
      write: { whole, inner in
        guard var part = find(whole) else { return false }
        return writeInner(&part, inner) && write(&whole, part)
      })
  }
}
