import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// Text, merged as the file's name calls for: a note by lines and then by words, `a.toml` by key.
///
/// UTF-8, and UTF-16 with a byte-order mark, read as the same string, in which every CRLF is a line
/// feed. A save keeps the file's encoding and the line end of every line.
public struct TextFormat: DocumentFormat {
  private var legacy: LegacyEncoding?
  private var syntax: FileSyntax = FileSyntax(.text)

  /// Creates the format.
  public init() {}

  /// Creates the format for files in an older encoding, such as `.windowsCP1252` or `.isoLatin1`.
  ///
  /// Nothing is guessed: only a file with a byte-order mark is read as Unicode. A character that
  /// the encoding cannot hold makes the whole file UTF-8 with such a mark.
  public init(encoding: String.Encoding) {
    legacy = encoding == .utf8 ? nil : LegacyEncoding(encoding: encoding)
  }

  /// True: the value is all that the file holds, but for its encoding and line ends.
  public var keepsUnknownContent: Bool { true }

  /// True: lines added to the file are added to the string.
  public var growsByLines: Bool { true }

  /// Returns the text, or throws an error with the offset of the first byte that is not text.
  public func decode(_ data: Data) throws -> String {
    String(decoding: LineEnds.normalize(try text(of: data)), as: UTF8.self)
  }

  /// Returns the text as UTF-8, or in the format's own encoding.
  public func encode(_ value: String) -> Data {
    Data(file(holding: [UInt8](value.utf8), as: .utf8))
  }

  /// Returns the text in the encoding and with the line ends of `original`.
  public func encode(_ value: String, replacing original: Data) throws -> Data {
    let text = LineEnds.restore([UInt8](value.utf8), from: try text(of: original))
    return Data(file(holding: text, as: TextEncoding(of: original)))
  }

  /// Combines edits of different lines, words or keys.
  public func merge(base: String, mine: String, theirs: String) -> MergeResult<String> {
    // A CRLF that the app wrote has come back from the file as a line feed, which is no edit.
    let texts = [base, mine, theirs].map { LineEnds.normalize([UInt8]($0.utf8)) }
    let merged = syntax.merge(texts: texts, options: MergeOptions())
    return MergeResult(
      String(decoding: merged.bytes, as: UTF8.self), hasConflict: merged.conflicts > 0)
  }

  /// Returns a format that merges as this syntax does.
  public func withSyntax(_ syntax: FileSyntax) -> TextFormat {
    var format = self
    format.syntax = syntax
    return format
  }

  /// Whether the two have the same bytes.
  public func isSame(_ left: String, _ right: String) -> Bool { left.hasSameBytes(as: right) }

  private func text(of data: Data) throws -> [UInt8] {
    let encoding = TextEncoding(of: data)
    if let legacy, encoding == .utf8 { return try legacy.decode([UInt8](data)) }
    do {
      return try encoding.decode([UInt8](data))
    } catch var error {
      if encoding == .utf8 {
        error.otherRemedy = "open it with .text(encoding: .windowsCP1252) or the like"
      }
      throw error
    }
  }

  private func file(holding text: [UInt8], as encoding: TextEncoding) -> [UInt8] {
    guard let legacy, encoding == .utf8 else { return encoding.encode(text) }
    return (try? legacy.encode(text)) ?? TextEncoding.utf8WithMark.encode(text)
  }
}

extension DocumentFormat where Self == TextFormat {
  /// Text in UTF-8, or in UTF-16 with a byte-order mark.
  public static var text: TextFormat { TextFormat() }

  /// Text in an older encoding, such as `.windowsCP1252` or `.isoLatin1`.
  public static func text(encoding: String.Encoding) -> TextFormat {
    TextFormat(encoding: encoding)
  }
}
