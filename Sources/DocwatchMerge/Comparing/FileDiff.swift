/// The differences between two versions of a file, for `patch` or for people.
package enum FileDiff {
  package enum Mode: Sendable {
    /// Lines with their exact bytes, which `patch` can apply.
    case patch
    /// Lines as text: in UTF-8, and with line feeds if both versions use CRLF throughout.
    case lines
    /// The same text, with the changed words picked out.
    case words
  }

  /// A piece of a diff. Only its last byte can be a line feed, unless it is `plain`.
  package struct Span: Sendable {
    package enum Role: Sendable {
      case plain
      /// The `@@` line that starts a hunk.
      case position
      case removedLine, addedLine
      case removedWords, addedWords
    }

    package let role: Role
    package let bytes: [UInt8]

    init(_ role: Role, _ bytes: some Sequence<UInt8>) {
      self.role = role
      self.bytes = Array(bytes)
    }
  }

  /// The hunks of a unified diff, without the file names; nil if either version is binary.
  package static func hunks(from old: [UInt8], to new: [UInt8], as mode: Mode) -> [Span]? {
    if mode == .patch {
      return hasNull(old) || hasNull(new) ? nil : Hunks(from: old, to: new).spans(byWords: false)
    }
    guard var before = text(of: old), var after = text(of: new) else { return nil }
    if [before, after].allSatisfy({ [nil, .crlf].contains(LineEnds.style(of: $0)) }) {
      (before, after) = (LineEnds.normalize(before), LineEnds.normalize(after))
    }
    let spans = Hunks(from: before, to: after).spans(byWords: mode == .words)
    let (first, second) = (TextEncoding(of: old), TextEncoding(of: new))
    if first == second || !spans.isEmpty && (old.isEmpty || new.isEmpty) { return spans }
    let note = "\\ The encoding changed from \(first.name) to \(second.name)\n"
    return [Span(.plain, note.utf8)] + spans
  }

  /// Whether `file` can be shown as text.
  package static func isText(_ file: [UInt8]) -> Bool { text(of: file) != nil }

  /// `file` without its byte-order mark and converted from UTF-16; nil if it is binary.
  package static func text(of file: [UInt8]) -> [UInt8]? {
    (try? TextEncoding(of: file).transcode(file)).flatMap { hasNull($0) ? nil : $0 }
  }

  /// A text with line feeds, as a file with the encoding and the line ends of another.
  package static func file(of text: [UInt8], like model: [UInt8]) -> [UInt8] {
    TextEncoding(of: model).encode(LineEnds.restore(text, from: self.text(of: model) ?? []))
  }

  private static func hasNull(_ bytes: [UInt8]) -> Bool {
    bytes.position(of: 0, in: bytes.indices) != nil
  }
}

extension TextEncoding {
  fileprivate var name: String {
    switch self {
    case .utf8: "UTF-8"
    case .utf8WithMark: "UTF-8 with a byte-order mark"
    case .utf16LittleEndian: "UTF-16LE"
    case .utf16BigEndian: "UTF-16BE"
    }
  }
}
