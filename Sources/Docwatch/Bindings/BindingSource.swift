/// What stands behind a binding.
struct BindingSource<Value>: Sendable {
  /// Starts an edit. `commit` must be called once, with nil to leave the value as it is.
  typealias Edit = (value: Value, commit: (Value?) -> Void)

  var get: @Sendable () -> Value
  var begin: @Sendable () -> Edit
  /// Reads the value without that counting as drawing it.
  var peek: @Sendable () -> Value
  /// Another recent value, for an index that `peek` does not have.
  var former: @Sendable () -> Value? = { nil }
  /// The same part of the same document, with writes merged against what was last read.
  var editing: (@Sendable () -> BindingSource)?

  init(get: @escaping @Sendable () -> Value, begin: @escaping @Sendable () -> Edit) {
    self.get = get
    self.begin = begin
    peek = get
  }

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

  /// `write` returns false if the part is no longer there.
  func part<Part>(
    read: @escaping @Sendable (Value) -> Part,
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
    part.peek = { read(peek()) }
    part.former = { former().map(read) }
    if let editing { part.editing = { editing().part(read: read, write: write) } }
    return part
  }
}
