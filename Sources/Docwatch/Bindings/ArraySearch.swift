@_spi(Reflection) import Swift

/// Finds all arrays of one type in a value, through the stored properties of structs, and through arrays,
/// optionals and dictionaries. `Mirror` gives no way to write to what it finds, so this takes key paths from
/// the standard library's reflection, on which `Mirror` is built.
struct ArraySearch<Element> {
  private var found: [(path: FoundPath?, elements: [Element])] = []
  /// The properties of each type that could lead to an array.
  private var properties: [ObjectIdentifier: [AnyKeyPath]] = [:]

  /// Each path is good for this value only: it can hold an index or a key.
  static func arrays(in whole: Any) -> [(path: FoundPath?, elements: [Element])] {
    var search = ArraySearch()
    func start<Whole>(_ whole: Whole) { search.visit(whole) { FoundPath() } }
    _openExistential(whole, do: start)
    return search.found
  }

  /// Making a key path costs far more than a visit, so `path` is asked only for what is found.
  fileprivate mutating func visit<Value>(_ value: Value, at path: () -> FoundPath) {
    if Value.self == [Element].self, let elements = value as? [Element], !elements.isEmpty {
      found.append((path(), elements))
    }
    if Value.self is any Container.Type, let container = value as? any Container {
      return container.visitContents(with: &self, at: path)
    }
    for property in properties(of: value) {
      func visitPart<Part>(_ type: Part.Type) {
        guard let typed = property as? KeyPath<Value, Part> else { return }
        visit(value[keyPath: typed]) { path().appending(property) }
      }
      _openExistential(type(of: property).valueType, do: visitPart)
    }
  }

  private mutating func properties<Value>(of value: Value) -> [AnyKeyPath] {
    let type = Value.self
    if let known = properties[ObjectIdentifier(type)] { return known }
    var paths: [AnyKeyPath] = []
    // Only the app's own structs are entered: a string or a date has private parts, and no array.
    // The reflection crashes on a protocol type, whose mirror is that of another type.
    let mirror = Mirror(reflecting: value)
    if Swift.type(of: value as Any) == type, mirror.displayStyle == .struct, !Self.isLeaf(type) {
      // This is `ignoreUnknown`, a static variable that Swift 6 code may not name. It passes over closures.
      let options = _EachFieldOptions(rawValue: 1 << 1)
      _forEachFieldWithKeyPath(of: type, options: options) { _, path in
        if !Self.isLeaf(Swift.type(of: path).valueType) { paths.append(path) }
        return true
      }
    }
    properties[ObjectIdentifier(type)] = paths
    return paths
  }

  private static func isLeaf(_ type: Any.Type) -> Bool {
    !(type is any Container.Type)
      && ["Swift.", "Foundation", "Builtin."].contains(where: String(reflecting: type).hasPrefix)
  }
}

private protocol Container {
  func visitContents<Found>(with search: inout ArraySearch<Found>, at path: () -> FoundPath)
}

extension Array: Container {
  fileprivate func visitContents<Found>(
    with search: inout ArraySearch<Found>, at path: () -> FoundPath
  ) {
    for index in indices { search.visit(self[index]) { path().appending(\Self[index]) } }
  }
}

extension Optional: Container {
  fileprivate func visitContents<Found>(
    with search: inout ArraySearch<Found>, at path: () -> FoundPath
  ) {
    if let self { search.visit(self) { path().appending(\Self[orElse: Fallback(self)]) } }
  }

  fileprivate subscript(orElse fallback: Fallback<Wrapped>) -> Wrapped {
    get { self ?? fallback.value }
    set { self = newValue }
  }
}

extension Dictionary: Container {
  fileprivate func visitContents<Found>(
    with search: inout ArraySearch<Found>, at path: () -> FoundPath
  ) {
    // The order must be the same in each value of the document.
    for key in keys.sorted(by: { $0.hashValue < $1.hashValue }) {
      search.visit(self[key]) { path().appending(\Self[key]) }
    }
  }
}

/// Lets a key path go into an optional without forcing it. All are equal, so such paths can be compared.
private struct Fallback<Value>: Hashable {
  let value: Value

  init(_ value: Value) {
    self.value = value
  }

  static func == (left: Fallback, right: Fallback) -> Bool { true }
  func hash(into hasher: inout Hasher) {}
}
