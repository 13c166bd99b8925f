extension [UInt8] {
  /// The bytes from the first line that differs to the last, in this text and in `new`. It is far
  /// quicker than a diff, and nearly as short where an edit is in one place.
  package func changedStretch(to new: [UInt8]) -> Change {
    let start = self[..<commonPrefixLength(with: new)].lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
    let limit = Swift.min(count, new.count) - start
    var length = 0
    for step in [4096, 64, 1] {
      while length + step <= limit,
        matches(
          count - length - step..<count - length, new,
          new.count - length - step..<new.count - length)
      {
        length += step
      }
    }
    // The common end counts from the first line that starts within it.
    let shared = position(of: .lineFeed, in: count - length..<count).map { count - $0 - 1 } ?? 0
    return Change(old: start..<count - shared, new: start..<new.count - shared)
  }

  /// Visits each line in `range`, without its line end.
  package func forEachLine(in range: Range<Int>, _ visit: (Range<Int>) throws -> Void) rethrows {
    var start = range.lowerBound
    while start < range.upperBound {
      let end = position(of: .lineFeed, in: start..<range.upperBound) ?? range.upperBound
      try visit(start..<(end > start && self[end - 1] == .carriageReturn ? end - 1 : end))
      start = end + 1
    }
  }

  /// Visits each word in `range`, which starts a line. Blanks and punctuation are no words.
  package func forEachWord(
    in range: Range<Int>, _ visit: (_ word: Range<Int>, _ startsLine: Bool) -> Void
  ) {
    var (start, startsLine) = (range.lowerBound, true)
    while start < range.upperBound {
      guard self[start].isWordPart else {
        if self[start] == .lineFeed { startsLine = true }
        start += 1
        continue
      }
      let end = self[start..<range.upperBound].endOfWord
      visit(start..<end, startsLine)
      (start, startsLine) = (end, false)
    }
  }

  /// The lines that differ from those of `new`, by their numbers from zero. Line ends do not count.
  package func changedLines(to new: [UInt8]) -> [Change] {
    let texts = [self, new].map { LineEnds.normalize($0) + ($0.isUnterminated ? [.lineFeed] : []) }
    let lines = Comparison(.line, from: texts[0], to: texts[1])
    return lines.changes.map { Change(old: $0.old, new: $0.shifted(by: -lines.new.lowerBound).new) }
  }
}
