import DocwatchMerge
import Testing

func mergeText(_ base: String, _ mine: String, _ theirs: String) -> (text: String, conflicts: Int) {
  let merged = TextMerge().merge(
    base: Array(base.utf8), mine: Array(mine.utf8), theirs: Array(theirs.utf8))
  return (String(decoding: merged.bytes, as: UTF8.self), merged.conflicts)
}

/// A rule, then base, mine, theirs and the result.
typealias Example = (rule: String, texts: [String])

@Suite struct TextMergeTests {
  static let symmetric: [Example] = [
    ("a child before a sibling", ["- a\n", "- a\n- m\n", "- a\n  - t\n", "- a\n  - t\n- m\n"]),
    (
      "a line after one whose spacing has changed",
      ["a\nb\n\nc\n", "a\n\nb\nc\n", "a\nb\nt\n\nc\n", "a\n\nb\nt\nc\n"]
    ),
    (
      "a line after two edited ones that have been parted",
      ["a b\nc d\n", "a b m\nnew\nc d m\n", "a b\nc d\nt\n", "a b m\nnew\nc d m\nt\n"]
    ),
    ("a line before a paragraph", ["a\n", "a\n\nm\n", "a\nt\n", "a\nt\n\nm\n"]),
    (
      "an item between an edit and a heading",
      ["# a\n- x\n", "# a\n- x y\n# b\n", "# a\n- x\n- t\n", "# a\n- x y\n- t\n# b\n"]
    ),
    (
      "an item in a moved section",
      [
        "# a\n- x\n# b\n- y\n# c\n", "# b\n- y\n# c\n# a\n- x\n", "# a\n- x\n- t\n# b\n- y\n# c\n",
        "# b\n- y\n# c\n# a\n- x\n- t\n",
      ]
    ),
    (
      "items moved past a heading",
      [
        "# a\n- x\n- y\n# b\n", "# a\n# b\n- x\n- y\n", "# a\n- x\n- y\n- t\n# b\n",
        "# a\n- t\n# b\n- x\n- y\n",
      ]
    ),
    ("Thai beside Latin", ["ไปBangkok\n", "มาBangkok\n", "ไปBangkok!\n", "มาBangkok!\n"]),
    ("adjacent lines", ["a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"]),
    ("words of one line", ["a b c\n", "A b c\n", "a b C\n", "A b C\n"]),
    ("words between marks", ["f(a,b)\n", "f(A,b)\n", "f(a,B)\n", "f(A,B)\n"]),
    ("adjacent words", ["a b\n", "A b\n", "a B\n", "A B\n"]),
    ("word before an edited one", ["a cat\n", "a big cat\n", "a dog\n", "a big dog\n"]),
    ("same edit", ["a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"]),
    ("same edit and the next line", ["a\nb\n", "A\nb\n", "A\nB\n", "A\nB\n"]),
    ("same edit and a new line", ["a\n", "A\n", "A\nx\n", "A\nx\n"]),
    ("same edit after a new line", ["a\n", "A\n", "x\nA\n", "x\nA\n"]),
    ("longer insertion", ["a\n", "a\nx\nz\n", "a\nw\nx\ny\nz\n", "a\nw\nx\ny\nz\n"]),
    ("same insertion by an edit", ["a\nb\n", "a\nx\nb\n", "A\nx\nb\n", "A\nx\nb\n"]),
    ("longer insertion by an edit", ["a\n", "a\nx\ny\n", "A\nx\n", "A\nx\ny\n"]),
    ("same insertion between edits", ["a\nb\n", "A\nx\nb\n", "a\nx\nB\n", "A\nx\nB\n"]),
    ("same paragraph", ["a\n\nb\n", "a\n\nx\n\nb\n", "A\n\nx\n\nb\n", "A\n\nx\n\nb\n"]),
    ("same line after word edits", ["a b\n", "A b\nx\n", "a b c\nx\n", "A b c\nx\n"]),
    ("insertion by a deletion", ["a\nb\nc\n", "a\nc\n", "a\nb\nx\nc\n", "a\nx\nc\n"]),
    ("edit by a deletion", ["a\nb\nc\n", "a\nc\n", "a\nb\nC\n", "a\nC\n"]),
    ("overlapping deletions", ["a\nb\nc\nd\n", "c\nd\n", "a\nd\n", "d\n"]),
    ("new line before a new word", ["a b\n", "x\na B\n", "new a b\n", "x\nnew a B\n"]),
    ("line after an open last line", ["a", "a\nb", "A", "A\nb"]),
    ("final newline added", ["a\nb", "A\nb", "a\nb\n", "A\nb\n"]),
    ("final newline removed", ["a\nb\n", "A\nb\n", "a\nb", "A\nb"]),
    ("normalisation is an edit", ["\u{E9}\nb\n", "e\u{301}\nb\n", "\u{E9}\nB\n", "e\u{301}\nB\n"]),
  ]

