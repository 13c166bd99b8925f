import Docwatch
import Foundation
import Observation
import TestSupport
import Testing

struct WrapperTests {
  private let sandbox: Sandbox
  private let container: DocumentContainer

  init() throws {
    sandbox = try Sandbox()
    container = try sandbox.container()
  }

  @Test func eachTypeHasItsFormat() async throws {
    @Document("a.txt", in: container) var text
    @Document("b.json", in: container) var settings = Settings()
    @Document("deep/er/c.bin", in: container) var bytes = Data()
    @Document("d.json", in: container, format: .json()) var quoted = ""
    text += "héllo"
    settings.size = 20
    bytes.append(65)
    quoted = "x"
    #expect($text.status == .dirty)
    try await container.flush()
    #expect($text.status == .saved)
    #expect(sandbox.read("w/a.txt") == "héllo")
    #expect(sandbox.read("w/b.json") == "{\n  \"name\": \"none\",\n  \"size\": 20\n}\n")
    #expect(sandbox.read("w/deep/er/c.bin") == "A")
    #expect(sandbox.read("w/d.json") == "\"x\"\n")
  }

  @Test func handsOffAMissingFileIsTheDefault() async throws {
    @Document("a/b.json", in: container) var settings = Settings(name: "default")
    #expect(settings.name == "default")
    #expect($settings.status == .missing)
    settings = Settings(name: "default")
    try await $settings.save()
    try await container.close()
    #expect(sandbox.names() == [])
    #expect(try await sandbox.run("find home -not -type d") == "")
  }

  @Test func appendingFromManyThreadsLosesNothing() async throws {
    struct Editor: Sendable {
      @Document var text: String
      func type() { text += "x" }
    }
    let editor = Editor(text: Document("a", in: container))
    DispatchQueue.concurrentPerform(iterations: 8) { _ in for _ in 0..<2000 { editor.type() } }
    try await container.flush()
    #expect(sandbox.read("w/a")?.count == 16000)
  }

  @Test func aBurstOfSetsIsOneOrTwoWrites() async throws {
    try sandbox.write("", to: "w/a")
    let watch = try await WatchProcess(in: sandbox)
    @Document("a", in: container) var text
    for number in 0..<10_000 { text = "\(number)" }
    try await eventually { $text.status == .saved }
    #expect(sandbox.read("w/a") == "9999")
    #expect((1...2).contains(try await watch.settledEvents().count))
  }

  @Test func allWrappersOfAPathShareOneState() throws {
    @Document("a", in: container) var first
    @Document("./b/../a", in: try DocumentContainer(directory: sandbox.path("home/../w")))
    var second
    first = "shared"
    #expect(second == "shared")
    #expect($first === $second)
    $first.revert()
  }

  @Test func anExternalEditReachesEveryKindOfObserver() async throws {
    let document = try container.open("a", default: "default")
    let fired = Recorder<String>()
    withObservationTracking {
      _ = document.value
    } onChange: {
      fired.add(document.value)
    }
    var observations = Observations { document.value }.makeAsyncIterator()
    var stream = document.changes.makeAsyncIterator()
    let (changes, token) = document.record()
    #expect(await observations.next() == "default")
    #expect(await stream.next()?.origin == .initial)

    try await sandbox.run("echo new > w/a")
    await document.barrier()
    #expect(fired.all == ["new\n"])
    #expect(await observations.next() == "new\n")
    #expect(await stream.next()?.value == "new\n")
    #expect(
      changes.take().map { "\($0.origin) \($0.status) \($0.value)" } == ["external saved new\n"])

