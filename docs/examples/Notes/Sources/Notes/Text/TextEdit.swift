/// One replacement in a text. Offsets count Unicode scalars, as those of a text buffer do.
struct TextEdit {
  typealias Scalars = ArraySlice<Unicode.Scalar>

  /// The units that texts are compared by, each within what differs by the one before.
  private enum Unit: CaseIterable {
    case line, word, scalar

    func split(_ text: Scalars) -> [Scalars] {
      var pieces: [Scalars] = []
      var start = text.startIndex
      for end in text.indices.dropFirst() where separates(text[end - 1], text[end]) {
        pieces.append(text[start..<end])
        start = end
      }
      return text.isEmpty ? [] : pieces + [text[start...]]
    }

    private func separates(_ before: Unicode.Scalar, _ after: Unicode.Scalar) -> Bool {
      switch self {
      case .line: before == "\n"
      case .word: before == "\n" || before == " "
      case .scalar: before != "\r" || after != "\n"
      }
    }
  }

  /// What goes, in the old text.
  let range: Range<Int>
  let replacement: Scalars

  /// The edits that turn `old` into `new` and leave what they share alone, from first to last.
  static func between(_ old: String, _ new: String) -> [TextEdit] {
    // `==` would take differently composed accents for the same text.
    if old.utf8.elementsEqual(new.utf8) { return [] }
    return between(Scalars(old.unicodeScalars), Scalars(new.unicodeScalars), by: Unit.allCases[...])
  }

  private static func between(_ old: Scalars, _ new: Scalars, by units: ArraySlice<Unit>)
    -> [TextEdit]
  {
    guard let unit = units.first, !old.isEmpty, !new.isEmpty else {
      return [TextEdit(range: old.indices, replacement: new)]
    }
    func span(_ range: Range<Int>, of pieces: [Scalars], in text: Scalars) -> Scalars {
      let start = { $0 < pieces.count ? pieces[$0].startIndex : text.endIndex }
      return text[start(range.lowerBound)..<start(range.upperBound)]
    }
    let (oldPieces, newPieces) = (unit.split(old), unit.split(new))
    return Hunk.between(oldPieces[...], newPieces[...]).flatMap { hunk in
      between(
        span(hunk.old, of: oldPieces, in: old), span(hunk.new, of: newPieces, in: new),
        by: units.dropFirst())
    }
  }
}

extension [TextEdit] {
  /// Where a position in the old text is after these edits. Text that is inserted right at the
  /// position goes after it, unless the position `leansForward`.
  func moving(_ position: Int, leansForward: Bool) -> Int {
    var shift = 0
    for edit in self {
      let depth = position - edit.range.lowerBound
      guard depth > 0 || (depth == 0 && edit.range.isEmpty && leansForward) else { break }
      if depth < edit.range.count {
        return edit.range.lowerBound + shift + Swift.min(depth, edit.replacement.count)
      }
      shift += edit.replacement.count - edit.range.count
    }
    return position + shift
  }
}
