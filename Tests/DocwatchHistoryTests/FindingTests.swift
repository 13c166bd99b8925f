import Docwatch
import DocwatchStorage
import DocwatchWorkspace
import Foundation
import TestSupport
import Testing

/// `grep`, `blame`, `log -p` and a folder's `diff`.
struct FindingTests {
  private struct Match: Decodable, Equatable {
    let path: String
    let version: String
    let line: Int
    let text: String
    let deleted: Bool
  }

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  private func grep(_ arguments: String) async throws -> [String] {
    try await sandbox.lines("docwatch -C w grep --json \(arguments) || [ $? = 1 ]", as: Match.self)
      .map { "\($0.path)@\($0.version):\($0.line):\($0.text)" + ($0.deleted ? " gone" : "") }
  }

  @Test func grepGivesEachLineOnceThroughRenamesAndDeletions() async throws {
    _ = try await sandbox.register(#"printf 'x stays\nx goes\n' > a"#)
    try await sandbox.inFolder(
      """
      sed -i 1itop a; sync; mkdir d; mv a d/b; sync; sed -i /goes/d d/b; docwatch checkpoint c
      echo x file > d-gone; sync; rm d-gone
      """)
    let (stays, goes, file) = ("d/b@5:2:x stays", "d/b@3:3:x goes gone", "d-gone@6:1:x file gone")
    #expect(try await grep("^x") == [file, stays, goes])
    #expect(try await grep("--deleted ^x") == [file, goes])
    #expect(try await grep("^x d") == [stays, goes])
    #expect(try await grep("-iF 'X ' a") == [stays, goes])
    #expect(try await grep("^x --since c") == [file, stays])
    #expect(try await sandbox.inFolder("docwatch show d/b --version 3 | sed -n 3p") == "x goes\n")
    #expect(try await sandbox.attemptInFolder("docwatch grep nothing").status == 1)
  }

  @Test func grepReadsFilesAsPeopleSaveThem() async throws {
    _ = try await sandbox.register(
      #"""
      printf 'ÄRGER Σ\r\n' > crlf; printf '\xef\xbb\xbfärger σ' > mark; printf 'ärger ς\n' | iconv -t UTF-16 > wide
      printf 'ärger σ\0\n' > binary; printf 'caf\xe9 a.c(\n' > latin; echo abc > plain
      """#)
    #expect(
      try await grep("-i '^ärger σ$'") == [
        "crlf@2:1:ÄRGER Σ", "mark@4:1:ärger σ", "wide@6:1:ärger ς",
      ])
    #expect(try await grep("-F 'a.c('") == ["latin@3:1:caf\u{FFFD} a.c("])
    let broken = try await sandbox.attemptInFolder("docwatch grep 'a.c('")
    #expect(broken.status == 2 && broken.errors.contains("missing closing parenthesis"))
  }

  /// Against a plain search of every version, and of the lines that each brought.
  @Test func grepAndBlameAgreeWithALookAtEveryVersion() throws {
    var random = SeededRandom()
    let store = try sandbox.store()
    let workspace = Workspace(store.record.root, store: store, files: DiskStore(), app: "test")
    var (lines, born, versions): ([String], [String: Int], [[String]]) = ([], [:], [])
    for step in 0..<rounds(300) {
      // A line that moves or is doubled has no one author, so these are all different.
      if lines.count > 3, random.below(2) == 0 { lines.remove(at: random.below(lines.count)) }
      lines.insert("line \(step)", at: random.below(lines.count + 1))
      born["line \(step)"] = step + 1
      versions.append(lines)
      try store.see(lines.map { $0 + "\n" }.joined(), ago: Double(100_000 - step), origin: .app)
    }
    let (log, file) = (try store.log(), store.record.root.appending("f"))
    var found: [FoundLine] = []
    try workspace.search(in: file, for: { _, _ in true }, report: { found += $0 })
    #expect(found.count == born.count && found.contains { $0.went != nil })
    for line in found {
      let text = String(decoding: line.text, as: UTF8.self)
      let last = try #require(versions.lastIndex { $0.contains(text) })
      #expect(line.version == last + 1 && versions[last][line.line - 1] == text)
      #expect(
        line.came == log[born[text, default: 0] - 1].timestamp
          && line.went == log.dropFirst(last + 1).first?.timestamp)
    }
    #expect(try workspace.blame(file, at: nil).map(\.version.number) == lines.map { born[$0] })
  }

  @Test func blameGoesThroughARenameAndARestore() async throws {
    _ = try await sandbox.register("seq 3 > a")
    let blamed = try await sandbox.inFolder(
      """
      docwatch run -- sed -i s/2/two/ a; mv a b; sync; rm b; docwatch restore b > /dev/null; echo 4 >> b
      docwatch blame b --json | jq -r '"\\(.line) \\(.text) \\(.version) \\(.app)"'
      """)
    #expect(blamed == "1 1 1 null\n2 two 2 sed\n3 3 1 null\n4 4 7 null\n")
  }

  @Test(arguments: ["patch -sp1", "git apply"])
  func aFoldersDiffIsOnePatch(apply: String) async throws {
    _ = try await sandbox.register(
      "mkdir d; seq 9 > edit; seq 10 19 > 'old name'; seq 20 29 > d/gone; seq 30 39 > a; seq 40 49 > b; echo x > tool; echo y > same; : > e"
    )
    let stat = try await sandbox.inFolder(
      """
      cp -a . ../then; docwatch checkpoint c; sed -i s/5/five/ edit; mv 'old name' 'new name'; echo 20 >> 'new name'; rm d/gone e
      mv same moved; sync; mv b c; sync; mv a b; chmod +x tool; echo new > d/new; docwatch checkpoint end; cp -a . ../end; echo later > edit
      docwatch diff . --at c --until end > ../patch || [ $? = 1 ]
      docwatch diff --at c --until end --stat || [ $? = 1 ]
      cd ../then; \(apply) < ../patch; diff -r . ../end; [ -x tool ]
      """)
    #expect(
      stat.contains(/renamed +\+1 +-0  old name -> new name\n/)
        && stat.hasSuffix("9 files changed, 3 lines added, 11 removed\n"))
    #expect(try await sandbox.inFolder("docwatch diff d --at end") == "")
  }

  @Test func theLogShowsEachVersionsDiff() async throws {
    _ = try await sandbox.register("echo one > f")
    let log = try await sandbox.inFolder(
      "echo two > f; sync; rm f; docwatch log -p | grep -E '^([0-9]|[-+][a-z])' | cut -c1-4")
    #expect(log == "3  2\n-two\n2  2\n-one\n+two\n1  2\n+one\n")
  }

  @Test func onlyLongOutputOnATerminalIsPaged() async throws {
    _ = try await sandbox.register("seq 100 > long; seq 3 > short")
    func shown(_ command: String, pager: String = "sed s/^/paged/") async throws -> (
      paged: Int, all: Int
    ) {
      let lines = try await sandbox.inFolder(
        "PAGER='\(pager)' script -qec 'stty rows 24; docwatch \(command)' /dev/null"
      ).split(separator: "\r\n")
      return (lines.count { $0.hasPrefix("paged") }, lines.count)
    }
    #expect(try await shown("blame long") == (100, 100))
    #expect(try await shown("blame short") == (0, 3))
    #expect(try await shown("blame long --no-pager") == (0, 100))
    #expect(try await shown("blame long", pager: "no-such-pager") == (0, 100))
    #expect(try await shown("blame long | cat") == (0, 100))
  }
}
