import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

extension Codec {
  /// The file with one side standing where a conflict's two edits overlapped, and all else as it is now.
  ///
  /// Both sides have retitled a card, and the file has since got a new card. First the old conflict is
  /// merged again, now with the chosen side standing. That differs from what the document held then only
  /// in the title. Then that difference is applied to the file, whose new card stays.
  package func settleOverlap(
    in current: Data, with copy: Data, for side: ConflictCopy.Side,
    after ancestry: ConflictAncestry,
    at path: BytePath, as syntax: FileSyntax
  ) throws -> Data {
    func merge(_ own: Data, _ other: Data, from base: Data) throws -> Data {
      let (winner, loser) = side == .mine ? (own, other) : (other, own)
      return try self.merge(winner, over: loser, from: base, at: path, as: syntax)
    }
    return try merge(
      current, merge(ancestry.merged, copy, from: ancestry.base), from: ancestry.merged)
  }

  /// `winner` stands in an overlap.
  private func merge(
    _ winner: Data, over other: Data, from base: Data, at path: BytePath, as syntax: FileSyntax
  ) throws -> Data {
    if let both = try mergeCleanly(contents: winner, and: other, from: base, for: path, as: syntax)
    {
      return both
    }
    let ancestor = try (base.isEmpty ? defaultValue : nil) ?? decode(base, from: path)
    var first = try decode(winner, from: path)
    let second = try decode(other, from: path)
    if [.text, .markdown].contains(syntax.kind), let texts = [first, second, ancestor] as? [String]
    {
      first = addingOtherSentences(to: texts[0], from: texts[1], base: texts[2]) as? Value ?? first
    }
    let values = merge(
      base: ancestor, mine: first, theirs: second, as: syntax.keepingBoth, under: .keepBoth)
    // The overlap may be in comments or unknown keys, which only a merge of the bytes sees.
    let bytes = syntax.merge(base: base, mine: winner, theirs: other).value
    if !syntax.isWhole, let value = try? decode(bytes, from: path),
      isSame(value, values.value) || (partlyRead != nil && !values.hasConflict)
    {
      return bytes
    }
    return try encode(values.value, over: other, for: path)
  }
}
