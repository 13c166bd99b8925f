import DocwatchMerge

/// A text as a set of small pieces, by which it is compared with others wherever they stand.
struct Phrases {
  /// Two people can write this many of the same letters by chance, as when both add "- call the dentist".
  static let coincidence: Int = 20

  /// Each word, numbered among its equals: the second "the" is another piece than the first.
  private(set) var words: Set<UInt64> = []
  /// Each word together with its two neighbours in the line, and the word's length with a blank.
  private(set) var triples: [UInt64: Int] = [:]

  init(_ text: [UInt8]) {
    var counts: [UInt64: UInt64] = [:]
    var (before, middle, length): (UInt64, UInt64, Int) = (0, 0, 0)
    func finishMiddle(before next: UInt64) {
      if length > 0 { triples[mix(mix(before, middle), next)] = length + 1 }
    }
    text.forEachWord(in: text.indices) { range, startsLine in
      let word = text.hash(of: range)
      counts[word, default: 0] += 1
      words.insert(mix(word, counts[word, default: 0]))
      finishMiddle(before: startsLine ? 0 : word)
      (before, middle, length) = (startsLine ? 0 : middle, word, range.count)
    }
    finishMiddle(before: 0)
  }

  mutating func add(triplesOf text: Phrases, alsoIn other: Phrases) {
    for (triple, length) in text.triples where other.triples[triple] != nil {
      triples[triple] = length
    }
  }

  /// The triples of this text that another lacks.
  func triples(missingFrom other: Phrases) -> Set<UInt64> {
    Set(triples.keys.lazy.filter { other.triples[$0] == nil })
  }

  /// Whether this text has half of the letters of some triples, and at least so many.
  func hasMuch(of others: [UInt64: Int], atLeast letters: Int) -> Bool {
    let had = others.filter { triples[$0.key] != nil }.values.reduce(0, +)
    return had >= letters && 2 * had >= others.values.reduce(0, +)
  }

  /// How many letters the triples are that another text lacks.
  func letters(missingFrom other: Phrases) -> Int {
    triples.reduce(0) { $0 + (other.triples[$1.key] == nil ? $1.value : 0) }
  }
}
