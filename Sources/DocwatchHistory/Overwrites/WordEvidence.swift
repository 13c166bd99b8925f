import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// What the words of three contents say of whether the writer of `new` has seen `replaced`, which was an
/// edit of `base`.
///
/// Say an app has added `- [ ] buy milk`, and the next save has `- [ ] call Ada` in its place. That is as
/// close to the app's version as to the one before, but both words that the app brought are gone. In
/// `- [x] buy milk` they are not.
struct WordEvidence {
  private typealias Word = ArraySlice<UInt8>

  /// In bytes that differ.
  private static let largestEdit: Int = 2 << 20
  /// Past so many words that have gone, nobody has been mending their spelling.
  private static let mostRespelled: Int = 32
  /// Flipping one of these says nothing about having seen the words around it.
  private static let literals: Set<Word> = Set(["true", "false", "null"].map { Word($0.utf8) })

  private let base: Data
  /// How many times more each word is there after the edit than before.
  private let firstEdit: [Word: Int]
  private let secondEdit: [Word: Int]

  /// Fails if either edit is too large to count its words.
  init?(base: Data, replaced: Data, new: Data) {
    guard let first = Self.balance(from: base, to: replaced),
      let second = Self.balance(from: replaced, to: new)
    else { return nil }
    self.base = base
    firstEdit = first
    secondEdit = second
  }

  /// Whether `new` has a word that neither of the others accounts for. An undo brings none.
  var hasWordsOfItsOwn: Bool { !ownWords.isEmpty }

  /// Whether the first edit only added words.
  var isPureAddition: Bool { firstEdit.values.allSatisfy { $0 > 0 } }

  /// Of the words that the first edit was the first to use, how many there are and how many are gone. Nil
  /// if it mostly replaced words: `x = 5`, `x = 6`, `x = 7` is what a writer who has seen all saves too.
  func newWords() -> (count: Int, gone: Int)? {
    var added = Set(firstEdit.filter { $0.value > 0 }.keys).subtracting(Self.literals)
    let removed = firstEdit.filter { $0.value < 0 }.keys
    guard added.contains(where: isDropped),
      2 * removed.count <= added.count || removed.contains(where: { secondEdit[$0] ?? 0 > 0 })
    else { return nil }
    let text = [UInt8](base)
    text.forEachWord(in: text.indices) { word, _ in added.remove(text[word]) }
    let (dropped, own) = (added.filter(isDropped), ownWords)
    let mayBeRespelled = max(dropped.count, own.count) <= Self.mostRespelled
    let gone = dropped.count { word in
      !mayBeRespelled || !own.contains { Self.isRespelling($0, of: word) }
    }
    return (added.count, gone)
  }

  private var ownWords: [Word] {
    secondEdit.filter { $0.value > max(0, -(firstEdit[$0.key] ?? 0)) }.map(\.key)
  }

  private func isDropped(_ word: Word) -> Bool { secondEdit[word] ?? 0 < 0 }

  /// One slip in about five letters. A run of Chinese or Japanese is one word, with three bytes to a sign.
  private static func isRespelling(_ other: Word, of word: Word) -> Bool {
    guard max(word.count, other.count) <= 200, !word.contains(where: \.isDigit) else {
      return false
    }
    let allowed = word.allSatisfy { $0 >= 0x80 } ? word.count / 3 : (word.count + 1) / 5
    return [UInt8](word).slips(to: [UInt8](other)) <= allowed
  }

  private static func balance(from old: Data, to new: Data) -> [Word: Int]? {
    let stretches = Resemblance.differingStretches(old, new)
    guard stretches.reduce(0, { $0 + $1.first.count + $1.second.count }) <= largestEdit else {
      return nil
    }
    var counts: [Word: Int] = [:]
    for (before, after) in stretches {
      for (text, step) in [([UInt8](before), -1), ([UInt8](after), 1)] {
        text.forEachWord(in: text.indices) { word, _ in counts[text[word], default: 0] += step }
      }
    }
    return counts.filter { $0.value != 0 }
  }
}
