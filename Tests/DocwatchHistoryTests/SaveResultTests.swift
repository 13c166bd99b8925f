import Docwatch
import Foundation
import TestSupport
import Testing

/// What the commands say of their saves, and what they leave behind.
struct SaveResultTests {
  private struct Report: Decodable {
    struct Copy: Decodable {
      let path: String
    }

    let save: String
    let copies: [Copy]?
  }

  private let sandbox: Sandbox

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run(#"echo '{"a": 1}' > w/s.json; docwatch add w"#)
  }

  @Test func aSaveSaysWhetherItWrote() async throws {
    let reports: [Report] = try await sandbox.lines(
      """
      cd w; docwatch set s.json a 1 --json; docwatch set s.json a 2 --json
      docwatch restore s.json --version 1 --json; docwatch restore s.json --version 1 --json
      """)
    #expect(reports.map(\.save) == ["unchanged", "written", "written", "unchanged"])
  }

  @Test(arguments: ["set s.json a 3", "restore s.json --version 1 --json"])
  func aCopyMadeBesideAWriterIsNamed(command: String) async throws {
    try await sandbox.run("docwatch -C w set s.json a 2")
    let writer = try sandbox.start(
      #"exec 3>> w/s.json; while read -r text; do echo "$text" >&3; echo ok; done"#)
    try await writer.ask("// early")
    let ending = try await sandbox.attempt("docwatch -C w \(command)")
    try await writer.ask("// late")

    let copy = try #require(sandbox.names().first { $0.contains(".conflict-") })
    #expect(ending.status == 1 && ending.errors.contains(copy))
    #expect(sandbox.read("w/\(copy)") == "{\"a\": 2}\n// early\n// late\n")
    guard command.hasSuffix("--json") else { return }
    let report = try JSONDecoder().decode(Report.self, from: Data(ending.output.utf8))
    #expect(report.save == "conflicted" && report.copies?.map(\.path) == [copy])
  }

  @Test func theOutputOfAMergeIsASafeSave() async throws {
    let merge = "docwatch merge base ours theirs --output ours"
    try await sandbox.run(
      #"seq 3 > base; sed s/1/one/ base > ours; sed s/3/three/ base > theirs; ln ours other; chmod 444 ours"#
    )
    let refused = try await sandbox.attempt(merge)
    #expect(refused.status == 2 && refused.errors.contains("read-only"))
    #expect(sandbox.read("ours") == "one\n2\n3\n")
    try await sandbox.run("chmod 644 ours; \(merge); test ours -ef other")
    #expect(sandbox.read("other") == "one\n2\nthree\n")
  }

  @Test func anInputThatChangesBeforeTheOutputIsSavedIsMergedAsItIsThen() async throws {
    try await sandbox.run("seq 5 > base; sed s/1/one/ base > ours; mkfifo theirs")
    let merge = try sandbox.start("exec docwatch merge base ours theirs --output ours")
    try await sandbox.run("{ sed -i s/3/three/ ours; sed s/5/five/ base; } > theirs")
    #expect(try await merge.finish().status == 0)
    #expect(sandbox.read("ours") == "one\n2\nthree\n4\nfive\n")
  }

  @Test(arguments: [
    "-C w set a/b/c.json 'x[5]' 1", "--app A set a/c.json 'x[5]' 1",
    "-C w set a/b/\(String(repeating: "n", count: 300))/c.json x 1",
    "merge w/s.json w/s.json w/s.json --output w/a/c.json",
  ])
  func aSaveThatFailsLeavesNoFolder(command: String) async throws {
    #expect(try await sandbox.attempt("docwatch \(command)").status == 2)
    #expect(sandbox.names() == ["s.json"] && sandbox.names(in: "home/.local") == ["state"])
  }

  @Test func aTransactionThatFailsLeavesNoFolder() async throws {
    let document = try sandbox.container().open("a/b/f", default: "")
    await #expect(throws: TestFailure.self) {
      try await document.transact { _ in throw TestFailure("no") }
    }
    #expect(sandbox.names() == ["s.json"])
  }

  @Test(arguments: [
    #"get s.json $'a\e[2J\n.b'"#, #"set s.json $'a\e[2J\n.b' 1"#, #"set $'a\e[2J/x' k 1"#,
  ])
  func aKeyWithAnEscapeCodeIsEscaped(command: String) async throws {
    try sandbox.write(#"{"a\u001b[2J\n": 1}"#, to: "w/s.json")
    try sandbox.write("", to: "w/a\u{1B}[2J")
    let ending = try await sandbox.attempt("docwatch -C w \(command)")
    #expect(ending.status != 0 && ending.errors.contains(#"a\u{1b}"#))
    #expect(ending.errors.utf8.filter { $0 < 32 } == [10])
  }

  @Test func aKeyWithAnEscapeCodeIsEscapedInADocumentsErrorAndInStatus() async throws {
    try sandbox.write(#"{"a\u001b[2J": "text"}"#, to: "w/s.json")
    let container = try sandbox.container()
    let document = try container.open("s.json", default: [String: Int]())
    for text in [
      try #require(document.error).description, try await sandbox.run("docwatch -C w status"),
    ] {
      #expect(text.contains(#"a\u{1b}[2J"#) && !text.utf8.contains(0x1B))
    }
    try await container.close()
  }
}
