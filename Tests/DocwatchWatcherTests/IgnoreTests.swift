import Docwatch
import Foundation
import TestSupport
import Testing

struct IgnoreTests {
  private static let pieces: [String] = [
    "a", "b", "ab", "a", "b", "*", "*", "**", "?", "/", "/", "/", "[ab]", "[!a]", "[a-c]", "[]a]",
    "[",
    "[[:alpha:]]", ".c", "\\*", "\\ ", " ", "#", "\\#", "!", "\\", "é", "/**/", "**/",
  ]
  private static let names: [String] = [
    "a", "b", "ab", "a.c", "*", "a b", "a ", "#", "!", "é", "]",
  ]

  @Test func theMatcherAgreesWithGit() async throws {
    var random = SeededRandom()
    let sandbox = try Sandbox()
    var files: [String] = []
    for folder in ["", "b/", "b/b/", "ab/", "ab/b/", "ab/b/ab/", "é/"] {
      try FileManager.default.createDirectory(
        atPath: sandbox.path("w/" + folder), withIntermediateDirectories: true)
      files += Self.names.map { folder + $0 }
    }
    files.removeAll { (try? FileStatus(of: BytePath(sandbox.path("w/" + $0)))) != nil }
    for file in files { try sandbox.write("", to: "w/" + file) }
    try sandbox.write(files.map { "./\($0)\0" }.joined(), to: "list")
    try await sandbox.run("git init -q --separate-git-dir git w; rm w/.git")

    let tally = Tally(expecting: ["none ignored", "some ignored", "negation", "CRLF"])
    for _ in 0..<rounds(150) {
      let lines = (0...random.below(3)).map { _ in
        random.pick(["", "", "", "!"])
          + (0...random.below(4)).map { _ in random.pick(Self.pieces) }.joined()
      }
      // git reads `a**/b` as `a` followed by `**/b`, against its own manual.
      if lines.contains(where: { $0.contains(/[^\/*]\*\*+\\?(\/|\s*$)/) }) { continue }
      let text = lines.joined(separator: random.pick(["\n", "\r\n"]))
      try sandbox.write(text, to: "git/info/exclude")
      let answer = try await sandbox.run(
        "cd w; git --git-dir ../git --work-tree . check-ignore -z --stdin < ../list || [ $? = 1 ]")
      let ignored = answer.split(separator: "\0").map { String($0.dropFirst(2)) }
      let watcher = try DirectoryWatcher(
        directory: sandbox.path("w"), ignoring: IgnoreRules(patterns: [text], usesDefaults: false),
        options: WatchOptions(backend: .polling))
      let difference = Set(files).subtracting(ignored).symmetricDifference(
        watcher.files().map(\.path))
      try #require(difference.sorted() == [], "\(lines)")
      tally.count(ignored.isEmpty ? "none ignored" : "some ignored")
      tally.count("negation", if: !ignored.isEmpty && lines.contains { $0.hasPrefix("!") })
      tally.count("CRLF", if: text.contains("\r\n"))
    }
    try tally.requireEveryKind()
  }

  @Test func aDocumentOpenedByNameIsNeverIgnored() async throws {
    let scene = try await Scene(.library, setUp: "echo '*' > w/.docwatchignore", path: "f~")
    #expect(try await scene.after("echo x > w/f~") == ([], ["x\n"]))
  }
}
