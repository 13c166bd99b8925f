import DocwatchFormats
import Foundation
import Testing

/// Merges for which nothing proves the ancestor. A text is given as its lines, with blanks between.
struct ForkTests {
  /// Each letter stands for a line that is too long to be written twice by chance. A word stands for itself.
  private func text(_ lines: String) -> Data {
    let long = lines.split(separator: " ").map {
      $0.count == 1 ? "- \($0)-is-a-thought-written-down" : "- \($0)"
    }
    return Data(long.map { $0 + "\n" }.joined().utf8)
  }

  private func fork(_ winner: Data, _ loser: Data, name: String = "n.md") -> Fork {
    Fork(winner: winner, loser: loser, isWinnerFirst: true, syntax: FileSyntax(fileName: name))
  }

  private func merge(_ history: [Data], _ loser: Data, name: String = "n.md") -> Fork.Outcome {
    let candidates = history.dropLast().enumerated().map {
      Fork.Candidate($1, past: $0 == 0 ? .none : .oneSave)
    }
    return fork(history[history.count - 1], loser, name: name).merge(inferringFrom: candidates)
  }

  /// The phone has never had the first line. If it had, and has reworded it, nothing shows that.
  @Test(arguments: [
    (
      "n.md", "- https://www.youtube.com/watch?v=dQw4w9WgXcQ",
      "- https://www.youtube.com/watch?v=9bZkp7q19f0"
    ),
    ("n.md", "- buy a birthday present for grandma", "- buy a birthday present for Tom"),
    (
      "n.txt", "Went for a long walk in the park with Ann this morning.",
      "Went for a long walk in the park with Eve this morning."
    ),
    (
      "n.jsonl", #"{"day":"2026-01-05","habit":"running before breakfast"}"#,
      #"{"day":"2026-01-06","habit":"running before breakfast"}"#
    ),
  ])
  func aLineThatIsOnlyAlikeReplacesNone(name: String, own: String, other: String) {
    let lines =
      name == "n.jsonl" ? (0..<4).map { #"{"n":\#($0)}"# } : ["Notes", "- one", "- two", "- top"]
    func note(_ all: [String]) -> Data { Data(all.map { $0 + "\n" }.joined().utf8) }
    let (first, last) = (Array(lines[..<3]), [lines[0], lines[3], lines[1], lines[2]])
    let outcome = merge(
      [note(first), note(first + [own]), note(last + [own])], note(first + [other]), name: name)
    #expect([note(last + [own, other]), note(last + [other, own])].contains(outcome.content))
    #expect(outcome.isComplete)
  }

  /// No word of the laptop's last line goes, or it is too long to have been written twice.
  @Test(arguments: [
    ("- [ ] water the tomatoes on the balcony", "- [x] water the tomatoes on the balcony"),
    ("- water the tomatoes on the balcony", "- water the tomatoes on the balcony twice"),
    (
      (1...40).map { "word\($0)" }.joined(separator: " "),
      (2...41).map { "word\($0)" }.joined(separator: " ")
    ),
  ])
  func anEditOfTheLastNewLineIsStillOneLine(old: String, new: String) {
    let texts = ["A\n\nB\n", "A\n\nB\n\(old)\n", "A a\n\nB\n\(old)\n"].map { Data($0.utf8) }
    #expect(merge(texts, Data("A\n\nB\n\(new)\n".utf8)).content == Data("A a\n\nB\n\(new)\n".utf8))
  }

  /// The first version explains the phone's wording better than the one that the phone had, but only by chance.
  @Test func aSharedPhraseDoesNotRuleOutTheVersionThatWasDelivered() {
    func note(_ before: String = "", _ after: String...) -> Data {
      let lines = [before, "the note"] + after
      return Data(lines.filter { !$0.isEmpty }.map { "- \($0)\n" }.joined().utf8)
    }
    let (old, new, later) = (
      "call our plumber back", "call Ann about a party", "water the plants"
    )
    var delivered = Fork.Candidate(note(), past: .oneSave)
    delivered.wasDelivered = true
    let candidates = [
      .init(note("", old), past: .oneSave), delivered, .init(note("", new), past: .oneSave),
    ]
    let outcome = fork(note("", new, later), note("call off that lunch with Eve"))
      .merge(
        inferringFrom: candidates)
    #expect(outcome.content == note("call off that lunch with Eve", new, later))
  }

  @Test(arguments: [
    (["a", "a b", "a b c"], "a b p", "a b c p"),
    (["a z", "a z b", "a z b c"], "z b p", "z b c p"),
    // It may have deleted `b`, or never had it.
    (["a", "a b", "a b c"], "a p", "a b c p"),
    // It has `c`, which came after `b`.
    (["a", "a b", "a b c", "a b c d"], "a c", "a c d"),
    // A line that was deleted here has not been typed again there.
    (["a milk b", "a b", "a b c"], "p a milk b", "p a b c"),
    // Both have thought of milk, which does not show that it has had the eggs.
    (["a b", "a eggs b", "a eggs b milk", "c a eggs b milk"], "a b milk", "c a eggs b milk"),
    // It has the eggs, so it may have put the milk back.
    (["a milk b", "a b eggs", "c a b eggs"], "a milk b eggs", "c a milk b eggs"),
    (["a b", "a b c", "a b c d"], "a b", "a b c d"),
  ])
  func aGuessCostsNoText(history: [String], loser: String, result: String) {
    let outcome = merge(history.map(text), text(loser))
    #expect(outcome.isComplete && outcome.content == text(result))
  }

  @Test(arguments: [
    ("a b c", "a b x c", "a d e", "a x d e"),
    ("a b c d", "a b x c d w", "a d", "a x d w"),
    // Only the loser has changed the order.
    ("a b c d e", "a b x c d e", "e a f d", "e a f x d"),
  ])
  func aListIsMergedItemByItem(base: String, winner: String, loser: String, result: String) {
    func note(_ items: String, end: String) -> Data {
      Data("# To do\n\n".utf8) + text(items) + Data("\n\(end)".utf8)
    }
    let outcome = fork(note(winner, end: "Bye."), note(loser, end: "Ciao.")).merge(
      from: note(base, end: "Bye."))
    #expect(outcome.isComplete && outcome.content == note(result, end: "Ciao."))
  }

  @Test(arguments: [
    ("- a\n- Monday\n- b\n", "- a\n- Friday\n- b\n", "- a\n- Sunday\n- b\n"),
    ("- a\n- milk\n- b\n", "- a\n- oat milk\n- b\n", "- a\n- b\n"),
    ("- a\n- Monday\n- b\n", "- Friday\n- b\n- a\n", "- Sunday\n- b\n- a\n"),
    ("- a\n- milk\n- b\n", "- oatmilk\n- b\n- a\n", "- b\n- a\n"),
    ("1. a\n1. b\n1. c\n", "1. a\n1. b\n1. x\n1. c\n", "1. a\n1. d\n"),
    ("- a\n- b\n- c\n", "- a\n- b\n  - under b\n- c\n", "- a\n- d\n"),
    ("```\n- a\n- b\n- c\n```\n", "```\n- a\n- b\n- x\n- c\n```\n", "```\n- a\n- d\n```\n"),
  ])
  func itemsThatDoNotStandByThemselvesStillClash(base: String, winner: String, loser: String) {
    let outcome = fork(Data(winner.utf8), Data(loser.utf8)).merge(from: Data(base.utf8))
    #expect(!outcome.isComplete && outcome.content == Data(winner.utf8))
  }

  @Test func aLineThatWasMovedIntoAnOverlapStaysInTheFile() {
    let outcome = fork(text("m a b c d w"), text("a b c d m l")).merge(from: text("m a b c d e"))
    #expect(!outcome.isComplete && outcome.content == text("m a b c d w"))
  }

  @Test func aParagraphThatWasAutosavedWordByWordTakesAnEdit() {
    let words =
      "The committee met on Tuesday and agreed to repaint the northern fence before winter came"
      .split(separator: " ")
    let saves = (3...words.count).map {
      Data(("# Minutes\n\n" + words[..<$0].joined(separator: " ") + "\n").utf8)
    }
    let loser = String(decoding: saves[7], as: UTF8.self).replacing("Tuesday", with: "Monday")
    let outcome = merge(saves, Data(loser.utf8))
    let expected = String(decoding: saves[saves.count - 1], as: UTF8.self).replacing(
      "Tuesday", with: "Monday")
    #expect(outcome.isComplete && outcome.content == Data(expected.utf8))
  }

  @Test(arguments: ["n.md", "n.json"])
  func aValueThatEitherSideMayHaveChangedLastIsAConflict(name: String) {
    let versions = ["10, \"b\": 1", "20, \"b\": 1", "20, \"b\": 2", "15, \"b\": 1"].map {
      Data("{\"size\": \($0)}\n".utf8)
    }
    let outcome = merge(Array(versions[..<3]), versions[3], name: name)
    #expect(!outcome.isComplete && outcome.content == versions[2])
  }

  @Test(arguments: [
    "Meet at TIME in room A.\n", "# Plan\n\nMeet at TIME.\n", "# T\n\nintro\n\nfrom TIME\n\nend\n",
  ])
  func twoEditsOfALineDoNotBecomeTwoLines(note: String) {
    func at(_ time: String) -> Data { Data(note.replacing("TIME", with: time).utf8) }
    let (first, second, loser) = (at("10:00"), at("11:00"), at("12:00"))
    let candidates = [
      Fork.Candidate(first, past: .none), Fork.Candidate(second, past: .after([first])),
    ]
    for (winner, count) in [(second, 1), (second + Data("\nMore.\n".utf8), 2)] {
      let outcome = fork(winner, loser).merge(inferringFrom: Array(candidates[..<count]))
      #expect(!outcome.isComplete && outcome.content == winner)
    }
  }

  @Test(arguments: ["", "# Trip\n\n"])
  func aNoteOfOneParagraphIsNotTakenForATemplate(heading: String) {
    func note(_ day: String, _ town: String) -> Data {
      Data(
        "\(heading)We fly on \(day), stay two nights with the cousins, and then take the early train down to \(town).\n"
          .utf8)
    }
    let outcome = merge([note("Monday", "Faro"), note("Friday", "Faro")], note("Monday", "Lagos"))
    #expect(outcome.isComplete && outcome.content == note("Friday", "Lagos"))
  }

  @Test func twoAnswersToALongPromptAreBothKept() {
    let prompt =
      "# Monday\n\nWhich one thing, if it were done by tonight, would make all the rest of the week easier? "
    let versions = ["Taxes\n", "Taxes\n\nRain.\n", "Sleep\n"].map { Data((prompt + $0).utf8) }
    let merged = String(decoding: merge(Array(versions[..<2]), versions[2]).content, as: UTF8.self)
    #expect(["Taxes", "Sleep", "Rain", "Monday"].allSatisfy { merged.ranges(of: $0).count == 1 })
  }

  @Test func aVersionThatNobodyRecordedMayHaveHadOnlyAPartOfWhatTheNextBrought() {
    let candidates = [
      Fork.Candidate(text("a"), past: .none),
      Fork.Candidate(text("a b c"), past: .after([text("a")])),
    ]
    #expect(
      fork(text("d a b c"), text("a b p")).merge(inferringFrom: candidates).content
        == text("d a b c p"))
  }

