extension FileDiff {
  /// Both versions as one file for a person to edit, with conflict markers round each run of lines
  /// in which they differ. It has the encoding and line ends of `ours`. Nil if either is binary.
  package static func marked(
    ours: [UInt8], theirs: [UInt8], labels: (ours: String, theirs: String)
  ) -> [UInt8]? {
    let encoding = TextEncoding(of: ours)
    guard let texts = TextEncoding.texts(of: [ours, theirs], toBeSavedAs: encoding)
    else { return nil }
    let text = ConflictMarkers(mine: labels.ours, theirs: labels.theirs)
      .mark(LineEnds.normalize(texts[0]), against: LineEnds.normalize(texts[1])).bytes
    return encoding.encode(LineEnds.restore(text, from: texts[0]))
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