  static let mineFirst: [Example] = [
    ("appends", ["a\n", "a\nm\nn\n", "a\nt\nu\n", "a\nm\nn\nt\nu\n"]),
    ("blocks stay whole", ["", "{\nm\n}\n", "{\nt\n}\n", "{\nm\n}\n{\nt\n}\n"]),
    ("paragraphs", ["a\n", "a\n\nm\n", "a\n\nt\n", "a\n\nm\n\nt\n"]),
    ("no final newline", ["a", "a\nm", "a\nt", "a\nm\nt"]),
    ("empty base", ["", "m", "t", "m\nt"]),
    ("only mine is open", ["a\n", "a\nm", "a\nt\n", "a\nm\nt\n"]),
    ("only theirs is open", ["a\n", "a\nm\n", "a\nt", "a\nm\nt"]),
    ("sentences", ["A. Z.\n", "A. M m. Z.\n", "A. T! Z.\n", "A. M m. T! Z.\n"]),
    (
      "sentences that start alike",
      ["We a. We z.", "We a. We m. We z.", "We a. We t. We z.", "We a. We m. We t. We z."]
    ),
    ("sentences without spaces", ["雨だ。", "雨だ。寒い。", "雨だ。暗い。", "雨だ。寒い。暗い。"]),
    ("shared lines", ["a\n", "a\nm\ns\nn\n", "a\nt\ns\nu\n", "a\nm\nt\ns\nn\nu\n"]),
    ("a shared heading", ["a\n", "a\n\n# h\n- m\n", "a\n\n# h\n- t\n", "a\n\n# h\n- m\n- t\n"]),
    ("equal lines of two blocks", ["", "# m\nx\n", "# t\nx\n", "# m\nx\n# t\nx\n"]),
    (
      "two blocks of code",
      ["", "```sh\nm\n```\n", "```sh\nt\n```\n", "```sh\nm\n```\n```sh\nt\n```\n"]
    ),
    ("an empty task", ["- [ ] \n", "- [ ] m\n", "- [ ] t\n", "- [ ] m\n- [ ] t\n"]),
    ("after the same edit", ["a b\n", "A b\nm\n", "A b\nt\n", "A b\nm\nt\n"]),
  ]

