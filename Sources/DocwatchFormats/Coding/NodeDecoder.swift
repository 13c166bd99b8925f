/// Reads a value from a tree, taking the fields that a struct lacks from a tree of defaults.
struct NodeDecoder: Decoder {
  fileprivate let node: Node
  fileprivate let defaults: Node?
  fileprivate let path: CodingPath

  static func value<Value: Decodable>(
    of type: Value.Type, from node: Node, defaults: Node?
  ) throws -> Value {
    try NodeDecoder(node: node, defaults: defaults, path: .root).decode(type)
  }

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard let members = node.members else { throw mismatch([String: Any].self, "an object") }
    return KeyedDecodingContainer(
      KeyedReader(decoder: self, members: members, defaults: defaults?.members))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard let elements = node.elements else { throw mismatch([Any].self, "an array") }
    return UnkeyedReader(path: path, elements: elements)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  private func mismatch(_ type: Any.Type, _ expectation: String) -> DecodingError {
    let context = DecodingError.Context(
      codingPath: codingPath, debugDescription: "Expected \(expectation)")
    return node.kind == .null ? .valueNotFound(type, context) : .typeMismatch(type, context)
  }
}

extension NodeDecoder: SingleValueDecodingContainer {
  func decodeNil() -> Bool { node.kind == .null }

  // The protocol's own versions of these two throw.
  func decode(_ type: Int128.Type) throws -> Int128 { try decode(any: type) }
  func decode(_ type: UInt128.Type) throws -> UInt128 { try decode(any: type) }
  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try decode(any: type) }

  private func decode<Value: Decodable>(any type: Value.Type) throws -> Value {
    if let common = node.commonScalar(as: type) { return common }
    guard let scalar = scalarTypes[ObjectIdentifier(type)] else { return try Value(from: self) }
    guard let read = scalar.init(node: node), let value = read as? Value else {
      throw mismatch(type, scalar.expectation)
    }
    return value
  }
}

private struct KeyedReader<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let decoder: NodeDecoder
  let members: Members
  let defaults: Members?

  var codingPath: [any CodingKey] { decoder.codingPath }

  var allKeys: [Key] {
    members.compactMap { Key(stringValue: String(decoding: $0.key.bytes, as: UTF8.self)) }
  }

  func contains(_ key: Key) -> Bool { members[key.stringValue.utf8] != nil || find(key) != nil }
  func decodeNil(forKey key: Key) throws -> Bool { try child(key).decodeNil() }
  func superDecoder() -> any Decoder { childOrNull(SuperKey.super) }
  func superDecoder(forKey key: Key) -> any Decoder { childOrNull(key) }

  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    let written = members[key.stringValue.utf8]
    return try written?.commonScalar(as: type) ?? child(key).decode(type)
  }

  // The protocol's own versions of these two throw.
  func decode(_ type: Int128.Type, forKey key: Key) throws -> Int128 { try child(key).decode(type) }
  func decode(_ type: UInt128.Type, forKey key: Key) throws -> UInt128 {
    try child(key).decode(type)
  }

  func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key) throws
    -> KeyedDecodingContainer<Nested>
  {
    try child(key).container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
    try child(key).unkeyedContainer()
  }

  private func find(_ key: any CodingKey) -> NodeDecoder? {
    let name = key.stringValue.utf8
    let fallback = defaults?[name]
    let node = members[name] ?? (decoder.defaults?.form == .record ? fallback : nil)
    return node.map { NodeDecoder(node: $0, defaults: fallback, path: decoder.path.appending(key)) }
  }

  private func child(_ key: Key) throws -> NodeDecoder {
    if let child = find(key) { return child }
    throw DecodingError.keyNotFound(
      key, DecodingError.Context(codingPath: codingPath, debugDescription: "The key is missing"))
  }

  private func childOrNull(_ key: any CodingKey) -> NodeDecoder {
    find(key)
      ?? NodeDecoder(node: .null, defaults: nil, path: decoder.path.appending(key))
  }
}

private struct UnkeyedReader: UnkeyedDecodingContainer {
  let path: CodingPath
  let elements: Children
  var currentIndex: Int = 0

  var codingPath: [any CodingKey] { path.keys }
  var count: Int? { elements.count }
  var isAtEnd: Bool { currentIndex == elements.count }

  mutating func decodeNil() throws -> Bool {
    guard try current().decodeNil() else { return false }
    currentIndex += 1
    return true
  }

  mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    let common = isAtEnd ? nil : elements[currentIndex].commonScalar(as: type)
    return advancing(try common ?? current().decode(type))
  }

  mutating func nestedContainer<Nested>(keyedBy type: Nested.Type) throws
    -> KeyedDecodingContainer<Nested>
  {
    advancing(try current().container(keyedBy: type))
  }

  mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
    advancing(try current().unkeyedContainer())
  }

  mutating func superDecoder() throws -> any Decoder { advancing(try current()) }

  private func current() throws -> NodeDecoder {
    guard !isAtEnd else {
      let context = DecodingError.Context(
        codingPath: codingPath, debugDescription: "The array has too few elements")
      throw DecodingError.valueNotFound(Any.self, context)
    }
    return NodeDecoder(
      node: elements[currentIndex], defaults: nil, path: path.appending(IndexKey(currentIndex)))
  }

  /// An element that fails to decode is not passed, so that the caller can try another type.
  private mutating func advancing<Result>(_ result: Result) -> Result {
    currentIndex += 1
    return result
  }
}

extension Node {
  /// Spares the commonest types a decoder of their own. Nil for other types, and for a mismatch.
  fileprivate func commonScalar<Value>(as type: Value.Type) -> Value? {
    if type == Int.self { return Int(node: self) as? Value }
    if type == String.self { return String(node: self) as? Value }
    if type == Double.self { return Double(node: self) as? Value }
    return type == Bool.self ? Bool(node: self) as? Value : nil
  }
}
