import DocwatchMerge

/// One replacement in a text. All its ranges name the same whole characters of the old text.
///
/// Apply a list of them from last to first, so that the ranges of those still to come stay right.
public struct TextEdit: Equatable, Sendable {
  /// What goes.
  public let range: Range<String.Index>
  /// The same in bytes.
  public let utf8Range: Range<Int>
  /// The same in UTF-16 code units, as Qt and JavaScript count.
  public let utf16Range: Range<Int>
  /// The same in Unicode scalars, as GTK counts.
  public let unicodeScalarRange: Range<Int>
  /// What comes in its place.
  public let replacement: String

  /// Small edits that turn `old` into `new`, from first to last. Texts are compared by their bytes.
  public static func between(_ old: String, _ new: String) -> [TextEdit] {
    var position = (index: old.startIndex, utf16: 0, scalar: 0)
    /// Offsets are counted on from the last one, so the text is read once.
    func advance(to offset: Int) -> (index: String.Index, utf16: Int, scalar: Int) {
      let index = old.utf8.index(old.startIndex, offsetBy: offset)
      for scalar in old.unicodeScalars[position.index..<index] {
        position.utf16 += scalar.utf16.count
        position.scalar += 1
      }
      position.index = index
      return position
    }
    return changes(from: old, to: new).map { change in
      let (start, end) = (advance(to: change.old.lowerBound), advance(to: change.old.upperBound))
      return TextEdit(
        range: start.index..<end.index, utf8Range: change.old, utf16Range: start.utf16..<end.utf16,
        unicodeScalarRange: start.scalar..<end.scalar,
        replacement: String(
          decoding: new.utf8.dropFirst(change.new.lowerBound).prefix(change.new.count),
          as: UTF8.self))
    }
  }
}
