import FoundationEssentials

/// Turns a value into a tree that is the same in every process, and notes each container's
/// `Node.Form`. There is one encoder for each container in the tree.
final class NodeEncoder: Encoder {
  private enum Content {
    case nothing
    case finished(Slot)
    case array
    case object(hasFixedKeys: Bool)
  }

  let path: CodingPath
  private let context: EncodingContext
  /// What the decoder will take the fields from that are missing here.
  private var defaults: Node?
  private var content: Content = .nothing
  /// Elements, or keys and values in turn.
  private var slots: [Slot] = []
  /// The encoders that were handed out, and can be written to until this one is finished.
  private var open: [(index: Int, key: String, encoder: NodeEncoder)] = []

  private init(path: CodingPath, defaults: Node?, context: EncodingContext) {
    self.path = path
    self.defaults = defaults
    self.context = context
  }

  static func node(for value: some Encodable, defaults: Node?, in context: EncodingContext) throws
    -> Node
  {
    let encoder = NodeEncoder(path: .root, defaults: defaults, context: context)
    try encoder.encode(value)
    let slot = try encoder.finish()
    if context.storage.hasOverflowed { throw FormatError("The value is too large to be written") }
    return Node(tree: Tree(context.storage, identityKeys: context.coding.identityKeys), slot: slot)
  }

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { [:] }
  var count: Int { slots.count }

  func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
    content = .object(hasFixedKeys: context.names.areFixed(type))
    slots.reserveCapacity(16)
    return KeyedEncodingContainer(KeyedWriter(encoder: self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    content = .array
    return UnkeyedWriter(encoder: self)
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }

  /// Adds a member, or with an `IndexKey` an element.
  func add<Value: Encodable, Key: CodingKey>(_ value: Value, for key: Key) throws {
    let slot: Slot
    if let scalar = try scalar(value, at: path.appending(key)) {
      slot = scalar
    } else {
      slot = try encoder(for: key).container(for: value)
    }
    append(slot, for: key)
  }

  func addNull(for key: some CodingKey) {
    append(context.storage.scalar(.null, []), for: key)
  }

  /// The encoder for a nested container, which may be asked for more than once.
  func child(_ key: some CodingKey) -> NodeEncoder {
    if !(key is IndexKey), let known = open.last(where: { $0.key == key.stringValue }) {
      return known.encoder
    }
    let encoder = encoder(for: key)
    addNull(for: key)
    open.append((slots.count - 1, key is IndexKey ? "" : key.stringValue, encoder))
    return encoder
  }

  private func encoder(for key: some CodingKey) -> NodeEncoder {
    NodeEncoder(
      path: path.appending(key), defaults: defaults?.members?[context.names.name(of: key).utf8],
      context: context)
  }

  private func append<Key: CodingKey>(_ slot: Slot, for key: Key) {
    if Key.self != IndexKey.self {
      slots.append(context.storage.scalar(.string, context.names.name(of: key).utf8))
    }
    slots.append(slot)
  }

  /// Nil if the value is no scalar.
  private func scalar<Value>(_ value: Value, at path: @autoclosure () -> CodingPath) throws -> Slot?
  {
    let slot: Slot?
    // The commonest types are spared the general cast.
    if Value.self == Int.self, let value = value as? Int {
      slot = value.slot(in: &context.storage)
    } else if Value.self == String.self, let value = value as? String {
      slot = value.slot(in: &context.storage)
    } else if Value.self == Double.self, let value = value as? Double {
      slot = float(value)
    } else if Value.self == Bool.self, let value = value as? Bool {
      slot = value.slot(in: &context.storage)
    } else if Value.self == Float.self, let value = value as? Float {
      slot = float(value)
    } else if Value.self == Date.self, let value = value as? Date {
      let dates = context.coding.options.dates
      let kind = dates.kind == .literal && !context.hasLiterals ? .string : dates.kind
      slot = dates.write(value).map { context.storage.scalar(kind, $0.utf8) }
    } else {
      guard case .scalar = context.kind(of: value) else { return nil }
      slot = (value as? any CodableScalar)?.slot(in: &context.storage)
    }
    if let slot { return slot }
    throw FormatError(
      "\(context.coding.syntax.name) cannot hold a \(Value.self) that is NaN, infinite or out of range",
      path: context.names.path(of: path().keys))
  }

  private func float(
    _ value: some BinaryFloatingPoint & LosslessStringConvertible & CodableScalar
  ) -> Slot? {
    context.hasLiterals ? value.literalSlot(in: &context.storage) : value.slot(in: &context.storage)
  }

  private func container<Value: Encodable>(for value: Value) throws -> Slot {
    guard path.depth <= context.coding.maximumDepth else { throw tooDeep }
    if defaults?.isContainer != true { defaults = context.coding.defaults(forElement: Value.self) }
    try value.encode(to: self)
    return try finish(as: context.kind(of: value))
  }

  private func finish(as kind: EncodingContext.Kind = .other) throws -> Slot {
    if case .finished(let slot) = content { return slot }
    guard path.depth < context.coding.maximumDepth else { throw tooDeep }
    for (index, _, encoder) in open { slots[index] = try encoder.finish() }
    if case .object = content { overrideDefaults() }
    switch (content, kind) {
    case (.array, .unordered(let type)):
      let sorted = context.sorted(slots, width: type.form == .set ? 1 : 2)
      return context.storage.container(
        .array, sorted, form: type.form, keyReader: type.keyReader(context.coding))
    case (.array, _): return context.storage.container(.array, slots)
    case (_, .enumeration): return context.storage.container(.object, slots, form: .choice)
    case (.object(hasFixedKeys: false), _):
      let sorted = context.sorted(slots, width: 2)
      return context.storage.container(.object, sorted)
    default: return context.storage.container(.object, slots, form: .record)
    }
  }

  /// Writes a null for each nil field that would otherwise be read as its default.
  private func overrideDefaults() {
    guard let defaults, defaults.form == .record, let fields = defaults.members else { return }
    for (key, fallback) in fields {
      let index = stride(from: 0, to: slots.count, by: 2).first {
        context.storage.bytes(of: slots[$0]) == key.bytes
      }
      guard index.map({ slots[$0 + 1].kind == .null }) ?? true else { continue }
      let null = context.storage.scalar(
        .null, [], at: 0..<0, form: fallback.kind == .null ? .plain : .exact)
      if let index {
        slots[index + 1] = null
      } else {
        slots += [context.storage.scalar(.string, key.bytes), null]
      }
    }
  }

  private var tooDeep: FormatError {
    FormatError(
      FormatError.tooDeep(context.coding.maximumDepth), path: context.names.path(of: path.keys))
  }
}

extension NodeEncoder: SingleValueEncodingContainer {
  func encodeNil() {
    content = .finished(context.storage.scalar(.null, []))
  }

