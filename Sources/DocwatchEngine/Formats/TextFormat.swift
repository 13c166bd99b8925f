import DocwatchMerge
import FoundationEssentials

/// Plain text, merged by lines and then by words.
///
/// UTF-8, and UTF-16 with a byte-order mark, read as the same string, in which every CRLF is a line
/// feed. A save keeps the file's encoding and the line end of every line.
public struct TextFormat: DocumentFormat {
  /// Creates the format.
  public init() {}

  /// Returns the text, or throws an error with the offset of the first byte that is not text.
  public func decode(_ data: Data) throws -> String {
    let text = try TextEncoding(of: data).decode([UInt8](data))
    return String(decoding: LineEnds.normalize(text), as: UTF8.self)
  }

  /// Returns the text as UTF-8.
  public func encode(_ value: String) -> Data {
    Data(TextEncoding.utf8.encode([UInt8](value.utf8)))
  }

  /// Returns the text in the encoding and with the line ends of `original`.
  public func encode(_ value: String, replacing original: Data) throws -> Data {
    let encoding = TextEncoding(of: original)
    let old = try encoding.decode([UInt8](original))
    return Data(encoding.encode(LineEnds.restore([UInt8](value.utf8), from: old)))
  }

  /// Combines edits of different lines, or of different words in a line.
  public func merge(base: String, mine: String, theirs: String) -> MergeResult<String> {
    // A CRLF that the app wrote has come back from the file as a line feed, which is no edit.
    let sides = [base, mine, theirs].map { LineEnds.normalize([UInt8]($0.utf8)) }
    let merged = TextMerge.merge(base: sides[0], mine: sides[1], theirs: sides[2])
    return MergeResult(
      String(decoding: merged.bytes, as: UTF8.self), hasConflict: merged.conflicts > 0)
  }
}

extension DocumentFormat where Self == TextFormat {
  /// Plain text, merged by lines and then by words.
  public static var text: TextFormat { TextFormat() }
}
