import Docwatch

extension [TextEdit] {
  /// Where a position in the old text is after these edits, in Unicode scalars. Text that is inserted right
  /// at the position goes after it, unless the position `leansForward`.
  func moving(_ position: Int, leansForward: Bool) -> Int {
    var shift = 0
    for edit in self {
      let (range, length) = (edit.unicodeScalarRange, edit.replacement.unicodeScalars.count)
      let depth = position - range.lowerBound
      guard depth > 0 || (depth == 0 && range.isEmpty && leansForward) else { break }
      if depth < range.count { return range.lowerBound + shift + Swift.min(depth, length) }
      shift += length - range.count
    }
    return position + shift
  }
}
