import Docwatch
import DocwatchSystem
import DocwatchTesting
import Foundation
import TestSupport
import Testing

/// Assignments of values that are `==` to the document's, but share no storage with it.
struct LookalikeTests {
  /// `==` does not show a new title.
  private struct Card: Codable, Equatable {
    @TaskLocal static var encodings: Recorder<String>?
    @TaskLocal static var whileEncoding: (@Sendable () -> Void)?

    var tags: [String] = ["a tag that is too long to be stored inline"]
    var title: String = "old"
    var owner: String = "nobody"

    static func == (left: Card, right: Card) -> Bool {
      left.tags == right.tags && left.owner == right.owner
    }

    func encode(to encoder: any Encoder) throws {
      Self.encodings?.add(title)
      Self.whileEncoding?()
      var fields = encoder.container(keyedBy: CodingKeys.self)
      try fields.encode(tags, forKey: .tags)
      try fields.encode(title, forKey: .title)
      try fields.encode(owner, forKey: .owner)
    }

    func builtApart(titled new: String? = nil) -> Card {
      Card(tags: tags.map { $0 }, title: new ?? title, owner: owner)
    }
  }

  private let files: InMemoryFiles = InMemoryFiles()

  private var saved: Card? {
    files.data(of: "c.json").flatMap { try? JSONDecoder().decode(Card.self, from: $0) }
  }

  /// A document whose `==` has been right once.
  private func open(in files: InMemoryFiles) throws -> DocumentHandle<Card> {
    files.write(String(decoding: try JSONEncoder().encode(Card()), as: UTF8.self), to: "c.json")
    let document = try files.container.open("c.json", default: Card())
    document.value = document.value.builtApart()
    return document
  }

  @Test func anEqualValueIsNotEncodedByItsCallerAndIsNoEdit() throws {
    let document = try open(in: files)
    let (encodings, changes) = (Recorder<String>(), Recorder<DocumentStatus>())
    let token = document.observe { changes.add($0.status) }
    Card.$encodings.withValue(encodings) { document.value = document.value.builtApart() }
    #expect((encodings.all, document.status) == ([], .saved))
    files.clock.advance(by: .seconds(10))
    #expect((changes.all, document.status, files.saveCount) == ([.saved], .saved, 0))
    token.cancel()
  }

  @Test func aHiddenEditIsSavedAndToldLateOnlyOnce() throws {
    let document = try open(in: files)
    let titles = Recorder<String>()
    let token = document.observe { titles.add($0.value.title) }
    document.value.title = "new"
    #expect(document.value.title == "new")
    files.clock.advance(by: .seconds(1))
    #expect((titles.all, saved?.title) == (["old", "new"], "new"))
    document.value = document.value.builtApart()
    document.value.title = "newer"
    #expect((titles.all.last, document.status) == ("newer", .dirty))
    token.cancel()
  }

  @Test func aHiddenEditIsMergedWithAnotherProgramsAndSurvivesAClose() async throws {
    let document = try open(in: files)
    document.value.title = "new"
    files.write(
      try #require(files.text(of: "c.json")).replacing("nobody", with: "Ann"), to: "c.json")
    #expect((document.value.title, document.value.owner) == ("new", "Ann"))
    try await files.container.close()
    #expect((saved?.title, saved?.owner) == ("new", "Ann"))
  }

  @Test func anObserverThatComesBetweenTwoEndsAtTheLast() throws {
    let document = try open(in: files)
    document.value.title = "new"
    let titles = Recorder<String>()
    let token = document.observe { titles.add($0.value.title) }
    document.value.title = "old"
    files.clock.advance(by: .seconds(1))
    #expect((titles.all.last, files.saveCount) == ("old", 0))
    token.cancel()
  }

  @Test func anEqualValueIsComparedAtOnceBesideAnIsolatedHandle() throws {
    let document = try open(in: files)
    let executor = ManualExecutor()
    let isolated = document.isolated(to: executor.executor)
    let encodings = Recorder<String>()
    Card.$encodings.withValue(encodings) { document.value = document.value.builtApart() }
    #expect(!encodings.all.isEmpty && isolated.status == .saved)
  }

  @Test func anEqualValueHidesNoDeletion() async throws {
    let deleted = try open(in: files)
    deleted.value.owner = "Ann"
    try await deleted.save()
    var edited = deleted.value
    let original = edited
    files.remove("c.json")
    files.clock.advance(by: .seconds(1))
    deleted.value = deleted.value.builtApart()
    edited.tags = []
    deleted.set(edited, basedOn: original)
    #expect(deleted.value.owner == "Ann")
  }

  /// The check of one lookalike must not pass over another, which is assigned while it encodes.
  @Test func oneThatComesDuringACheckIsCheckedToo() throws {
    let document = try open(in: files)
    let titles = Recorder<String>()
    let token = document.observe { titles.add($0.value.title) }
    document.value = document.value.builtApart()
    let isFirst = Guarded(true)
    Card.$whileEncoding.withValue(
      { if isFirst.withLock({ exchange(&$0, with: false) }) { document.value.title = "new" } },
      operation: { files.clock.advance(by: .seconds(10)) })
    #expect((titles.all, saved?.title) == (["old", "new"], "new"))
    token.cancel()
  }

  @Test func aHiddenEditCanBeUndoneAndRedone() throws {
    let document = try open(in: files)
    let stack = UndoStack(document)
    document.value.title = "new"
    try stack.undo()
    #expect(document.value.title == "old")
    try stack.redo()
    files.clock.advance(by: .seconds(1))
    #expect(saved?.title == "new" && stack.canUndo && !stack.canRedo)
  }

  @Test func withoutAutomaticSavesItIsToldAtOnce() throws {
    var options = ContainerOptions()
    options.saving = .onRequest
    let document = try open(in: InMemoryFiles(options: options))
    document.value.title = "new"
    #expect(document.status == .dirty)
  }

  @Test func theLastAssignmentIsWhatIsSavedAndShown() throws {
    var random = SeededRandom()
    var lateEdits = 0
    for _ in 0..<200 {
      let files = InMemoryFiles()
      let document = try open(in: files)
      let shown = Recorder<String>()
      let token = document.observe { shown.add($0.value.title) }
      var (title, onDisk) = ("old", "old")
      for _ in 0..<8 {
        switch random.below(6) {
        case 0: document.value = document.value.builtApart()
        case 1, 2:
          title = random.pick(["old", "new"])
          document.value = document.value.builtApart(titled: title)
          if shown.all.last != title { lateEdits += 1 }
        case 3: document.value.owner += "!"
        case 4:
          document.revert()
          title = onDisk
        default:
          files.clock.advance(by: .seconds(10))
          onDisk = title
        }
      }
      files.clock.advance(by: .seconds(10))
      let saved = try JSONDecoder().decode(Card.self, from: try #require(files.data(of: "c.json")))
      #expect([saved.title, shown.all.last, document.value.title] == [title, title, title])
      #expect(document.status == .saved)
      token.cancel()
    }
    #expect(lateEdits > 0)
  }
}
