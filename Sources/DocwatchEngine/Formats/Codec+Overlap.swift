import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

extension Codec {
  /// The file with one side standing where a conflict's two edits overlapped, and all else as it is now.
  ///
  /// Both sides have retitled a card, and the file has since got a new card. First the old conflict is
  /// merged again, now with the chosen side standing. That differs from what the document held then only
  /// in the title. Then that difference is applied to the file, whose new card stays.
  package func settleOverlap(
    in current: Data, with copy: Data, for side: ConflictCopy.Side, after past: ConflictPast,
    at path: BytePath, as syntax: FileSyntax
  ) throws -> Data {
    let (first, second) = side == .mine ? (past.merged, copy) : (copy, past.merged)
    let chosen = try merge(first, over: second, from: past.base, at: path, as: syntax)
    return try merge(chosen, over: current, from: past.merged, at: path, as: syntax)
  }

  /// `winner` stands in an overlap.
  private func merge(
    _ winner: Data, over other: Data, from base: Data, at path: BytePath, as syntax: FileSyntax
  ) throws -> Data {
    if let both = try mergeCleanly(contents: winner, and: other, from: base, for: path, as: syntax)
    {
      return both
    }
    let values = merge(
      base: try (base.isEmpty ? defaultValue : nil) ?? decode(base, from: path),
      mine: try decode(winner, from: path),
      theirs: try decode(other, from: path), as: syntax.keepingBoth, under: .keepBoth)
    // The overlap may be in comments or unknown keys, which only a merge of the bytes sees.
    let bytes = syntax.merge(base: base, mine: winner, theirs: other).value
    if !syntax.isWhole, let value = try? decode(bytes, from: path),
      isSame(value, values.value) || !values.hasConflict
    {
      return bytes
    }
    return try encode(values.value, over: other, for: path)
  }
}
