import DocwatchMerge
import TestSupport
import Testing

struct SentenceEditTests {
  /// Each sentence has one word that the sides may change, and one number by which it is known.
  @Test func theOtherSidesEditIsAddedInEachSentenceThatTheFirstHasLeft() {
    var random = SeededRandom()
    for _ in 0..<rounds(300) {
      let count = 2 + random.below(6)
      let stops = (0..<count).map { _ in random.pick([". ", "! ", "。"]) }
      func text(_ words: [String]) -> String {
        words.indices.map { "Part\($0) is \(words[$0]) now\(stops[$0])" }.joined()
      }
      let base = [String](repeating: "old", count: count)
      var first = base.map { random.pick([$0, "mine"]) }
      first[random.below(count)] = "mine"
      let second = base.map { random.pick([$0, "theirs", "très différent"]) }
      let expected = zip(first, second).map { $0 == "old" ? $1 : $0 }
      #expect(
        addingOtherSentences(to: text(first), from: text(second), base: text(base))
          == text(expected))
    }
  }
}
