import Docwatch
import DocwatchTesting
import TestSupport
import Testing

struct ChangeTests {
  private struct Config: Codable, Equatable {
    struct Window: Codable, Equatable {
      var maxWidth: Int = 1
      var height: Int = 1
    }

    var window: Window = Window()
    var tags: [String] = []
    var name: String?
  }

  private let files: InMemoryFiles = InMemoryFiles(["n.md": "😀 one\ntwo\n"])

  @Test func aSlowReaderGetsTheDifferenceFromWhatItLastGot() async throws {
    let note = try files.container.open("n.md", default: "")
    var changes = note.changes.makeAsyncIterator()
    let first = try #require(await changes.next())
    #expect(first.previous == nil && first.textEdits == [])
    files.write("😀 only\ntwo\n", to: "n.md")
    note.value += "three\n"
    note.value += "four\n"
    let change = try #require(await changes.next())
    #expect((change.previous, change.origin) == (first.value, .merge))
    let edits = change.textEdits
    #expect(edits.map(\.replacement) == ["ly", "three\nfour\n"])
    #expect(edits.map { first.value[$0.range] } == ["e", ""])
    #expect(edits.map(\.utf8Range) == [7..<8, 13..<13])
    #expect(edits.map(\.utf16Range) == [5..<6, 11..<11])
    #expect(edits.map(\.unicodeScalarRange) == [4..<5, 10..<10])
  }

  @Test func changedKeysAreSpelledAsInTheFile() throws {
    let config = try files.container.open(
      "c.toml", default: Config(), format: .toml(CodingOptions(keys: .snakeCase)))
    let keys = Recorder<[String]>()
    let token = config.observe { keys.add($0.changedKeys) }
    files.write("name = 'a'\n[window]\nmax_width = 2\n", to: "c.toml")
    config.value.tags.append("x")
    #expect(keys.all == [[], ["name", "window.max_width"], ["tags"]])
    token.cancel()
  }

  @Test(arguments: [true, false])
  func theStatusCanBeFollowedAndChangesStayQuiet(isIsolated: Bool) async throws {
    let (shared, turns) = (try files.container.open("n.md", default: ""), ManualExecutor())
    let note = isIsolated ? shared.isolated(to: turns.executor) : shared
    var statuses = note.statusChanges.makeAsyncIterator()
    var (heard, quiet) = ([DocumentStatus](), [DocumentStatus]())
    let tokens = [
      note.observe(on: turns.executor, includingStatus: true) { heard.append($0.status) },
      note.observe(on: turns.executor) { quiet.append($0.status) },
    ]
    #expect(await statuses.next() == .saved)
    note.value += "x"
    turns.run()
    #expect(await statuses.next() == .dirty)
    files.clock.advance(by: .seconds(1))
    turns.run()
    #expect(await statuses.next() == .saved)
    #expect((heard, quiet) == ([.saved, .dirty, .saved], [.saved, .dirty]))
    withExtendedLifetime(tokens) {}
  }

  @Test func randomTextEditsGiveTheNewTextInEachUnit() {
    var random = SeededRandom()
    let pieces = [
      "a", "b", " ", "\n", "\r\n", "é", "è", "e\u{301}", "\u{301}", "😀", "😁", "🇩", "🇪", "‍", "字",
      "word ",
    ]
    func text(_ count: Int) -> [String] { (0..<count).map { _ in random.pick(pieces) } }
    for _ in 0..<rounds(2000) {
      var parts = text(random.below(20))
      let old = parts.joined()
      for _ in 0..<random.below(4) {
        let start = random.below(parts.count + 1)
        parts.replaceSubrange(
          start..<min(start + random.below(3), parts.count), with: text(random.below(3)))
      }
      let new = parts.joined()
      var (bytes, units, scalars) = (Array(old.utf8), Array(old.utf16), Array(old.unicodeScalars))
      let boundaries = Set(old.indices).union([old.endIndex])
      for edit in TextEdit.between(old, new).reversed() {
        #expect(boundaries.isSuperset(of: [edit.range.lowerBound, edit.range.upperBound]))
        #expect(old[edit.range].utf8.elementsEqual(bytes[edit.utf8Range]))
        bytes.replaceSubrange(edit.utf8Range, with: edit.replacement.utf8)
        units.replaceSubrange(edit.utf16Range, with: edit.replacement.utf16)
        scalars.replaceSubrange(edit.unicodeScalarRange, with: edit.replacement.unicodeScalars)
      }
      #expect(
        bytes == Array(new.utf8) && units == Array(new.utf16)
          && scalars == Array(new.unicodeScalars))
    }
  }
}
