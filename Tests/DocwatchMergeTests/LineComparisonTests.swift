import DocwatchMerge
import Testing

struct LineComparisonTests {
  /// Each character is a line, and a blank an empty one.
  private func text(_ lines: String, end: String = "\n") -> [UInt8] {
    Array(lines.map { ($0 == " " ? "" : String($0)) + end }.joined().utf8)
  }

  @Test(
    arguments: [
      ("a bc d", "a d", 3, "a bc d"), ("a bc", "a", 2, "a bc"), ("bc a", "a", 0, "bc a"),
      ("a b c d", "a d", 4, "a c d"),
      ("abcd", "ad", 1, "abcd"), ("a b c", "a X c", 2, "a b X c"), ("a bc d", "a b d", 3, "a bc d"),
      ("a b", "", 2, "b"),
    ], ["\n", "\r\n"])
  func aParagraphGoesBackWhereItWas(
    _ files: (old: String, new: String, line: Int, result: String), end: String
  ) {
    let lines = LineComparison(from: text(files.old), to: text(files.new, end: end))
    #expect(
      lines?.puttingBackParagraph(around: files.line)
        == text(files.result, end: files.new.isEmpty ? "\n" : end))
  }

  @Test func aRevertedChangeKeepsTheNewEncoding() throws {
    let encode = TextEncoding.utf16LittleEndian.encode
    let lines = try #require(
      LineComparison(from: text("ébc"), to: encode(text("XbY", end: "\r\n"))))
    #expect(lines.reverting(lines.changes[0]) == encode(text("ébY", end: "\r\n")))
  }

  @Test func changedWordsAreMarkedAcrossLines() throws {
    let lines = try #require(
      LineComparison(from: Array("one two\nthree four\n".utf8), to: Array("one 2\nthree 4\n".utf8)))
    let pieces = lines.markingWords(in: lines.changes[0]).new.map {
      $0.map { String(decoding: $0, as: UTF8.self) }
    }
    #expect(pieces == [["one ", "2", ""], ["three ", "4", ""]])
  }

  @Test func textThatLooksLikeAMarkerIsPartOfASide() {
    let (base, mine, theirs) = (
      Array("a\n\nb\n".utf8), Array("a\n\nx\n=======\n".utf8), Array("A\n\ny\n".utf8)
    )
    let parts = MarkedMerge.parts(base: base, sides: [mine, theirs]) {
      TextMerge(markers: $0).merge(base: base, mine: mine, theirs: theirs).bytes
    }
    #expect(
      parts == [
        .agreed(text("A ")), .overlap(base: text("b"), mine: Array(mine[3...]), theirs: text("y")),
      ])
  }
}
