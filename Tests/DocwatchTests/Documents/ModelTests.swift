import Docwatch
import Foundation
import TestSupport
import Testing

/// Documents with a validation, a mode, or keys that their type does not know.
struct ModelTests {
  private struct Span: Codable, Equatable {
    struct Backwards: Error {}

    var start: Int = 0
    var end: Int = 10

    @Sendable static func validate(_ span: Span) throws {
      if span.start > span.end { throw Backwards() }
    }
  }

  private struct Look: Preferences {
    static let format: KeyedFormat<Look> = .toml(
      CodingOptions(keys: .kebabCase) { try $0.rename("size", to: "font-size") })

    var fontSize: Int = 13
    var theme: String = "light"
  }

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  private func openSpan() throws -> DocumentHandle<Span> {
    try sandbox.write("start = 0\nend = 10\n", to: "w/s.toml")
    return try sandbox.patientContainer().open(
      "s.toml", default: Span(), format: .toml(), validate: Span.validate)
  }

  @Test(arguments: [(9, false), (5, true)])
  func aMergeThatFailsValidationIsAConflict(end: Int, conflicts: Bool) async throws {
    let span = try openSpan()
    span.value.start = 8
    try sandbox.write("start = 0\nend = \(end)\n", to: "w/s.toml")
    try await span.save()
    #expect(sandbox.read("w/s.toml") == "start = 8\nend = \(conflicts ? 10 : end)\n")
    let copies = try span.conflicts.map { try String(contentsOfFile: $0.path, encoding: .utf8) }
    #expect(copies == (conflicts ? ["start = 0\nend = 5\n"] : []))
  }

  @Test func whatFailsValidationIsNeitherSavedNorLoaded() async throws {
    let span = try openSpan()
    span.value.start = 11
    let failure = await #expect(throws: DocwatchError.self) { try await span.save() }
    #expect(failure?.cause is Span.Backwards && sandbox.read("w/s.toml") == "start = 0\nend = 10\n")
    span.value.end = 12
    try await span.save()
    try sandbox.write("start = 13\nend = 12\n", to: "w/s.toml")
    await span.barrier()
    #expect((span.value, span.status) == (Span(start: 11, end: 12), .unreadable))
  }

  @Test func aNewFileHasTheModeThatWasAskedFor() async throws {
    let container = try sandbox.container()
    @Document("token.json", in: container, mode: 0o600) var token = ["secret": ""]
    @Document("token.txt", in: container, mode: 0o640) var text = ""
    token["secret"] = "s"
    text = "plain"
    try await container.flush()
    #expect(try await sandbox.run("stat -c %a w/token.*") == "600\n640\n")
    #expect(sandbox.read("w/token.txt") == "plain")
  }

  @Test func anUnknownKeyIsWarnedOfOnceUntilItIsMended() async throws {
    let heard = Recorder<DocwatchError>()
    try sandbox.write("strat = 1\n", to: "w/s.toml")
    let span = try sandbox.container { $0.onWarning = heard.add }
      .open("s.toml", default: Span(), format: .toml(CodingOptions(unknownKeys: .warn)))
    #expect(span.warnings.map(\.description).first?.hasSuffix("Did you mean 'start'?") == true)
    try await sandbox.run("echo 'end = 3' >> w/s.toml")
    await span.barrier()
    try await eventually { heard.all == span.warnings }
    try await sandbox.run("sed -i s/strat/start/ w/s.toml")
    await span.barrier()
    #expect(span.warnings.isEmpty && heard.all.count == 1 && span.value == Span(start: 1, end: 3))
  }

  @Test func aReadOnlyHandleWarnsFromItsFirstLoad() throws {
    try sandbox.write("start = 1\nend = 2\nned = 3\n", to: "w/s.toml")
    let span = try DocumentHandle<Span>(
      file: sandbox.path("w/s.toml"), format: .toml(CodingOptions(unknownKeys: .warn)))
    #expect(span.warnings.map(\.code) == [.unknownKey])
  }

  @Test func preferencesTakeAnyKeyedFormatAndAreMigratedOnlyByASave() async throws {
    try sandbox.write("size = 20 # mine\n", to: "w/preferences.toml")
    let store = PreferenceStore<Look>(in: try sandbox.container())
    try await store.save()
    #expect(store[\.fontSize] == 20 && sandbox.read("w/preferences.toml") == "size = 20 # mine\n")
    store[\.theme] = "dark"
    try await store.save()
    #expect(sandbox.read("w/preferences.toml") == "font-size = 20 # mine\ntheme = \"dark\"\n")
    store.resetAll()
    try await store.save()
    #expect(sandbox.read("w/preferences.toml") == "")
  }

  @Test func theCommandLineFindsAnAppsConfigContainer() async throws {
    let app = try sandbox.probe()
    #expect(try await app.ask("config org.example.A") == "ok")
    try await app.finish()
    let container = "home/.config/org.example.A"
    #expect(try await sandbox.run("stat -c %a \(container)") == "700\n")
    try await sandbox.run(
      """
      docwatch --app org.example.A set first.json a 1
      mkdir -p home/.local/share/org.example.A/Documents
      docwatch --app org.example.A set preferences.json theme blue
      docwatch --app org.example.A set second.json a 1
      """)
    #expect(sandbox.names(in: container) == ["first.json", "preferences.json"])
    #expect(sandbox.read("\(container)/preferences.json") == "{\n  \"theme\": \"blue\"\n}\n")
    #expect(sandbox.names(in: "home/.local/share/org.example.A/Documents") == ["second.json"])
  }

  @Test func twoVersionsOfAnAppShareOneFile() async throws {
    let (first, second) = (try sandbox.probe(), try sandbox.probe())
    #expect(try await first.ask("board 1 add a", "board 1 add b", "board 1 save") == "saved")

    // Each has an unsaved edit of one card: the first moves it, and the second gives it what is new.
    try await first.ask("board 1 finish a")
    #expect(try await second.ask("board 2 paint a", "board 2 save") == "saved")
    #expect(try await first.ask("board 1 save") == "saved")
    #expect(try await second.ask("board 2 paint b", "board 2 save") == "saved")
    #expect(try await first.ask("board 1 add c", "board 1 save") == "saved")
    let board = try await sandbox.run("docwatch get --json w/board.toml").replacing("\"", with: "")
    #expect(
      board == """
        {owner:second,done:[{uuid:a,title:Card a,state:blocked,colour:red a}],\
        todo:[{uuid:b,title:Card b,state:blocked,colour:red b},{uuid:c,title:Card c,state:open}]}

        """)

    try await first.ask("board 1 delete b")
    try await sandbox.run("docwatch set w/board.toml 'todo[0].colour' green")
    #expect(try await first.ask("board 1 save") == "conflicted")
    #expect(try await sandbox.run("docwatch get w/board.conflict-* 'todo[0].colour'") == "green\n")
  }
}
