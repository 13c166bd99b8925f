/// A two-way connection to a value that lives elsewhere, or to a part of one.
///
/// ```swift
/// let title = $todo.binding.title       // or `$todo.title`
/// let done = $todo.items[0].done
/// done.wrappedValue.toggle()
/// ```
@propertyWrapper
@dynamicMemberLookup
public struct DocumentBinding<Value> {
  let source: BindingSource<Value>

  init(_ source: BindingSource<Value>) {
    self.source = source
  }

  /// Creates a binding from its two directions.
  public init(get: @escaping @Sendable () -> Value, set: @escaping @Sendable (Value) -> Void) {
    source = BindingSource(get: get, begin: { (get(), { $0.map(set) }) })
  }

  /// Creates a binding from a wrapper's projection, so that `$title` can be passed on.
  public init(projectedValue: DocumentBinding<Value>) {
    self = projectedValue
  }

  /// A binding that always gives `value`, and ignores writes.
  public static func constant(_ value: Value) -> DocumentBinding where Value: Sendable {
    DocumentBinding(get: { value }, set: { _ in })
  }

  /// The value. For a document or a preference, a change in place is atomic.
  public var wrappedValue: Value {
    get { source.get() }
    nonmutating set { source.set(newValue) }
    nonmutating _modify {
      var (value, commit) = source.begin()
      defer { commit(value) }
      yield &value
    }
  }

  /// The binding itself.
  public var projectedValue: DocumentBinding<Value> { self }

  /// A binding for one view that keeps a copy of the value, as a text field does.
  ///
  /// Each write is taken as an edit of the value that this binding last handed out or was given,
  /// and merged with what has happened to the document since. So typing never erases an edit that
  /// the view has not drawn yet. Make one for each view, keep it, and read it only to draw.
  public func editing() -> DocumentBinding<Value> {
    source.editing.map { DocumentBinding($0()) } ?? self
  }

  /// A binding to a part of the value.
  public subscript<Part>(dynamicMember keyPath: WritableKeyPath<Value, Part>) -> DocumentBinding<
    Part
  > {
    DocumentBinding<Part>(source.part(at: keyPath))
  }
}

extension DocumentBinding: Sendable where Value: Sendable {}
