import Docwatch
import Foundation
import TestSupport
import Testing

struct BadInputTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test(arguments: [
    ("/etc/hostname", DocwatchError.Code.invalidPath, "relative"),
    ("../x", .invalidPath, "leads out"),
    ("a/../../x", .invalidPath, "leads out"), (".", .invalidPath, "no file"),
    ("folder", .wrongKind, "is a folder"), ("fifo", .wrongKind, "is a FIFO"),
    ("device", .wrongKind, "is a device"), ("loop", .invalidPath, "symbolic links"),
    ("big", .tooLarge, "67108864 bytes"), ("taken", .typeMismatch, "already open as Data"),
    (String(repeating: "x", count: 256), .invalidPath, "a name 255"),
  ])
  func aBadPathIsAClearError(path: String, code: DocwatchError.Code, cause: String) async throws {
    try await sandbox.run(
      "cd w; mkdir folder; mkfifo fifo; ln -s /dev/zero device; ln -s loop loop; truncate -s 100G big"
    )
    let container = try sandbox.container()
    let taken = try container.open("taken", default: Data())
    let before = sandbox.names()
    let error = try #require(throws: DocwatchError.self) { try container.open(path, default: "") }
    #expect(error.code == code)
    #expect(error.description.contains(path) && error.description.contains(cause))

    @Document(path, in: container) var text = "default"
    #expect((text, $text.status, $text.error) == ("default", .unreadable, error))
    text = "edit"
    await #expect(throws: error) { try await $text.save() }
    #expect(text == "edit")
    #expect(sandbox.names() == before)
    $text.revert()
    withExtendedLifetime(taken) {}
  }

  @Test func aContainersFolderMustExist() throws {
    let error = #expect(throws: DocwatchError.self) {
      try DocumentContainer(directory: sandbox.path("nowhere"))
    }
    #expect(
      error?.description
        == "Cannot open the container \(sandbox.path("nowhere")): no such file or directory.")
  }

  @Test func anUnreadableFileIsAnErrorUntilItIsReadable() async throws {
    try await sandbox.run("echo secret > w/f; chmod 0 w/f")
    let probe = try sandbox.probe(Sandbox.unprivileged)
    #expect(
      try await probe.ask("error") == "Cannot read \(sandbox.path("w/f")): permission denied.")
    #expect(try await probe.ask("sh chmod 600 w/f", "barrier", "value") == "secret\n")
  }

  @Test func handsOffAFileThatDoesNotDecodeIsNeverOverwritten() async throws {
    try sandbox.write(#"{"name": "good", "size": 1}"#, to: "w/a.json")
    let document = try sandbox.container().open("a.json", default: Settings())
    let (changes, token) = document.record()
    let broken = "{\"name\": \"theirs\",\n \"size\": oops}"
    try sandbox.write(broken, to: "w/a.json")
    await document.barrier()
    #expect(changes.take().map(\.status) == [.unreadable])
    #expect(document.value.name == "good")
    #expect(document.error?.description.contains("line 2, column 10") == true)

    document.value.size = 2
    await #expect(throws: DocwatchError.self) { try await document.save() }
    #expect(sandbox.read("w/a.json") == broken)

    try sandbox.write(#"{"name": "theirs", "size": 1} // mended"#, to: "w/a.json")
    try await eventually { document.status == .saved }
    #expect(sandbox.read("w/a.json") == #"{"name": "theirs", "size": 2} // mended"#)
    token.cancel()
  }

  @Test func aValueThatCannotBeWrittenStaysDirtyUntilItIsMended() async throws {
    let document = try sandbox.container { $0.sizeLimit = 100 }.open("a.json", default: [0.0])
    for (value, code) in [
      ([Double.nan], DocwatchError.Code.unencodable), (.init(repeating: 1, count: 99), .tooLarge),
    ] {
      document.value = value
      try await eventually { document.error?.code == code }
      #expect((document.status, sandbox.names()) == (.saveFailed, []))
    }
    document.value = [1]
    try await eventually { document.status == .saved }
  }

  @Test func anEditAfterClosingIsVisiblyUnsaved() async throws {
    let container = try sandbox.container()
    let document = try container.open("a", default: "")
    try await container.close()
    document.value = "late"
    #expect((document.status, document.error?.code) == (.saveFailed, .closed))
    await #expect(throws: DocwatchError.self) { try await document.save() }
    await #expect(throws: DocwatchError.self) { try await document.transact { $0 = "later" } }
    #expect(throws: DocwatchError.self) { try container.open("b", default: "") }
  }
}