  @Test func aCommonPhraseDoesNotShowThatTheOtherSideHasHadALine() {
    func lines(_ names: String...) -> Data {
      Data(names.map { "- ask \($0) to come along\n" }.joined().utf8)
    }
    let candidate = Fork.Candidate(lines("Ada", "Bob"), past: .after([Data()]))
    let outcome = fork(lines("Eve", "Ada", "Bob"), lines("Ada", "Joe")).merge(inferringFrom: [
      candidate
    ])
    #expect(outcome.content == lines("Eve", "Ada", "Bob", "Joe"))
  }

  @Test func oneOverlapDoesNotCancelTheMerge() {
    let (base, winner, loser) = (
      "size 10\n\nb\n\nc\n", "size 20\n\nB\n\nc\n", "size 15\n\nb\n\nC\n"
    )
    for isFirst in [true, false] {
      let outcome = Fork(
        winner: Data(winner.utf8), loser: Data(loser.utf8), isWinnerFirst: isFirst,
        syntax: FileSyntax(.text)
      ).merge(from: Data(base.utf8))
      #expect(!outcome.isComplete && outcome.content == Data("size 20\n\nB\n\nC\n".utf8))
    }
  }

  @Test func aParagraphThatWasPastedElsewhereIsNotDoubled() {
    let (base, new) = ("One.\n\nTwo.\n\nThree.\n", "This sentence was written on the desktop.\n")
    let outcome = fork(Data((new + "\n" + base).utf8), Data((base + "\n" + new).utf8)).merge(
      from: Data(base.utf8))
    #expect(!outcome.isComplete && outcome.content == Data((new + "\n" + base).utf8))
  }

