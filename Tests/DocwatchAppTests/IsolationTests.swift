import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

struct IsolationTests {
  private let files: InMemoryFiles = InMemoryFiles(["n.md": "one\n\ntwo\n"])
  private let turns: ManualExecutor = ManualExecutor()

  private func isolatedNote() throws -> DocumentHandle<String> {
    try files.container.open("n.md", default: "").isolated(to: turns.executor)
  }

  @Test func noLostEditAnIndexStaysRightUntilTheNextTurn() throws {
    files.write(CardBoard(todo: [.init(1, "one"), .init(2, "two")]).json, to: "b.json")
    let shared = try files.container.open("b.json", default: CardBoard())
    let board = shared.isolated(to: turns.executor)
    let index = try #require(board.value.todo.firstIndex { $0.id == 2 })
    files.write(CardBoard(todo: [.init(0), .init(1, "one"), .init(2, "two")]).json, to: "b.json")
    board.value.todo[index].title = "TWO"
    board.value.todo[index].title += "!"
    #expect(board.value.todo == [.init(1, "one"), .init(2, "TWO!")])
    turns.run()
    #expect(board.value.todo == [.init(0), .init(1, "one"), .init(2, "TWO!")])
    files.clock.advance(by: .seconds(1))
    #expect((shared.value, board.status) == (board.value, .saved))
    #expect(
      board.isolated(to: turns.executor) === board && shared.isolated(to: turns.executor) === board)
  }

  @Test func noLostEditAMoveInTwoStatementsIsMergedAsOne() async throws {
    files.write(CardBoard(todo: [.init(1, "one")]).json, to: "b.json")
    let board = try files.container.open("b.json", default: CardBoard()).isolated(
      to: turns.executor)
    files.write(CardBoard(todo: [.init(1, "theirs")]).json, to: "b.json")
    let card = board.value.todo.removeFirst()
    files.write(CardBoard(todo: [.init(1, "theirs"), .init(2)]).json, to: "b.json")
    board.value.done.append(card)
    turns.run()
    try await board.save()
    #expect(board.value == CardBoard(todo: [.init(2)], done: [.init(1, "theirs")]))
    #expect(board.status == .saved)
  }

  @Test func noLostEditAWriteOverWhatWasNotShownLeavesACopy() async throws {
    let note = try isolatedNote()
    files.write("theirs\n\ntwo\n", to: "n.md")
    note.value = "mine\n\ntwo\n"
    try await note.save()
    #expect(files.paths.map(files.text) == ["theirs\n\ntwo\n", "mine\n\ntwo\n"])
    #expect(note.status == .conflicted)
  }

  @Test func typingBringsBackADeletedFileWhole() async throws {
    let note = try isolatedNote()
    files.remove("n.md")
    note.value += "three\n"
    try await note.save()
    #expect(files.paths.map(files.text) == ["one\n\ntwo\nthree\n"])
  }

  @Test func observersHearOnTheExecutorAndOfEachChangeOnce() async throws {
    let (note, heard) = (try isolatedNote(), Recorder<String>())
    let token = note.observe { heard.add("\($0.origin) \($0.status) \($0.value.count)") }
    files.write("one\n\ntwo!\n", to: "n.md")
    #expect(heard.take() == ["initial saved 9"])
    turns.run()
    note.value += "x"
    files.clock.advance(by: .seconds(1))
    turns.run()
    #expect(heard.take() == ["external saved 10", "app dirty 11"])
    files.write("ONE!\n\ntwo!\nx", to: "n.md")
    note.value += "y"
    turns.run()
    #expect(heard.take() == ["app dirty 12", "merge dirty 13"])
    files.saveFailure = .noSpace
    files.clock.advance(by: .milliseconds(200))
    turns.run()
    #expect(heard.take() == ["app saveFailed 13"])
    token.cancel()
  }

  @Test func closingEndsTheStreamAndLaterEditsSaySo() async throws {
    let note = try isolatedNote()
    let changes = note.changes
    try await note.close()
    turns.run()
    #expect(await changes.reduce(0) { count, _ in count + 1 } == 1)
    note.value += "late"
    #expect((note.value, note.error?.code) == ("one\n\ntwo\nlate", .closed))
  }

  /// A merge of lines that stops until the test lets it go on.
  private struct SlowFormat: DocumentFormat {
    let merges: Recorder<Int>
    let gate: DispatchSemaphore

    func decode(_ data: Data) throws -> String { try TextFormat().decode(data) }
    func encode(_ value: String) -> Data { Data(value.utf8) }

    func merge(base: String, mine: String, theirs: String) -> MergeResult<String> {
      merges.add(1)
      if gate.wait(timeout: .now() + 30) == .timedOut { Issue.record("A keystroke has waited") }
      gate.signal()
      return TextFormat().merge(base: base, mine: mine, theirs: theirs)
    }
  }

  @MainActor @Test(arguments: [true, false])
  func aMergeNeverBlocksAKeystroke(isDirty: Bool) async throws {
    let (sandbox, format) = (try Sandbox(), SlowFormat(merges: Recorder(), gate: .init(value: 0)))
    try sandbox.write("one\n\ntwo\n", to: "w/n.md")
    let container = try sandbox.patientContainer()
    let shared = try container.open("n.md", default: "", format: format)
    let note = shared.isolated(to: turns.executor)
    if isDirty { note.value += "a" }
    try await sandbox.run("sed -i s/one/ONE/ w/n.md")
    if !isDirty {
      await shared.barrier()
      note.value += "a"
      turns.run()
    }
    try await eventually { @Sendable in !format.merges.all.isEmpty }
    for _ in 0..<100 { note.value += "b" }
    turns.run()
    #expect(note.value.hasPrefix("one") && note.status == .dirty)
    format.gate.signal()
    try await container.close()
    #expect(sandbox.read("w/n.md") == "ONE\n\ntwo\na" + String(repeating: "b", count: 100))
    #expect(format.merges.all.count == 2)
  }

  @MainActor private final class Model {
    var heard: [String] = []
    var suffix: String = "!"
  }

  @MainActor @Test func anActorSeesWhatItHasWaitedForAndNeedsNothingSendable() async throws {
    let (sandbox, model) = (try Sandbox(), Model())
    @Document("n.md", in: try sandbox.container(), isolatedTo: .main) var text
    let token = $text.observe(on: .main, includingStatus: true) {
      MainActor.assertIsolated()
      model.heard.append("\($0.value) \($0.status)")
    }
    try sandbox.write("a", to: "w/n.md")
    await $text.barrier()
    #expect(text == "a")
    try await $text.transactOnCaller { $0 += model.suffix }
    #expect((text, sandbox.read("w/n.md")) == ("a!", "a!"))
    #expect((model.heard.first, model.heard.last) == (" missing", "a! saved"))
    token.cancel()
  }

  @Test func anActorThatKeepsItsHandleIsReleased() async throws {
    actor Keeper {
      var note: DocumentHandle<String>?
      func keep(_ shared: DocumentHandle<String>) { note = shared.isolated(to: .actor(self)) }
    }
    var keeper: Keeper? = Keeper()
    weak let released = keeper
    await keeper?.keep(try files.container.open("n.md", default: ""))
    keeper = nil
    #expect(released == nil)
  }

  @MainActor @Test func aWaitEndsWhileTheActorIsBlockedOnIt() throws {
    let note = try Sandbox().container().open("n.md", default: "").isolated(to: .main)
    let done = DispatchSemaphore(value: 0)
    Task.detached {
      await note.barrier()
      done.signal()
    }
    #expect(done.wait(timeout: .now() + 30) == .success)
  }

  @Test func aTransactionOnTheCallerRunsAgainOnANewerValue() async throws {
    let (note, other) = (try files.container.open("count", default: ""), files)
    var runs: [String] = []
    try await note.transactOnCaller { value in
      runs.append(value)
      if runs.count == 1 { other.write("7", to: "count") }
      value = "\((Int(value) ?? 0) + 1)"
    }
    #expect((runs, files.text(of: "count")) == (["", "7"], "8"))
  }

  @Test func wrappersInAHostHoldStillAndChangeTogether() throws {
    struct View: HostedView {
      @Document("n.md") var text
      @Document("n.md") var twin
      @Preference(\Settings.theme) var theme
      var body: String { "\(text.prefix(3)) \(theme)" }
    }
    let hosted = try Hosted(View(), environment: files.environment)
    let view = hosted.host.view
    files.write("new\n\ntwo\n", to: "n.md")
    files.write(#"{"theme": "dark"}"#, to: "preferences.json")
    #expect((view.text, view.theme) == ("one\n\ntwo\n", "light"))
    #expect(hosted.bodies == ["one light", "new dark"])
    view.text += "x"
    #expect(view.twin == "new\n\ntwo\nx")
  }

  @Test func aPreferenceCanAskToHoldStill() async throws {
    let store = PreferenceStore<Settings>(in: files.container)
    @Preference(\Settings.fontSize, store: store, isolatedTo: turns.executor) var size
    #expect(size == 13)
    files.write(#"{"fontSize": 20, "theme": "dark"}"#, to: "preferences.json")
    #expect(size == 13)
    turns.run()
    size += 1
    #expect((size, store[\.fontSize], store[\.theme]) == (21, 21, "dark"))
  }

  @Test(arguments: [true, false])
  func noLostEditACopyHeldAcrossAnAwaitIsMerged(isIsolated: Bool) async throws {
    let note = isIsolated ? try isolatedNote() : try files.container.open("n.md", default: "")
    let original = note.value
    files.write("one\n\ntwo\nthree\n", to: "n.md")
    turns.run()
    note.set(original.replacing("one", with: "ONE"), basedOn: original)
    #expect(note.value == "ONE\n\ntwo\nthree\n")
    note.set(original.replacing("one", with: "1"), basedOn: original)
    try await note.save()
    #expect(files.paths.map(files.text) == ["ONE\n\ntwo\nthree\n", "1\n\ntwo\nthree\n"])
  }
}
