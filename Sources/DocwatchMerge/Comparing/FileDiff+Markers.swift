extension FileDiff {
  /// Both versions as one file for a person to edit, with conflict markers round each run of lines
  /// in which they differ. It has the encoding and line ends of `ours`. Nil if either is binary.
  package static func marked(
    ours: [UInt8], theirs: [UInt8], labels: (ours: String, theirs: String)
  ) -> [UInt8]? {
    let encodings = [ours, theirs].map(TextEncoding.init(of:))
    guard let texts = FileMerge.texts(of: [ours, theirs], in: encodings, toBeSavedAs: encodings[0])
    else { return nil }
    let lines = Comparison(
      .line, from: LineEnds.normalize(texts[0]), to: LineEnds.normalize(texts[1]))
    let markers = ConflictMarkers(mine: labels.ours, theirs: labels.theirs)
    var text: [UInt8] = []
    var copied = lines.old.lowerBound
    for change in lines.changes {
      text += lines.tokens[copied..<change.old.lowerBound]
      text += markers.enclose(mine: lines.tokens[change.old], theirs: lines.tokens[change.new])
      copied = change.old.upperBound
    }
    text += lines.tokens[copied..<lines.old.upperBound]
    return encodings[0].encode(LineEnds.restore(text, from: texts[0]))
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
