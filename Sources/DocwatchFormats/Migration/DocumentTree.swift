import DocwatchMerge

/// A keyed file's values before they are decoded, for a migration to change. What is renamed or moved
/// keeps its comments.
///
/// A path is written as for `docwatch get`, with the keys as the file spells them: `server.port`,
/// `items[0].title`, or `a\.b` for a key with a dot. A change of what is not there does nothing.
public struct DocumentTree {
  private let coding: Coding
  private(set) var root: EditableNode

  init(_ node: Node, coding: Coding) {
    self.coding = coding
    root = EditableNode(node, origin: [])
  }

  /// Whether there is a value at the path.
  public func contains(_ path: String) -> Bool {
    (try? root[ValuePath(path).steps[...]]) != nil
  }

  /// The value at a path, or nil if there is none. Throws if it is not of that type.
  public func value<Value: Decodable>(at path: String, as type: Value.Type = Value.self) throws
    -> Value?
  {
    guard let found = root[try ValuePath(path).steps[...]] else { return nil }
    do {
      return try coding.value(of: type, from: found.node)
    } catch let error as DecodingError {
      let inner = FormatError(error, spelling: coding.options.keys)
      throw FormatError(inner.problem, path: (found.origin ?? []) + inner.path)
    }
  }

  /// Puts a value at a path, and makes the tables on the way.
  public mutating func set(_ value: some Encodable, at path: String) throws {
    let node = try coding.node(for: value).stored(in: coding.syntax)
    try root.put(at: ValuePath(path).steps[...]) { EditableNode(node, origin: $0?.origin) }
  }

  /// Removes the value at a path.
  public mutating func remove(_ path: String) throws {
    _ = root.take(try ValuePath(path).steps[...])
  }

  /// Gives a key another name where it stands. If that name is taken, both stay as they are.
  public mutating func rename(_ path: String, to name: String) throws {
    root.rename(try ValuePath(path).steps[...], to: Array(name.utf8))
  }

  /// Moves a value to another path, and makes the tables on the way. If a value is there already, both
  /// stay as they are.
  public mutating func move(_ path: String, to destination: String) throws {
    let target = try ValuePath(destination).steps[...]
    guard root[target] == nil else { return }
    var changed = root
    guard let found = changed.take(try ValuePath(path).steps[...]) else { return }
    try changed.put(at: target) { _ in found }
    root = changed
  }

  /// Replaces a value by what `transform` makes of it. A value of another type than `Old` is left alone,
  /// as one that was converted already.
  public mutating func convert<Old: Decodable, New: Encodable>(
    _ path: String, _ transform: (Old) throws -> New
  ) throws {
    guard let found = root[try ValuePath(path).steps[...]],
      let old = try? coding.value(of: Old.self, from: found.node)
    else { return }
    try set(transform(old), at: path)
  }

  /// Changes each element of an array, or each value of a table. Without a path, those at the top.
  /// Paths start at that element.
  public mutating func forEach(
    in path: String? = nil, _ change: (inout DocumentTree) throws -> Void
  ) throws {
    var element = self
    try root.change(at: path.map { try ValuePath($0).steps[...] } ?? []) { container in
      for position in container.entries.indices {
        element.root = container.entries[position].value
        try change(&element)
        container.entries[position].value = element.root
      }
    }
  }
}