  // The protocol's own versions of these two throw.
  func encode(_ value: Int128) throws { try encode(any: value) }
  func encode(_ value: UInt128) throws { try encode(any: value) }
  func encode<Value: Encodable>(_ value: Value) throws { try encode(any: value) }

  private func encode(any value: some Encodable) throws {
    content = .finished(try scalar(value, at: path) ?? container(for: value))
  }
}

private struct KeyedWriter<Key: CodingKey>: KeyedEncodingContainerProtocol {
  let encoder: NodeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }

  func encodeNil(forKey key: Key) { encoder.addNull(for: key) }
  func superEncoder() -> any Encoder { encoder.child(SuperKey.super) }
  func superEncoder(forKey key: Key) -> any Encoder { encoder.child(key) }

  func encode<Value: Encodable>(_ value: Value, forKey key: Key) throws {
    try encoder.add(value, for: key)
  }

  // The protocol's own versions of these two throw.
  func encode(_ value: Int128, forKey key: Key) throws { try encoder.add(value, for: key) }
  func encode(_ value: UInt128, forKey key: Key) throws { try encoder.add(value, for: key) }

  func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key)
    -> KeyedEncodingContainer<Nested>
  {
    encoder.child(key).container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
    encoder.child(key).unkeyedContainer()
  }
}

private struct UnkeyedWriter: UnkeyedEncodingContainer {
  let encoder: NodeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }
  var count: Int { encoder.count }

  func encodeNil() { encoder.addNull(for: IndexKey(count)) }
  func encode<Value: Encodable>(_ value: Value) throws {
    try encoder.add(value, for: IndexKey(count))
  }
  func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { next().unkeyedContainer() }
  func superEncoder() -> any Encoder { next() }

  func nestedContainer<Nested>(keyedBy type: Nested.Type) -> KeyedEncodingContainer<Nested> {
    next().container(keyedBy: type)
  }

  private func next() -> NodeEncoder { encoder.child(IndexKey(count)) }
}
