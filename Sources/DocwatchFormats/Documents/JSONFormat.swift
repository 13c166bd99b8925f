import FoundationEssentials

/// A `Codable` value as JSON that people can edit too.
///
/// Comments and trailing commas are read. A save changes only the values that changed, so comments,
/// order, spelling and unknown keys stay. Edits merge by key, and in arrays by `id` or by position.
public struct JSONFormat<Value: Codable & Equatable & Sendable>: DocumentFormat {
  package private(set) var keyed: KeyedFormat<Value>

  /// Creates the format.
  ///
  /// - Parameter maximumDepth: How deeply arrays and objects may nest, up to 1,024.
  public init(maximumDepth: Int = 512) {
    self.init(CodingOptions(), maximumDepth: maximumDepth)
  }

  /// Creates the format with options.
  public init(_ options: CodingOptions, maximumDepth: Int = 512) {
    keyed = KeyedFormat(JSONSyntax(maximumDepth: maximumDepth), options: options)
  }

  /// True: a save keeps comments, layout and unknown keys.
  public var keepsUnknownContent: Bool { true }

  /// Returns a format that reads an empty file as `value`, and takes missing fields from it.
  public func withDefault(_ value: Value) -> JSONFormat {
    var format = self
    format.keyed = keyed.withDefault(value)
    return format
  }

  /// Returns the value, or throws an error that gives the line, the column and the key path.
  public func decode(_ data: Data) throws -> Value { try keyed.decode(data) }

  /// Returns the value as indented JSON with a final newline.
  public func encode(_ value: Value) throws -> Data { try keyed.encode(value) }

  /// Returns `original` with the values that differ from `value` rewritten.
  public func encode(_ value: Value, replacing original: Data) throws -> Data {
    try keyed.encode(value, replacing: original)
  }

  /// Combines edits of different keys and elements. A result that does not decode is a conflict.
  public func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    keyed.merge(base: base, mine: mine, theirs: theirs)
  }
}

extension JSONFormat: PartlyReadFormat {
  package var syntaxName: String { keyed.syntaxName }
  package func warnings(for data: Data) -> [FormatError] { keyed.warnings(for: data) }

  package func saveErasesEdit(from base: Data?, to edited: Data, with value: Value) -> Bool {
    keyed.saveErasesEdit(from: base, to: edited, with: value)
  }
}

extension DocumentFormat {
  /// A `Codable` value as JSON whose arrays and objects nest at most `maximumDepth` deep.
  public static func json<Content>(maximumDepth: Int = 512) -> Self
  where Self == JSONFormat<Content> {
    JSONFormat(maximumDepth: maximumDepth)
  }

  /// The same with options.
  public static func json<Content>(_ options: CodingOptions, maximumDepth: Int = 512) -> Self
  where Self == JSONFormat<Content> {
    JSONFormat(options, maximumDepth: maximumDepth)
  }
}
