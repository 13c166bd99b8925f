import DocwatchMerge
import FoundationEssentials

/// A `Codable` value as JSON that people can edit too.
///
/// Comments and trailing commas are read. A save changes only the values that changed, so comments,
/// order, spelling and unknown keys stay. Edits merge by key, and in arrays by `id` or by position.
public struct JSONFormat<Value: Codable & Equatable & Sendable>: DocumentFormat {
  private let syntax: JSONSyntax
  private var defaultValue: Value?
  private(set) var defaults: Node?

  /// Creates the format.
  ///
  /// - Parameter maximumDepth: How deeply arrays and objects may nest, up to 1,024.
  public init(maximumDepth: Int = 512) {
    syntax = JSONSyntax(maximumDepth: maximumDepth)
  }

  /// True: a save keeps comments, layout and unknown keys.
  public var keepsUnknownContent: Bool { true }

  /// Returns a format that reads an empty file as `value`, and takes missing fields from it.
  public func withDefault(_ value: Value) -> JSONFormat {
    var format = self
    format.defaultValue = value
    format.defaults = try? NodeEncoder.node(for: value, maximumDepth: syntax.maximumDepth)
    return format
  }

  /// Returns the value, or throws an error that gives the line, the column and the key path.
  public func decode(_ data: Data) throws -> Value {
    try value(in: document(TextEncoding(of: data).decode([UInt8](data))))
  }

  /// Returns the value as indented JSON with a final newline.
  public func encode(_ value: Value) throws -> Data {
    Data(try syntax.read([]).text(changing: nil, to: node(for: value)))
  }

  /// Returns `original` with the values that differ from `value` rewritten.
  public func encode(_ value: Value, replacing original: Data) throws -> Data {
    let encoding = TextEncoding(of: original)
    let text = try encoding.decode([UInt8](original))
    let file = try document(text)
    let new = try node(for: value)
    let old = understoodValue(of: file, differingFrom: new)
    if old == new { return original }
    let edited = try edit(file, from: old, to: new, holding: value)
    return Data(encoding.encode(LineEnds.restore(edited, from: text)))
  }

  /// Combines edits of different keys and elements. A result that does not decode is a conflict.
  public func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    do {
      var merger = ValueMerge()
      let merged = try merger.merge(
        base: node(for: base), mine: node(for: mine), theirs: node(for: theirs))
      let value = try NodeDecoder.value(of: Value.self, from: merged, defaults: defaults)
      return MergeResult(value, hasConflict: merger.conflicts > 0)
    } catch {
      return MergeResult(mine, hasConflict: true)
    }
  }

  /// What the type reads from the file, as it would write that.
  private func understoodValue(of file: KeyedDocument, differingFrom new: Node) -> Node? {
    // A type may read an excerpt otherwise than the whole. An edit is checked, but no edit is not.
    if let excerpt = file.root.flatMap({ Excerpt(of: $0, differingFrom: new) }),
      let part = try? node(for: value(of: excerpt.node, in: file)),
      let whole = excerpt.restore(part), whole != new
    {
      return whole
    }
    return try? node(for: value(in: file))
  }

  /// The smallest edit that reads back as `value`. A type with its own coding may give a key more
  /// than one meaning, so each attempt is checked, and the next one keeps less.
  private func edit(
    _ file: KeyedDocument, from old: Node?, to new: Node, holding value: Value
  ) throws -> [UInt8] {
    func isFaithful(_ text: [UInt8]) -> Bool {
      guard let read = try? self.value(in: syntax.read(text))
      else { return false }
      return read == value || (try? node(for: read)) == new
    }
    let minimal = try file.text(changing: old, to: new)
    if isFaithful(minimal) { return minimal }
    let edited = try syntax.read(minimal)
    let complete = try edited.text(changing: edited.root?.restricted(toKeysOf: new), to: new)
    if isFaithful(complete) { return complete }
    let exact = try file.text(changing: file.root, to: new)
    if isFaithful(exact) { return exact }
    // The type does not read back what it writes, so dropping keys would gain nothing. But a file
    // that it cannot read at all must not be written.
    _ = try self.value(in: edited)
    return minimal
  }

  func document(_ text: [UInt8]) throws -> KeyedDocument {
    try syntax.read(LineEnds.normalize(text))
  }

  func node(for value: Value) throws -> Node {
    try NodeEncoder.node(for: value, maximumDepth: syntax.maximumDepth).withNulls(
      overriding: defaults)
  }

  func value(in document: KeyedDocument) throws -> Value {
    guard let root = document.root else {
      if let defaultValue { return defaultValue }
      throw FormatError(
        "Expected a JSON value, but the file ends", path: [], offset: document.text.count,
        in: document.text)
    }
    return try value(of: root, in: document)
  }

  func value(of root: Node, in document: KeyedDocument) throws -> Value {
    do {
      return try NodeDecoder.value(of: Value.self, from: root, defaults: defaults)
    } catch let error as DecodingError {
      throw FormatError(error, in: document)
    }
  }
}

extension DocumentFormat {
  /// A `Codable` value as JSON whose arrays and objects nest at most `maximumDepth` deep.
  public static func json<Content>(maximumDepth: Int = 512) -> Self
  where Self == JSONFormat<Content> {
    JSONFormat(maximumDepth: maximumDepth)
  }
}
