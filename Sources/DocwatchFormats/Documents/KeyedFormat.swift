import DocwatchMerge
import FoundationEssentials

/// A `Codable` value in a file of keys and values that people can edit too: TOML, INI, `.env`, YAML
/// or JSON.
///
/// A save changes only the values that changed, so comments, order, spelling and unknown keys stay.
/// Edits merge by key, and in arrays by identity or by position.
public struct KeyedFormat<Value: Codable & Equatable & Sendable>: DocumentFormat {
  let coding: Coding
  private(set) var defaultValue: Value?
  /// The default value's tree, if missing keys are taken from it.
  private(set) var defaults: Node?

  package init(_ syntax: any KeyedSyntax, options: CodingOptions) {
    coding = Coding(syntax, options: options)
  }

  /// JSON, which may have comments, for preferences and layered configuration.
  public static func json(_ options: CodingOptions = CodingOptions()) -> KeyedFormat {
    KeyedFormat(JSONSyntax(), options: options)
  }

  /// True: a save keeps comments, layout and unknown keys.
  public var keepsUnknownContent: Bool { true }

  /// The usual ending of such a file's name, without the dot.
  package var fileExtension: String { String(coding.syntax.name.lowercased().drop { $0 == "." }) }

  /// Returns a format that reads an empty file as `value`, and takes missing fields from it.
  public func withDefault(_ value: Value) -> KeyedFormat {
    var format = self
    format.defaultValue = value
    format.defaults =
      coding.options.missingKeys == .useDefaults ? try? coding.node(for: value) : nil
    return format
  }

  /// Returns the value, or throws an error that gives the line, the column and the key path.
  public func decode(_ data: Data) throws -> Value {
    try value(in: document(data))
  }

  /// Returns the content of a new file, with a final newline.
  public func encode(_ value: Value) throws -> Data {
    Data(try coding.syntax.read([]).text(changing: nil, to: stored(value)))
  }

  /// Returns `original` with the values that differ from `value` rewritten.
  public func encode(_ value: Value, replacing original: Data) throws -> Data {
    try editing(original) { try text(of: $0, holding: value) }
  }

  /// Combines edits of different keys and elements. A result that does not decode is a conflict.
  public func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    do {
      var merger = ValueMerge()
      let merged = try merger.merge(
        base: node(for: base), mine: node(for: mine), theirs: node(for: theirs))
      let value = try coding.value(of: Value.self, from: merged, defaults: defaults)
      return MergeResult(value, hasConflict: merger.conflicts > 0)
    } catch {
      return MergeResult(mine, hasConflict: true)
    }
  }

  /// A value that is a list or a scalar has none.
  package func changedKeys(from old: Value, to new: Value) -> [String] {
    let paths = (try? node(for: new))?.paths(differingFrom: try? node(for: old)) ?? []
    return paths.filter { !$0.isEmpty }.map(\.text)
  }

  func document(_ data: Data) throws -> KeyedDocument {
    try coding.syntax.read(LineEnds.normalize(TextEncoding(of: data).decode([UInt8](data))))
  }

  func node(for value: Value) throws -> Node {
    try coding.node(for: value, defaults: defaults)
  }

  /// The value's tree, as the syntax can hold it.
  func stored(_ value: Value) throws -> Node {
    try node(for: value).stored(in: coding.syntax)
  }

  func value(in document: KeyedDocument) throws -> Value {
    guard let root = try coding.migratedValue(of: document) else {
      if let defaultValue { return defaultValue }
      throw FormatError(
        "Expected a \(coding.syntax.name) value, but the file ends", offset: document.text.count,
        in: document.text)
    }
    return try value(of: root, in: document)
  }

  /// `root` is the document's migrated value, or a part of that.
  func value(of root: Node, in document: KeyedDocument) throws -> Value {
    let usage = coding.options.unknownKeys == .refuse ? KeyUsage(coding.options.keys) : nil
    do {
      let value = try value(of: root, usage: usage)
      if let unknown = usage?.unknownKeys(in: root).first { throw unknown }
      return value
    } catch let error as FormatError {
      throw error.located(in: document, root: root)
    }
  }

  /// Its errors have no line.
  func value(of root: Node, usage: KeyUsage?) throws -> Value {
    do {
      return try coding.value(of: Value.self, from: root, defaults: defaults, usage: usage)
    } catch let error as DecodingError {
      throw FormatError(error, spelling: coding.options.keys)
    }
  }
}

extension DocumentFormat {
  /// A `Codable` value as TOML.
  public static func toml<Content>(_ options: CodingOptions = CodingOptions()) -> Self
  where Self == KeyedFormat<Content> {
    KeyedFormat(TOMLSyntax(), options: options)
  }

  /// A `Codable` value as INI. A struct or a dictionary within it is a section.
  public static func ini<Content>(_ options: CodingOptions = CodingOptions()) -> Self
  where Self == KeyedFormat<Content> {
    KeyedFormat(INISyntax(), options: options)
  }

  /// A `Codable` value as lines of `NAME=value`.
  public static func dotenv<Content>(_ options: CodingOptions = CodingOptions()) -> Self
  where Self == KeyedFormat<Content> {
    KeyedFormat(DotenvSyntax(), options: options)
  }
}
