import FoundationEssentials

/// What all the decoders of one tree share.
final class DecodingContext {
  let coding: Coding
  let names: KeyNames
  let usage: KeyUsage?

  init(coding: Coding, usage: KeyUsage?) {
    self.coding = coding
    self.usage = usage
    names = usage?.names ?? KeyNames(coding.options.keys)
  }
}

/// Reads a value from a tree, taking the fields that a struct lacks from a tree of defaults.
struct NodeDecoder: Decoder {
  let node: Node
  let defaults: Node?
  let path: CodingPath
  let context: DecodingContext

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard let members = node.members ?? node.read(as: .object)?.members else {
      throw mismatch([String: Any].self, "an object")
    }
    return KeyedDecodingContainer(
      KeyedReader(
        decoder: self, members: members, defaults: defaults?.members,
        usage: context.usage?.open(at: path, keyedBy: type)))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard let elements = node.elements ?? node.read(as: .array)?.elements else {
      throw mismatch([Any].self, "an array")
    }
    return UnkeyedReader(path: path, elements: elements, context: context)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  private func mismatch(_ type: Any.Type, _ expectation: String) -> DecodingError {
    let context = DecodingError.Context(
      codingPath: codingPath, debugDescription: "Expected \(expectation)")
    return node.kind == .null ? .valueNotFound(type, context) : .typeMismatch(type, context)
  }
}

extension NodeDecoder: SingleValueDecodingContainer {
  func decodeNil() -> Bool { node.isNil }

  // The protocol's own versions of these two throw.
  func decode(_ type: Int128.Type) throws -> Int128 { try decode(any: type) }
  func decode(_ type: UInt128.Type) throws -> UInt128 { try decode(any: type) }
  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try decode(any: type) }

  private func decode<Value: Decodable>(any type: Value.Type) throws -> Value {
    if let common = node.commonScalar(as: type) { return common }
    if type == Date.self, let date = try date() as? Value { return date }
    guard let scalar = scalarTypes[ObjectIdentifier(type)] else {
      guard defaults?.isContainer != true, let own = context.coding.defaults(forElement: type)
      else { return try Value(from: self) }
      return try Value(from: NodeDecoder(node: node, defaults: own, path: path, context: context))
    }
    let read = scalar.init(node: node) ?? node.read(as: scalar.kind).flatMap(scalar.init(node:))
    guard let read, let value = read as? Value else { throw mismatch(type, scalar.expectation) }
    return value
  }

  private func date() throws -> Date {
    let dates = context.coding.options.dates
    let written = node.read(as: dates.kind == .number ? .number : .string)
    guard let date = written.flatMap({ dates.read($0.text) }) else {
      throw mismatch(Date.self, dates.expectation)
    }
    return date
  }
}

private struct KeyedReader<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let decoder: NodeDecoder
  let members: Members
  let defaults: Members?
  let usage: KeyUsage.Object?

  var codingPath: [any CodingKey] { decoder.codingPath }

  var allKeys: [Key] {
    members.compactMap { decoder.context.names.key(named: $0.key.text, of: Key.self) }
  }

  func contains(_ key: Key) -> Bool { members[name(of: key)] != nil || find(key) != nil }
  func decodeNil(forKey key: Key) throws -> Bool { try child(key).decodeNil() }
  func superDecoder() -> any Decoder { childOrNull(SuperKey.super) }
  func superDecoder(forKey key: Key) -> any Decoder { childOrNull(key) }

  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    let written = members[name(of: key)]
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

  private func name(of key: some CodingKey) -> String.UTF8View {
    let name = decoder.context.names.name(of: key)
    usage?.note(key, named: name)
    return name.utf8
  }

  private func find(_ key: some CodingKey) -> NodeDecoder? {
    let name = name(of: key)
    let fallback = defaults?[name]
    let node = members[name] ?? (decoder.defaults?.form == .record ? fallback : nil)
    return node.map { nested($0, defaults: fallback, at: key) }
  }

  private func nested(_ node: Node, defaults: Node?, at key: some CodingKey) -> NodeDecoder {
    NodeDecoder(
      node: node, defaults: defaults, path: decoder.path.appending(key), context: decoder.context)
  }

  private func child(_ key: Key) throws -> NodeDecoder {
    if let child = find(key) { return child }
    throw DecodingError.keyNotFound(
      key, DecodingError.Context(codingPath: codingPath, debugDescription: "The key is missing"))
  }

  private func childOrNull(_ key: some CodingKey) -> NodeDecoder {
    find(key) ?? nested(.null, defaults: nil, at: key)
  }
}

private struct UnkeyedReader: UnkeyedDecodingContainer {
  let path: CodingPath
  let elements: Children
  let context: DecodingContext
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
      let place = DecodingError.Context(
        codingPath: codingPath, debugDescription: "The array has too few elements")
      throw DecodingError.valueNotFound(Any.self, place)
    }
    return NodeDecoder(
      node: elements[currentIndex], defaults: nil, path: path.appending(IndexKey(currentIndex)),
      context: context)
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
