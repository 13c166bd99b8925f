/// The words of a text, to tell an edit of it from another text in its place.
package struct Wording {
  let words: Set<ArraySlice<UInt8>>

  init(_ text: ArraySlice<UInt8>) {
    var words: Set<ArraySlice<UInt8>> = []
    var rest = text
    while !rest.isEmpty {
      let word = rest.prefix(upTo: rest.endOfWord)
      if word.first?.isWordPart == true { words.insert(word) }
      rest = rest[word.endIndex...]
    }
    self.words = words
  }

  /// Cut only at blanks, so that two addresses at one domain have nothing in common.
  package init(spacedWordsOf text: ArraySlice<UInt8>) {
    words = Set(text.split(whereSeparator: \.isWhitespace))
  }

  /// Enough for a line that stands where the other stood: `buy milk` and `buy bread`.
  func resembles(_ other: Wording) -> Bool {
    let shared = words.count(where: other.words.contains)
    return shared > 0 && 2 * shared >= min(words.count, other.words.count)
  }

  /// Whether it has less than a quarter of the old words.
  func hasReplaced(_ old: Wording) -> Bool {
    4 * old.words.count(where: words.contains) < old.words.count
  }

  /// Enough wherever it stands: `buy milk` and `buy oat milk`, or one word changed among many.
  package func isVersion(of other: Wording) -> Bool {
    let shared = words.count(where: other.words.contains)
    let (fewer, more) = (min(words.count, other.words.count), max(words.count, other.words.count))
    return shared > 0 && (shared == fewer && 4 * shared >= more || 4 * shared >= 3 * more)
  }
}
