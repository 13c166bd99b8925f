/// An immutable JSON value. Two are equal if they mean the same, however they are spelled.
package final class JSONNode: Sendable {
  package enum Content: Sendable {
    case null
    case bool(Bool)
    case number(JSONNumber)
    /// UTF-8, because `String` would equate different spellings of a character.
    case string([UInt8])
    case array([JSONNode])
    case object(JSONObject)
  }

  /// What the Swift type behind a container tells about it, and JSON does not.
  package enum Shape: Sendable {
    /// An array, a dictionary, or anything read from a file.
    case plain
    /// A struct: an object whose missing keys can be filled in from a default.
    case record
    /// An enum: an object whose keys tell the case.
    case choice
    /// A set (`width` 1), or a dictionary written as keys and values in turn (`width` 2).
    /// `canonicalKey` respells a key from a file as the encoder would write it.
    case unordered(width: Int, canonicalKey: @Sendable (JSONNode) -> JSONNode?)
  }

  package let content: Content
  package let shape: Shape
  /// Where the value is in the text that it was read from.
  package let range: Range<Int>
  let digest: UInt64

  package init(_ content: Content, shape: Shape = .plain, range: Range<Int> = 0..<0) {
    self.content = content
    self.shape = shape
    self.range = range
    switch content {
    case .null: digest = 1
    case .bool(let value): digest = value ? 2 : 3
    case .number(let number): digest = mix(4, number.digest)
    case .string(let bytes): digest = mix(5, bytes.hash(of: bytes.indices))
    case .array(let elements): digest = elements.reduce(6) { mix($0, $1.digest) }
    case .object(let object):
      digest = object.members.reduce(7) {
        $0 &+ mix(mix(8, $1.key.hash(of: $1.key.indices)), $1.value.digest)
      }
    }
  }

  package var elements: [JSONNode]? {
    if case .array(let elements) = content { elements } else { nil }
  }

  package var object: JSONObject? {
    if case .object(let object) = content { object } else { nil }
  }

  package var isNull: Bool {
    if case .null = content { true } else { false }
  }

  package var isRecord: Bool {
    if case .record = shape { true } else { false }
  }

  var isContainer: Bool { elements != nil || object != nil }
}

extension JSONNode: Hashable {
  package static func == (left: JSONNode, right: JSONNode) -> Bool {
    if left === right { return true }
    guard left.digest == right.digest else { return false }
    switch (left.content, right.content) {
    case (.null, .null): return true
    case (.bool(let left), .bool(let right)): return left == right
    case (.number(let left), .number(let right)): return left == right
    case (.string(let left), .string(let right)): return left == right
    case (.array(let left), .array(let right)): return left == right
    case (.object(let left), .object(let right)):
      return left.members.count == right.members.count
        && left.members.allSatisfy { right[$0.key] == $0.value }
    default: return false
    }
  }

  package func hash(into hasher: inout Hasher) {
    hasher.combine(digest)
  }
}

/// The members of an object, in order. Of several with one key, the last counts.
package struct JSONObject: Sendable {
  package struct Member: Sendable {
    package let key: [UInt8]
    package let value: JSONNode
    /// Where the key starts in the text that it was read from.
    let start: Int

    package init(key: [UInt8], value: JSONNode, start: Int = 0) {
      self.key = key
      self.value = value
      self.start = start
    }
  }

  /// The members that count.
  package let members: [Member]
  /// Every member, with those that a later one overrides.
  let written: [Member]
  /// Left empty for objects so small that searching them is faster.
  private let index: [[UInt8]: JSONNode]

  package init(_ written: [Member]) {
    let pairs = written.count > 8 ? written.map { ($0.key, $0.value) } : []
    let index = Dictionary(pairs) { _, last in last }
    self.index = index
    self.written = written
    members =
      index.count == written.count
      ? written : written.filter { Self.value(for: $0.key, in: written, index) === $0.value }
  }

  package subscript(key: [UInt8]) -> JSONNode? {
    Self.value(for: key, in: written, index)
  }

  private static func value(
    for key: [UInt8], in members: [Member], _ index: [[UInt8]: JSONNode]
  ) -> JSONNode? {
    index.isEmpty ? members.last { $0.key == key }?.value : index[key]
  }
}
