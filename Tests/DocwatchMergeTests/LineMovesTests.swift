import DocwatchMerge
import TestSupport
import Testing

struct LineMovesTests {
  /// Each letter is a line. Nil for a conflict.
  private func merge(_ base: String, _ first: String, _ second: String) -> String? {
    let texts = [base, first, second].map { Array($0.map { "\($0)\n" }.joined().utf8) }
    var merge = TextMerge()
    merge.isOrderLoose = true
    let merged = merge.merge(base: texts[0], mine: texts[1], theirs: texts[2])
    guard merged.conflicts == 0 else { return nil }
    return String(decoding: merged.bytes, as: UTF8.self).filter { $0 != "\n" }
  }

  @Test(arguments: [
    ("abcde", "aXbcde", "abcdeY", "aXbcdeY"),
    ("abcde", "acdbe", "acdeb", "acdbe"),
    ("abcde", "acdeb", "acde", "acde"),
    ("abcde", "acdeb", "aBcde", nil),
    ("axcdef", "defac", "axdef", "defa"),
    ("abcdefg", "acdefgb", "fabcdeg", "facdegb"),
    ("ab cdef", "cdefab", "ab cdefX", "cdefabX"),
    ("abcdef", "cdefab", "aXbcdef", "cdefaXb"),
    ("abcdefgh", "aefbghcd", "abXcdefgh", "aXefbghcd"),
  ])
  func movesAreMadeOnce(base: String, first: String, second: String, expected: String?) {
    #expect(merge(base, first, second) == expected)
  }

  /// Once `f` is merged at its new place, it is as much like `e` as any line here is like another.
  @Test func aMergedLineIsNotTakenForAMoveOfAnother() {
    func text(_ lines: String) -> [UInt8] {
      Array(lines.map { "- thought \($0) written down\n" }.joined().utf8)
    }
    let merged = TextMerge().merge(
      base: text("abcdef"), mine: text("abcdEF"), theirs: text("fabcd"))
    #expect(merged.conflicts == 1 && merged.bytes == text("FabcdE"))
  }

  /// Each new row has a word of the row that both sides have rewritten.
  @Test(arguments: [["pear,green\n"], ["pear,green\n", "plum,sour\n"]], [false, true])
  func aLineThatBothHaveAddedIsNoMoveOfAnother(rows: [String], isSwapped: Bool) {
    func text(_ apple: String, _ rest: String) -> [UInt8] {
      Array("apple,\(apple)\nbread,white\nmilk,fresh\n\(rest)".utf8)
    }
    let sides = [("two big red ones", "tea,black\n" + rows.joined()), ("ripe", rows.joined())]
    let (mine, theirs) = (sides[isSwapped ? 1 : 0], sides[isSwapped ? 0 : 1])
    let merged = TextMerge().merge(
      base: text("small green and rather sour", ""), mine: text(mine.0, mine.1),
      theirs: text(theirs.0, theirs.1))
    #expect(merged.conflicts == 1 && merged.bytes == text(mine.0, sides[0].1))
  }

  @Test func noShuffleLosesOrDoublesALine() throws {
    var random = SeededRandom()
    func edited(_ text: String, adding letters: String) -> String {
      var lines = Array(text)
      for _ in 0..<random.below(4) {
        let start = random.below(lines.count - 3)
        let block = lines[start...].prefix(1 + random.below(3))
        lines.removeSubrange(block.indices)
        lines.insert(contentsOf: block, at: random.below(lines.count + 1))
      }
      for letter in letters { lines.insert(letter, at: random.below(lines.count + 1)) }
      return String(lines)
    }
    let tally = Tally(expecting: ["moves on both sides", "deletions that merge"])
    for _ in 0..<rounds(500) {
      let base = "abcdefghijkl"
      let (first, second) = (edited(base, adding: "MN"), edited(base, adding: "XY"))
      #expect(
        merge(base, first, second)?.sorted() == (base + "MNXY").sorted(), "\(first) \(second)")
      // A deletion beside an insertion is an edit, and may be a conflict.
      let gone = (random.pick(Array(base)), random.pick(Array(base)))
      let (left, right) = (first.filter { $0 != gone.0 }, second.filter { $0 != gone.1 })
      let kept = (base + "MNXY").filter { $0 != gone.0 && $0 != gone.1 }
      let merged = merge(base, left, right)
      #expect(merged?.sorted() ?? kept.sorted() == kept.sorted(), "\(left) \(right)")
      tally.count("deletions that merge", if: merged != nil)
      tally.count(
        "moves on both sides", if: [first, second].allSatisfy { $0.filter(\.isLowercase) != base })
    }
    try tally.requireEveryKind()
  }
}