  private static let template: String = "# Monday\n\nMood:\n\n## Tasks\n- [ ] stretch\n\n## Notes\n"

  @Test func notesFromOneTemplateShareItsLinesOnce() {
    let laptop = Self.template.replacing("Mood:", with: "Mood: good") + "- from the laptop\n"
    let phone =
      Self.template.replacing("[ ] stretch\n", with: "[x] stretch\n- [ ] call\n")
      + "- from the phone\n"
    let both =
      "# Monday\n\nMood: good\n\n## Tasks\n- [x] stretch\n- [ ] call\n\n## Notes\n- from the laptop\n- from the phone\n"
    let pair = fork(Data(laptop.utf8), Data(phone.utf8))
    #expect(
      String(decoding: pair.mergeWithoutAncestor(areBothNew: true).content, as: UTF8.self) == both)

    // The laptop has saved twice, and its first save is no ancestor of the phone's note.
    let outcome = merge([Data(laptop.utf8), Data((laptop + "- more\n").utf8)], Data(phone.utf8))
    #expect(
      String(decoding: outcome.content, as: UTF8.self)
        == both.replacing("laptop\n", with: "laptop\n- more\n"))
  }

  @Test(arguments: [template, "", "\n"])
  func aBlankTemplateNeverBeatsAWrittenNote(blank: String) {
    let written = Data((Self.template.replacing("Mood:", with: "Mood: good") + "- a note\n").utf8)
    for pair in [fork(Data(blank.utf8), written), fork(written, Data(blank.utf8))] {
      let outcome = pair.mergeWithoutAncestor(areBothNew: true)
      #expect(outcome.isComplete && outcome.content == written)
    }
  }

  @Test(arguments: [
    ("a\n", "b\n"), ("# Soup\n\nBoil the water.\n", "# Trip\n\nBook the train.\n"),
    ("\0one", "\0two"),
  ])
  func unrelatedFilesStayAConflict(winner: String, loser: String) {
    let outcome = fork(Data(winner.utf8), Data(loser.utf8)).mergeWithoutAncestor(areBothNew: true)
    #expect(!outcome.isComplete && outcome.content == Data(winner.utf8))
  }

  @Test(arguments: [
    ("#!/bin/sh\nset -e\nmake all install\n", "#!/bin/sh\nset -e\nrsync -a here there\n", false),
    ("import sys\nprint(sys.argv)\n", "import sys\nfor line in sys.stdin: pass\n", false),
    ("Shopping\nmilk\n", "Shopping\ntea\n", true),
  ])
  func programsAreNotRelatedByHowTheyBegin(winner: String, loser: String, isMerged: Bool) {
    let pair = fork(Data(winner.utf8), Data(loser.utf8), name: "new")
    #expect(pair.mergeWithoutAncestor(areBothNew: true).isComplete == isMerged)
  }

  @Test(arguments: ["\n", "\r\n"])
  func entriesOfSeveralParagraphsStayWholeAndApart(end: String) {
    let (head, first, second) = (
      "# Monday\n\n", "To the market.\n\nBought fish.\n", "The bank rang.\n\nThey want papers.\n"
    )
    let files = [head + first, head + second, head + first + "\n" + second, head].map {
      Data($0.replacing("\n", with: end).utf8)
    }
    let pair = fork(files[0], files[1])
    #expect(pair.mergeWithoutAncestor(areBothNew: true).content == files[2])
    #expect(pair.merge(from: files[3]).content == files[2])
  }

  @Test func twoWordingsOfALineAreNotBothKeptIfTheFileIsOld() {
    let (old, new) = ("# Trip\nBook the train on Monday.\n", "# Trip\nBook the train on Friday.\n")
    #expect(
      !fork(Data(old.utf8), Data(new.utf8)).mergeWithoutAncestor(areBothNew: false).isComplete)
  }
}
