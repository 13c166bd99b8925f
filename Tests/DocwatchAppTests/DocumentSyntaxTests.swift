import Docwatch
import Foundation
import TestSupport
import Testing

/// A document merges as its name and its container's rules say.
struct DocumentSyntaxTests {
  /// A TOML file as bytes, which borrows the built-in merge.
  private struct BorrowingFormat: DocumentFormat {
    var syntax: FileSyntax?
    var keepsUnknownContent: Bool { true }

    func decode(_ data: Data) -> Data { data }
    func encode(_ value: Data) -> Data { value }
    func withSyntax(_ syntax: FileSyntax) -> BorrowingFormat { BorrowingFormat(syntax: syntax) }

    func merge(base: Data, mine: Data, theirs: Data) -> MergeResult<Data> {
      syntax?.merge(base: base, mine: mine, theirs: theirs) ?? MergeResult(mine, hasConflict: true)
    }
  }

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// Saves mine after theirs has been written, and returns all files in the order of their text.
  private func files(
    after texts: [String], in name: String, history: HistoryPolicy = .off
  ) async throws -> [String] {
    try sandbox.write(texts[0], to: "w/\(name)")
    let container = try sandbox.patientContainer { $0.history = history }
    let document = try container.open(name, default: "")
    document.value = texts[1]
    try sandbox.write(texts[2], to: "w/\(name)")
    try await container.close()
    return sandbox.names().filter { !$0.hasPrefix(".") }.compactMap { sandbox.read("w/\($0)") }
      .sorted()
  }

  @Test func soundMergeGivesATOMLStringNoKeyTwice() async throws {
    let texts = ["a = 1\nb = 1\n", "c = 1\na = 1\nb = 1\n", "a = 1\nb = 1\nc = 2\n"]
    let found = try await files(after: texts, in: "a.toml").map {
      $0.split(separator: "\n").sorted()
    }
    #expect(Set(found) == [["a = 1", "b = 1", "c = 1"], ["a = 1", "b = 1", "c = 2"]])
  }

  @Test func aNotesFrontMatterMergesByKey() async throws {
    let texts = [("a", 1), ("a, b", 3), ("a, c", 2)].map {
      "---\ntags: [\($0)]\nupdated: 2026-01-0\($1)\n---\nText\n"
    }
    #expect(try await files(after: texts, in: "a.md") == [texts[1].replacing("b]", with: "b, c]")])
  }

  @Test(arguments: [("never", true, 2), ("newest", false, 2), ("newest", true, 1)])
  func aRuleKeepsEditsApart(rule: String, hasHistory: Bool, count: Int) async throws {
    try sandbox.write("*.txt merge=\(rule)\n", to: "w/.docwatchattributes")
    let texts = ["1\n2\n3\n", "0\n1\n2\n3\n", "1\n2\n3\n4\n"]
    let found = try await files(after: texts, in: "a.txt", history: hasHistory ? .on() : .off)
    #expect(found.count == count && Set(found).isSubset(of: texts[1...]))
    guard hasHistory else { return }
    let recorded = try await sandbox.run(
      "cd w; docwatch log --json a.txt | grep -o '\"version\":\"[^\"]*' | cut -d'\"' -f4 | xargs -n1 docwatch show a.txt --version"
    )
    #expect(texts[1...].allSatisfy(recorded.contains))
  }

  @Test func anOwnFormatCanBorrowTheMerge() async throws {
    try sandbox.write("a = [1]\n", to: "w/a.toml")
    let container = try sandbox.patientContainer()
    let document = try container.open("a.toml", default: Data(), format: BorrowingFormat())
    document.value = Data("a = [1, 2]\n".utf8)
    try sandbox.write("a = [0, 1] # why\n", to: "w/a.toml")
    try await container.close()
    #expect(sandbox.names() == ["a.toml"] && sandbox.read("w/a.toml") == "a = [0, 1, 2] # why\n")
  }
}
