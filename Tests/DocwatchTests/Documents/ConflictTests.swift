import Docwatch
import Foundation
import TestSupport
import Testing

struct ConflictTests {
  private let sandbox: Sandbox
  private let theirs: String = "theirs\n2\n3 theirs\n"

  init() throws {
    sandbox = try Sandbox()
  }

  /// Both sides change line 1; the app also changes line 2, and the other program line 3.
  private func clash(
    _ policy: ConflictPolicy<String> = .keepBoth, name: String = "n.md",
    in location: ContainerOptions.ConflictLocation = .besideDocument
  ) async throws -> DocumentHandle<String> {
    try sandbox.write("1\n2\n3\n", to: "w/\(name)")
    let container = try sandbox.patientContainer { $0.conflictLocation = location }
    let document = try container.open(name, default: "", onConflict: policy)
    document.value = "mine\n2 mine\n3\n"
    try sandbox.write(theirs, to: "w/\(name)")
    try await document.save()
    #expect(sandbox.read("w/\(name)") == document.value)
    return document
  }

  @Test func noLostEditBothSidesMergeInTheFilesOwnForm() async throws {
    try sandbox.write("\u{FEFF}one\r\ntwo\r\n", to: "w/n.md")
    let document = try sandbox.patientContainer().open("n.md", default: "")
    let (changes, token) = document.record()
    document.value += "three\n"
    try await sandbox.run("sed -i s/two/2/ w/n.md")
    await document.barrier()
    #expect(changes.all.map(\.origin) == [.app, .merge])
    #expect((document.value, document.status) == ("one\n2\nthree\n", .dirty))
    try await document.save()
    #expect(sandbox.read("w/n.md") == "\u{FEFF}one\r\n2\r\nthree\r\n")
    token.cancel()
  }

  @Test func lineEndsThatTheAppWroteAreNoConflict() async throws {
    let document = try sandbox.patientContainer().open("n.md", default: "")
    try await document.transact { $0 = "a\r\nb\r\n" }
    document.value = "b\r\n"
    try await sandbox.run("printf 'c\\r\\n' >> w/n.md")
    try await document.save()
    #expect((sandbox.read("w/n.md"), document.status) == ("b\r\nc\r\n", .saved))
  }

  @Test func noLostEditAnOverlapKeepsTheOtherVersionWhole() async throws {
    let document = try await clash()
    #expect((document.value, document.status) == ("mine\n2 mine\n3 theirs\n", .conflicted))
    let copy = try #require(sandbox.names().first)
    #expect(copy.contains(/^n\.conflict-\d{8}-\d{6}\.md$/))
    #expect(document.conflicts.map(\.path) == [sandbox.path("w/\(copy)")])
    #expect(sandbox.read("w/\(copy)") == theirs)

    let relaunched = try sandbox.probe()
    #expect(try await relaunched.ask("open n.md", "status") == "conflicted")
    try await sandbox.run("rm w/\(copy)")
    await document.barrier()
    #expect(document.status == .saved)
    #expect(try await relaunched.ask("barrier", "status") == "saved")
  }

  @Test(arguments: [ConflictCopy.Side.mine, .theirs])
  func resolving(side: ConflictCopy.Side) async throws {
    let document = try await clash()
    let conflict = try #require(document.conflicts.first)
    #expect(try await document.value(of: conflict) == theirs)
    try await document.resolve(conflict, keeping: side)
    #expect(sandbox.read("w/n.md") == (side == .mine ? "mine\n2 mine\n3 theirs\n" : theirs))
    #expect((document.status, sandbox.names()) == (.saved, ["n.md"]))
  }

  @Test(arguments: [
    (ConflictPolicy<String>.preferMine, "mine\n2 mine\n3 theirs\n"),
    (.preferDisk, "theirs\n2 mine\n3 theirs\n"),
    (.custom { $0.base + $0.theirs }, "1\n2\n3\ntheirs\n2\n3 theirs\n"),
  ])
  func otherPoliciesLeaveNoCopy(policy: ConflictPolicy<String>, expected: String) async throws {
    let document = try await clash(policy)
    #expect((document.value, document.status, sandbox.names()) == (expected, .saved, ["n.md"]))
  }

  @Test func copiesCanGoToTheStateFolder() async throws {
    let document = try await clash(in: .stateFolder)
    let copy = try #require(document.conflicts.first).path
    #expect(copy.hasPrefix(sandbox.path("home/.local/state/docwatch/conflicts/")))
    #expect(sandbox.names() == ["n.md"])
    #expect(try await sandbox.run("cat \(copy); rm \(copy)") == theirs)
    await document.barrier()
    #expect(document.status == .saved)
  }

  @Test func theLongestNameSavesAndHasCopies() async throws {
    let name = String(repeating: "é", count: 126) + ".md"
    let document = try await clash(name: name)
    #expect(document.conflicts.map { $0.path.hasSuffix(".md") } == [true])
    #expect(try await sandbox.probe().ask("open \(name)", "status") == "conflicted")
  }

  @Test func bytesAlwaysConflictAndEachVersionIsKept() async throws {
    let document = try sandbox.patientContainer().open("a.bin", default: Data())
    document.value = Data("mine".utf8)
    for version in ["first", "second"] {
      try sandbox.write(version, to: "w/a.bin")
      await document.barrier()
    }
    try await document.save()
    #expect(
      sandbox.names().compactMap { sandbox.read("w/\($0)") }.sorted() == [
        "first", "mine", "second",
      ])
  }
}
