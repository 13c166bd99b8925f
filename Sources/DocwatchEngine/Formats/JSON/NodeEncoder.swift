import DocwatchMerge
import DocwatchStorage

/// Turns a value into a JSON tree that is the same in every process, and notes each container's
/// ``JSONNode/Shape``. There is one encoder for each value in the tree.
final class NodeEncoder: Encoder {
  private enum Storage {
    case nothing
    case finished(JSONNode)
    case array
    case object(hasFixedKeys: Bool)
  }

  let path: CodingPath
  private let context: EncodingContext
  private var storage: Storage = .nothing
  private var children: [(key: String, encoder: NodeEncoder)] = []
  private var nested: [String: NodeEncoder] = [:]

  private init(path: CodingPath, context: EncodingContext) {
    self.path = path
    self.context = context
  }

  static func node(for value: some Encodable, maximumDepth: Int) throws -> JSONNode {
    let encoder = NodeEncoder(path: .root, context: EncodingContext(maximumDepth: maximumDepth))
    try encoder.encode(value)
    return try encoder.finish()
  }

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { [:] }
  var count: Int { children.count }

  func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
    // The key type of a dictionary, unlike that of a struct, accepts any name.
    storage = .object(hasFixedKeys: Key(stringValue: "\u{0}") == nil && Key(intValue: .max) == nil)
    return KeyedEncodingContainer(KeyedWriter(encoder: self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    storage = .array
    return UnkeyedWriter(encoder: self)
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }

  /// The encoder for a new member or element.
  func child(_ key: any CodingKey) -> NodeEncoder {
    let encoder = NodeEncoder(path: path.appending(key), context: context)
    children.append((key is IndexKey ? "" : key.stringValue, encoder))
    return encoder
  }

  /// The encoder for a nested container, which may be asked for more than once.
  func sharedChild(_ key: any CodingKey) -> NodeEncoder {
    let encoder = nested[key.stringValue] ?? child(key)
    nested[key.stringValue] = encoder
    return encoder
  }

  private func finish(as kind: EncodingContext.Kind = .other) throws -> JSONNode {
    if case .finished(let node) = storage { return node }
    guard path.depth < context.maximumDepth else { throw tooDeep }
    let values = try children.map { try $0.encoder.finish() }
    if case .array = storage {
      let array = JSONNode(.array(values))
      guard case .unordered(let type) = kind else { return array }
      return type.sorted(array)
    }
    var members = zip(children, values).map {
      JSONObject.Member(key: Array($0.key.utf8), value: $1)
    }
    var shape = JSONNode.Shape.record
    if case .object(hasFixedKeys: false) = storage {
      members.sort { $0.key.lexicographicallyPrecedes($1.key) }
      shape = .plain
    }
    if case .enumeration = kind { shape = .choice }
    return JSONNode(.object(JSONObject(members)), shape: shape)
  }

  private var tooDeep: JSONError {
    failure("The nesting is deeper than the limit of \(context.maximumDepth) levels")
  }

  private func failure(_ problem: String) -> JSONError {
    JSONError(problem, path: codingPath.map(JSONError.Step.init))
  }
}

extension NodeEncoder: SingleValueEncodingContainer {
  func encodeNil() {
    storage = .finished(JSONNode(.null))
  }

  // The protocol's own versions of these two throw.
  func encode(_ value: Int128) throws { try encode(any: value) }
  func encode(_ value: UInt128) throws { try encode(any: value) }
  func encode<Value: Encodable>(_ value: Value) throws { try encode(any: value) }

  private func encode<Value: Encodable>(any value: Value) throws {
    let kind = context.kind(of: value)
    if case .scalar = kind {
      guard let content = (value as? any JSONScalar)?.json else {
        throw failure("JSON cannot hold a \(Value.self) that is NaN, infinite or out of range")
      }
      storage = .finished(JSONNode(content))
      return
    }
    guard path.depth <= context.maximumDepth else { throw tooDeep }
    try value.encode(to: self)
    storage = .finished(try finish(as: kind))
    (children, nested) = ([], [:])
  }
}

private struct KeyedWriter<Key: CodingKey>: KeyedEncodingContainerProtocol {
  let encoder: NodeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }

  func encodeNil(forKey key: Key) { encoder.child(key).encodeNil() }
  func superEncoder() -> any Encoder { encoder.child(SuperKey.super) }
  func superEncoder(forKey key: Key) -> any Encoder { encoder.child(key) }

  func encode<Value: Encodable>(_ value: Value, forKey key: Key) throws {
    try encoder.child(key).encode(value)
  }

  // The protocol's own versions of these two throw.
  func encode(_ value: Int128, forKey key: Key) throws { try encoder.child(key).encode(value) }
  func encode(_ value: UInt128, forKey key: Key) throws { try encoder.child(key).encode(value) }

  func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key)
    -> KeyedEncodingContainer<Nested>
  {
    encoder.sharedChild(key).container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
    encoder.sharedChild(key).unkeyedContainer()
  }
}

private struct UnkeyedWriter: UnkeyedEncodingContainer {
  let encoder: NodeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }
  var count: Int { encoder.count }

  func encodeNil() { next().encodeNil() }
  func encode<Value: Encodable>(_ value: Value) throws { try next().encode(value) }
  func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { next().unkeyedContainer() }
  func superEncoder() -> any Encoder { next() }

  func nestedContainer<Nested>(keyedBy type: Nested.Type) -> KeyedEncodingContainer<Nested> {
    next().container(keyedBy: type)
  }

  private func next() -> NodeEncoder { encoder.child(IndexKey(count)) }
}
