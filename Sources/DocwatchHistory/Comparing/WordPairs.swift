import DocwatchMerge

extension [UInt8] {
  /// Visits a hash of each word in `range` together with the word before it in its line.
  ///
  /// These pairs stand for "the text". Unlike lines they survive an edit nearby, so typing on at the end
  /// of a line loses none. Unlike single words they tell one sentence from another.
  func forEachWordPair(in range: Range<Int>, _ visit: (UInt64) -> Void) {
    var previous: UInt64 = 0
    forEachWord(in: range) { word, startsLine in
      let current = hash(of: word)
      visit(mix(startsLine ? 0 : previous &* 31, current))
      previous = current
    }
  }
}
