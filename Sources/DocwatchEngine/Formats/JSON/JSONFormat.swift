import DocwatchMerge
import FoundationEssentials

/// A `Codable` value as JSON that people can edit too.
///
/// Comments and trailing commas are read. A save changes only the values that changed, so comments,
/// order, spelling and unknown keys stay. Edits merge by key, and in arrays by `id` or by position.
public struct JSONFormat<Value: Codable & Equatable & Sendable>: DocumentFormat {
  private let maximumDepth: Int
  private var defaultValue: Value?
  private(set) var defaults: JSONNode?

  /// Creates the format.
  ///
  /// - Parameter maximumDepth: How deeply arrays and objects may nest, up to 1,024.
  public init(maximumDepth: Int = 512) {
    self.maximumDepth = min(maximumDepth, JSONDocument.greatestDepth)
  }

  /// Returns a format that reads an empty file as `value`, and takes missing fields from it.
  public func withDefault(_ value: Value) -> JSONFormat {
    var format = self
    format.defaultValue = value
    format.defaults = try? NodeEncoder.node(for: value, maximumDepth: maximumDepth)
    return format
  }

  /// Returns the value, or throws an error that gives the line, the column and the key path.
  public func decode(_ data: Data) throws -> Value {
    try value(in: document(TextEncoding(of: data).decode([UInt8](data))))
  }

  /// Returns the value as indented JSON with a final newline.
  public func encode(_ value: Value) throws -> Data {
    Data(try node(for: value).prettyText)
  }

  /// Returns `original` with the values that differ from `value` rewritten.
  public func encode(_ value: Value, replacing original: Data) throws -> Data {
    let encoding = TextEncoding(of: original)
    let text = try encoding.decode([UInt8](original))
    let file = try document(text)
    let new = try node(for: value)
    let old = try? node(for: self.value(in: file))
    if old == new { return original }
    let edited = try edit(file, from: old, to: new, holding: value)
    return Data(encoding.encode(LineEnds.restore(edited, from: text)))
  }

  /// Combines edits of different keys and elements. A result that does not decode is a conflict.
  public func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    do {
      let merged = try JSONMerge.merge(
        base: node(for: base), mine: node(for: mine), theirs: node(for: theirs))
      let value = try NodeDecoder.value(of: Value.self, from: merged.value, defaults: defaults)
      return MergeResult(value, hasConflict: merged.conflicts > 0)
    } catch {
      return MergeResult(mine, hasConflict: true)
    }
  }

  /// The smallest edit that reads back as `value`. A type with its own coding may give a key more
  /// than one meaning, so each attempt is checked, and the next one keeps less.
  private func edit(
    _ file: JSONDocument, from old: JSONNode?, to new: JSONNode, holding value: Value
  ) throws -> [UInt8] {
    func isFaithful(_ text: [UInt8]) -> Bool {
      guard let read = try? self.value(in: JSONDocument(text: text, maximumDepth: maximumDepth))
      else { return false }
      return read == value || (try? node(for: read)) == new
    }
    let minimal = file.text(changing: old, to: new)
    if isFaithful(minimal) { return minimal }
    let edited = try JSONDocument(text: minimal, maximumDepth: maximumDepth)
    let complete = edited.text(changing: edited.root?.restricted(toKeysOf: new), to: new)
    if isFaithful(complete) { return complete }
    let exact = file.text(changing: file.root, to: new)
    if isFaithful(exact) { return exact }
    // The type does not read back what it writes, so dropping keys would gain nothing. But a file
    // that it cannot read at all must not be written.
    _ = try self.value(in: edited)
    return minimal
  }

  func document(_ text: [UInt8]) throws -> JSONDocument {
    try JSONDocument(text: LineEnds.normalize(text), maximumDepth: maximumDepth)
  }

  func node(for value: Value) throws -> JSONNode {
    try NodeEncoder.node(for: value, maximumDepth: maximumDepth).withNulls(overriding: defaults)
  }

  func value(in document: JSONDocument) throws -> Value {
    guard let root = document.root else {
      if let defaultValue { return defaultValue }
      throw JSONError(
        "Expected a JSON value, but the file ends", path: [], offset: document.text.count,
        in: document.text)
    }
    return try value(of: root, in: document)
  }

  func value(of root: JSONNode, in document: JSONDocument) throws -> Value {
    do {
      return try NodeDecoder.value(of: Value.self, from: root, defaults: defaults)
    } catch let error as DecodingError {
      throw JSONError(error, in: document)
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
