import Docwatch
import TestSupport
import Testing

struct ReadOnlyTests {
  private struct TooSmall: Error {}
  private static let spoilers: [String] = [
    "rm w/c", ": > w/c", "echo { > w/c", #"echo '{"name": "", "size": 0}' > w/c"#,
  ]
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
    try sandbox.write(#"{"name": "good", "size": 1}"#, to: "w/c")
  }

  private func open() throws -> DocumentHandle<Settings> {
    try DocumentHandle(file: sandbox.path("w/c")) { if $0.size < 1 { throw TooSmall() } }
  }

  @Test(arguments: spoilers)
  func aBadFirstLoadThrows(script: String) async throws {
    try await sandbox.run(script)
    #expect(#expect(throws: DocwatchError.self) { try open() }?.path == sandbox.path("w/c"))
  }

  @Test(arguments: spoilers)
  func theLastGoodValueStays(script: String) async throws {
    let config = try open()
    let (changes, token) = config.record()
    try await sandbox.run(script)
    await config.barrier()
    try sandbox.write(#"{"name": "better", "size": 1}"#, to: "w/c")
    await config.barrier()
    #expect(changes.all.map(\.value.name) == ["good", "better"])
    #expect(changes.all.map(\.status) == [.unreadable, .saved])
    #expect((changes.all.first?.error?.cause is TooSmall) == script.contains("size"))
    token.cancel()
  }

  @Test func itIsNeverWritten() async throws {
    let config = try open()
    config.value.name = "changed"
    await config.barrier()
    #expect((config.value.name, config.error?.code) == ("good", .readOnly))
    let errors = [
      await #expect(throws: DocwatchError.self) { try await config.transact { $0.size = 2 } },
      await #expect(throws: DocwatchError.self) { try await config.save() },
      await #expect(throws: DocwatchError.self) { try await config.save(as: sandbox.path("w/d")) },
      #expect(throws: DocwatchError.self) { try UndoStack(config).undo() },
    ]
    #expect(errors.allSatisfy { $0 == config.error })
    #expect(sandbox.read("w/c") == #"{"name": "good", "size": 1}"# && sandbox.names() == ["c"])
  }

  @Test func eachWayToWriteGetsTheSameErrorUntilItIsReverted() async throws {
    let config = try open()
    let writes: [(DocumentHandle<Settings>) -> Void] = [
      { $0.update { $0.size = 2 } }, { $0.size.wrappedValue = 2 },
      { $0.set(Settings(name: "new", size: 2), basedOn: Settings(name: "old", size: 3)) },
      { $0.isolated(to: .main).value.size = 2 },
    ]
    for write in writes {
      write(config)
      #expect((config.value.size, config.error?.code, config.status) == (1, .readOnly, .saveFailed))
      config.revert()
      try await config.save()
      #expect(config.status == .saved)
    }
  }

  @Test func aStringIsReadAsText() throws {
    #expect(try DocumentHandle<String>(file: sandbox.path("w/c")).value == sandbox.read("w/c"))
  }
}