  static let conflicts: [Example] = [
    ("two fragments", ["a z\n", "a m z\n", "a t z\n", "a m z\n"]),
    ("fragments at the end", ["a", "a m", "a t", "a m"]),
    ("one run of ideographs", ["東京大学\n", "京都大学\n", "東京高校\n", "京都大学\n"]),
    ("no order keeps both", ["# a\n", "# a\n- m\n# b\n", "# a\n- t\n# c\n", "# a\n- m\n# b\n"]),
    (
      "added to a deleted section",
      ["# a\n- x\n# b\n- y\n", "# a\n- x\n", "# a\n- x\n# b\n- y\n- t\n", "# a\n- x\n"]
    ),
    (
      "added where the indentation changed",
      ["f:\n  a\n", "f:\n    a\n", "f:\n  a\n  b\n", "f:\n    a\n"]
    ),
    ("one word", ["x 10\n", "x 20\n", "x 15\n", "x 20\n"]),
    ("beside the same insertion", ["a\n", "m\nx\n", "t\nx\n", "m\nx\n"]),
    ("parts of a word", ["1.2.3\n", "1.3.3\n", "1.2.4\n", "1.3.3\n"]),
    ("parts of a character", ["e\n", "e\u{301}\n", "e\u{323}\n", "e\u{301}\n"]),
    ("glued words", ["x = \n", "x = 1\n", "x = 2\n", "x = 1\n"]),
    ("two indentations", ["a\n", "  a\n", "\ta\n", "  a\n"]),
    ("deleted and edited", ["a\nb c\nd\n", "a\nd\n", "a\nb C\nd\n", "a\nd\n"]),
    ("deleted and prefixed", ["a\nb\nd\n", "a\nd\n", "a\nnew b\nd\n", "a\nd\n"]),
    ("deleted and extended", ["a\nb\nd\n", "a\nd\n", "a\nb new\nd\n", "a\nd\n"]),
    ("inside a deletion", ["a\nb\nc\nd\n", "a\nd\n", "a\nb\nx\nc\nd\n", "a\nd\n"]),
    (
      "added after a line that was edited and spaced anew",
      ["one two\n\nsix\n", "\none two m\nsix\n", "one two\nt\n\nsix\n", "\none two m\nsix\n"]
    ),
    ("which repeat went", ["a\na\na\n", "a\na\n", "a\nx\na\n", "a\na\n"]),
    (
      "which item is left",
      ["- o milk\n- o eggs\n", "- o ham\n", "- x milk\n- o eggs\n", "- o ham\n"]
    ),
    ("a line is not half merged", ["a b c\n", "a M c\n", "A T C\n", "a M c\n"]),
    ("the rest merges", ["a\nb\nc d\n", "a\nM\nC d\n", "A\nT\nc D\n", "A\nM\nC D\n"]),
  ]

  @Test(arguments: symmetric) func mergesEitherWayRound(example: Example) {
    let texts = example.texts
    for merged in [
      mergeText(texts[0], texts[1], texts[2]), mergeText(texts[0], texts[2], texts[1]),
    ] {
      #expect(Array(merged.text.utf8) == Array(texts[3].utf8), "\(merged.text)")
      #expect(merged.conflicts == 0)
    }
  }

  @Test(arguments: mineFirst) func keepsBothInsertions(example: Example) {
    let texts = example.texts
    #expect(mergeText(texts[0], texts[1], texts[2]) == (texts[3], 0))
  }

  @Test(arguments: conflicts) func mineStandsInAnOverlap(example: Example) {
    let texts = example.texts
    #expect(mergeText(texts[0], texts[1], texts[2]) == (texts[3], 1))
    #expect(mergeText(texts[0], texts[2], texts[1]).conflicts == 1)
  }

  @Test func aLongLogKeepsEveryLineOnce() {
    let start = (0..<50_000).map { "line number \($0) of the log\n" }.joined()
    let merged = mergeText(start + "y\nz\n", start + "y\nm1\nz\nm2\n", start + "y\nz\nt1\nt2\n")
    #expect(merged == (start + "y\nm1\nz\nm2\nt1\nt2\n", 0))
  }

  @Test func aLineThatOnlyMovedDownIsNotTakenForAnEditOfTheNext() {
    let merged = mergeText("a\nb\nc\nd\n", "A\nc\nd\n", "a\nx\nb\nd\ne\n")
    #expect(merged.conflicts == 1 && !merged.text.contains("b"))
    #expect(merged.text.hasPrefix("A\n") && merged.text.hasSuffix("d\ne\n"))
  }
}
