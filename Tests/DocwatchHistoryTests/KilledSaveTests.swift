import Docwatch
import Foundation
import TestSupport
import Testing

/// A command is killed after its exchange, when the file that it has displaced holds an edit.
struct KilledSaveTests {
  private let sandbox: Sandbox
  private let edited: String = "{\"a\": 1}\n// an edit\n"

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run(#"mkdir w/d; echo '{"a": 1}' > w/d/s.json; docwatch add w"#)
  }

  private var temporaries: [String] { sandbox.names(in: "w/d").filter { $0.hasSuffix(".tmp") } }
  private var copies: [String] { sandbox.names(in: "w/d").filter { $0.contains(".conflict-") } }

  /// The command is held at the end of its exchange, and another program writes to the old file.
  private func killASave(after wait: () async throws -> Void = {}) async throws {
    let command = try sandbox.start(
      """
      exec strace -o /dev/null -e trace=renameat2 -e inject=renameat2:delay_exit=600s \\
        docwatch -C w set d/s.json a 2
      """)
    try await eventually { sandbox.read("w/d/s.json") == "{\"a\": 2}\n" }
    try await sandbox.run("echo '// an edit' >> w/d/\(try #require(temporaries.first))")
    try await wait()
    #expect(temporaries.count == 1)
    kill(-command.id, SIGKILL)
    try await command.finish()
  }

  private func expectRecovered(as prefix: String = "s.conflict-") {
    #expect(temporaries == [] && copies.allSatisfy { $0.hasPrefix(prefix) })
    #expect(copies.map { sandbox.read("w/d/\($0)") } == [edited])
  }

  @Test(arguments: [
    ("set d/s.json a 3", 0), ("restore d/s.json --version 1", 0), ("set d/other.json a 1", 0),
    ("doctor", 1),
  ])
  func aLaterCommandRecoversTheEdit(command: String, status: Int32) async throws {
    try await killASave()
    let ending = try await sandbox.attempt("docwatch -C w \(command)")
    expectRecovered()
    let copy = try #require(copies.first)
    #expect(ending.status == status && (ending.output + ending.errors).contains(copy))
  }

  @Test(arguments: [true, false])
  func theEditOfADocumentThatIsGoneIsRecoveredToo(hasHistory: Bool) async throws {
    try await killASave()
    try await sandbox.run("rm w/d/s.json; \(hasHistory ? ":" : "docwatch remove w --purge")")
    #expect(try await sandbox.attempt("docwatch -C w doctor").status == 1)
    expectRecovered(as: hasHistory ? "s.conflict-" : "recovered.conflict-")
  }

  @Test func theNextSaveOfADocumentThatWasOpenAllAlongRecoversIt() async throws {
    let container = try sandbox.container()
    let document = try container.open("d/s.json", default: [String: Int]())
    try await killASave()
    await document.barrier()
    try await document.transact { $0["b"] = 1 }
    expectRecovered()
    #expect(document.status == .conflicted && document.value == ["a": 2, "b": 1])
    try await container.close()
  }

  @Test(arguments: [true, false])
  func theDaemonRecoversIt(wasRunning: Bool) async throws {
    var daemon = wasRunning ? try await sandbox.daemon() : nil
    // The daemon has seen the file by then, and must leave it to its owner.
    try await killASave { try await sandbox.run("echo x > w/marker; docwatch -C w status") }
    if !wasRunning { daemon = try await sandbox.daemon() }
    try await eventually { daemon?.errors.contains("was interrupted") == true }
    expectRecovered()
    #expect(try await sandbox.log().allSatisfy { !$0.path.hasSuffix(".tmp") })
  }
}
