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
    #expect(try await sandbox.attempt("docwatch -C w conflicts").output.contains(copy))
    guard command.hasSuffix("--json") else { return }
    let report = try JSONDecoder().decode(Report.self, from: Data(ending.output.utf8))
    #expect(report.save == "conflicted" && report.copies?.map(\.path) == [copy])
  }

  @Test func aRestoreBesideALoggerThatNeverPausesEndsWithACopy() async throws {
    try await sandbox.run("docwatch -C w set s.json a 2")
    let logger = try sandbox.start(
      "exec 3>> w/s.json; echo ok; n=0; until [ -e stop ]; do echo //$((++n)) >&3; sleep 0.05; done; echo $n"
    )
    _ = try await logger.nextLine()
    let ending = try await sandbox.attempt("docwatch -C w restore s.json --version 1")
    try sandbox.write("", to: "stop")
    let lines = (1...(try #require(Int(try await logger.nextLine())))).map { "//\($0)\n" }
    let copy = try #require(sandbox.names().first { $0.contains(".conflict-") })
    #expect(ending.status == 1 && ending.errors.contains(copy))
    #expect(sandbox.read("w/s.json") == "{\"a\": 1}\n")
    #expect(sandbox.read("w/\(copy)") == "{\"a\": 2}\n" + lines.joined())
  }

  @Test func withoutLeasesACommandStillWaitsForAPausedWriter() async throws {
    try await sandbox.run(
      """
      mkdir remote mount; \(Sandbox.isolated) sh -c '
        touch remote/ready; bindfs -f --no-allow-other -o attr_timeout=0,entry_timeout=0 remote mount &
        until [ -e mount/ready ]; do sleep 0.01; done
        exec 3> mount/f.json; (sleep 1; echo "{\\"b\\": 2}" >&3) & exec 3>&-
        docwatch set mount/f.json c 1; umount mount; wait'
      """)
    let file = Data(try #require(sandbox.read("remote/f.json")).utf8)
    #expect(try JSONDecoder().decode([String: Int].self, from: file) == ["b": 2, "c": 1])
  }

  @Test(arguments: ["/dev/stdout > out", "/dev/stdout | cat > out", "out > out"])
  func aMergeIntoItsOwnStandardOutputIsPrinted(output: String) async throws {
    try await sandbox.run(
      "cd w; seq 3 > base; sed s/1/one/ base > ours; sed s/3/three/ base > theirs; docwatch merge base ours theirs --output \(output)"
    )
    #expect(sandbox.read("w/out") == "one\n2\nthree\n")
    #expect(sandbox.names() == ["base", "ours", "out", "s.json", "theirs"])
  }

  @Test func aMergeWaitsForTheWriterOfAnInput() async throws {
    try await sandbox.run(
      """
      seq 5 > base; sed s/1/one/ base > ours; exec 3> theirs; seq 2 >&3
      (sleep 1; seq 3 6 >&3) & exec 3>&-; docwatch merge base ours theirs > out
      """)
    #expect(sandbox.read("out") == "one\n2\n3\n4\n5\n6\n")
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