    token.cancel()
    try await sandbox.run("echo newer > w/a")
    try await container.close()
    #expect(changes.all.isEmpty)
    #expect(await stream.next()?.value == "newer\n")
    #expect(await stream.next() == nil)
  }

  @Test func quietOurOwnSaveIsNotRepublished() async throws {
    let document = try container.open("a", default: "")
    let (changes, token) = document.record()
    document.value = "mine"
    let fired = Recorder<String>()
    withObservationTracking {
      _ = document.value
    } onChange: {
      fired.add("value")
    }
    withObservationTracking {
      _ = document.status
    } onChange: {
      fired.add("status")
    }
    try await eventually { document.status == .saved }
    await document.barrier()
    #expect(changes.all.map(\.origin) == [.app])
    #expect(fired.all == ["status"])
    token.cancel()
  }

  @Test func aSlowReaderGetsTheNewestAndLearnsOfExternalEdits() async throws {
    let document = try container.open("a", default: "")
    var stream = document.changes.makeAsyncIterator()
    _ = await stream.next()
    try sandbox.write("theirs", to: "w/a")
    await document.barrier()
    for _ in 0..<1000 { document.value += "x" }
    let change = await stream.next()
    #expect(change?.value.count == 1006)
    #expect(change?.origin == .merge)
    try await container.close()
  }

  @Test func observersAndEditsMayUseTheDocument() async throws {
    let document = try container.open("a", default: "a")
    let token = document.observe { if $0.value == "aa" { document.value += "b" } }
    document.update { $0 += document.value }
    #expect(document.value == "aab")
    #expect(throws: CancellationError.self) {
      try document.update { value in
        value = "half"
        throw CancellationError()
      }
    }
    #expect(document.value == "aab")
    token.cancel()
    try await container.close()
  }

  @Test func anEditFromInsideAnotherIsKeptToo() async throws {
    let document = try container.open("a", default: "")
    document.update { text in
      document.value += "inner\n"
      text += "outer\n"
    }
    #expect(document.value == "outer\ninner\n")
    try await container.close()
  }

  @Test func closingOneContainerLeavesAnothersHandleWorking() async throws {
    let document = try sandbox.container().open("a", default: "")
    #expect(try container.open("a", default: "") === document)
    try await container.close()
    try await document.transact { $0 = "still open" }
    #expect(sandbox.read("w/a") == "still open")
  }

  @Test func quietOpeningLeavesNoNoticeBehind() async throws {
    try sandbox.write("text", to: "w/a")
    let document = try container.open("a", default: "")
    withObservationTracking {
      _ = document.value
    } onChange: {
      Issue.record("Nothing has changed.")
    }
    await document.barrier()
  }

  @Test func revertDropsTheUnsavedEdit() async throws {
    try sandbox.write("saved", to: "w/a")
    let document = try container.open("a", default: "")
    document.value = "draft"
    document.revert()
    #expect((document.value, document.status) == ("saved", .saved))
    try await container.close()
    #expect(sandbox.read("w/a") == "saved")
  }

  @Test func valuesThatOnlyLookEqualAreSaved() async throws {
    struct Item: Codable, Equatable {
      var id: Int
      var title: String
      static func == (left: Item, right: Item) -> Bool { left.id == right.id }
    }
    let text = try container.open("a", default: "\u{E9}")
    let item = try container.open("b", default: Item(id: 1, title: "old"))
    text.value = "e\u{301}"
    item.value.title = "new"
    try await container.flush()
    #expect(sandbox.read("w/a")?.utf8.count == 3)
    #expect(sandbox.read("w/b")?.contains("new") == true)
  }

  @Test func assigningTheValueThatItHasEncodesNothing() throws {
    struct Counted: Codable, Equatable {
      static let encodings: Recorder<Int> = Recorder()
      var items: [Int]

      func encode(to encoder: any Encoder) throws {
        Self.encodings.add(items.count)
        try items.encode(to: encoder)
      }
    }
    let document = try container.open("a", default: Counted(items: [1, 2]))
    _ = Counted.encodings.take()
    let value = document.value
    document.value = value
    #expect((Counted.encodings.all, document.status) == ([], .missing))
  }

  @Test func threadsThatFirstUseAWrapperAtOnceGetOneHandle() {
    // Each open of a bad path gives a handle of its own.
    let wrappers = (0..<200).map { _ in Document("/absolute", in: container) }
    let handles = Recorder<ObjectIdentifier>()
    DispatchQueue.concurrentPerform(iterations: 4) { _ in
      for wrapper in wrappers { handles.add(ObjectIdentifier(wrapper.projectedValue)) }
    }
    #expect(Set(handles.all).count == wrappers.count)
  }

  @Test func documentsThatShareAFolderEachFollowItsReplacement() async throws {
    try await sandbox.run(
      "mkdir -p w/x/y new/y; echo old | tee w/x/y/a w/x/y/b; echo new > new/y/b")
    let leaving = try sandbox.container()
    let documents = try [leaving.open("x/y/a", default: ""), container.open("x/y/b", default: "")]
    try await leaving.close()
    try await sandbox.run("mv w/x old; mv new w/x")
    try await eventually { documents.map(\.value) == ["old\n", "new\n"] }
    try await container.close()
    try await eventually { try await sandbox.watchCount(on: "w/x") == 0 }
  }

  @Test func aDeletedFileShowsTheDefaultOrTheLastValueAndAnEditWins() async throws {
    try await sandbox.run("cd w; echo 1 | tee a b c")
    let container = try sandbox.patientContainer()
    let documents = try [
      container.open("a", default: "default"),
      container.open("b", default: "default", whenMissing: .keepLastValue),
      container.open("c", default: "default"),
    ]
    documents[2].value += "2\n"
    try await sandbox.run("rm w/*")
    await container.barrier()
    try await container.flush()
    #expect(documents.map(\.value) == ["default", "1\n", "1\n2\n"])
    #expect(documents.map(\.status) == [.missing, .missing, .saved])
    #expect(sandbox.names() == ["c"])
  }

  @Test func aReleasedDocumentIsSavedAndThenLetGo() async throws {
    weak var handle: AnyObject?
    do {
      let document = try sandbox.container().open("a", default: "")
      document.value = "kept"
      handle = document
    }
    #expect(handle == nil)
    try await eventually { sandbox.read("w/a") == "kept" }
    try await eventually { try await sandbox.watchCount(on: "w") == 0 }
    #expect(try container.open("a", default: Data()).value == Data("kept".utf8))
  }

  @Test func openingWatchesOnlyWhatTheDocumentNeeds() async throws {
    try await sandbox.run("mkdir w/other")
    let document = try container.open("a", default: "")
    #expect(try await [sandbox.watchCount(on: "w"), sandbox.watchCount(on: "w/other")] == [1, 0])
    #expect(document.status == .missing)
  }
}
