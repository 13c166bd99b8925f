extension FileDiff {
  /// Both versions as one file for a person to edit, with conflict markers round each run of lines
  /// in which they differ. It has the encoding and line ends of `ours`. Nil if either is binary.
  package static func marked(ours: [UInt8], theirs: [UInt8], with markers: ConflictMarkers)
    -> [UInt8]?
  {
    guard let texts = TextEncoding.texts(of: [ours, theirs], toBeSavedAs: TextEncoding(of: ours))
    else { return nil }
    let text = markers.mark(LineEnds.normalize(texts[0]), against: LineEnds.normalize(texts[1]))
      .bytes
    return file(of: text, like: ours)
  }

  /// Whether a line opens or closes a conflict. `=======` alone does not count: it also underlines
  /// headings.
  package static func hasMarkers(_ content: [UInt8]) -> Bool {
    (text(of: content) ?? []).split(separator: .lineFeed).contains { line in
      ["<<<<<<<", ">>>>>>>"].contains { marker in
        line.starts(with: marker.utf8) && line.dropFirst(marker.utf8.count).prefix(1).isBlank
      }
    }
  }
}
