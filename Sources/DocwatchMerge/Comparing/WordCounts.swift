/// The words and punctuation marks that one text has more often than another, in any order.
package struct WordCounts {
  private var counts: [ArraySlice<UInt8>: Int] = [:]

  package init(of text: [UInt8], missingFrom other: [UInt8]) {
    let words = Tokens(.word, of: [text, other])
    for (tokens, step) in zip(words.texts, [1, -1]) {
      for word in tokens where !words.isBlank(word) {
        counts[words[word..<word + 1], default: 0] += step
      }
    }
    counts = counts.filter { $0.value > 0 }
  }

  package var isEmpty: Bool { counts.isEmpty }

  package func isSubset(of other: WordCounts) -> Bool {
    counts.allSatisfy { word, count in count <= other.counts[word] ?? 0 }
  }
}
