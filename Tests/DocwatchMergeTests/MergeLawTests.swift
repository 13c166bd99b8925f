import DocwatchMerge
import Foundation
import TestSupport
import Testing

private struct RandomLineEditor {
  enum Kind: CaseIterable {
    case removal, newWord, newLine, replacement
  }

  let tally: Tally<Kind> = Tally()

  /// Edits each of the `allowed` lines with some chance. New lines and words are all different.
  func edit(
    _ lines: [String], tag: String, allowed: (Int) -> Bool, random: inout SeededRandom
  ) -> [[String]] {
    lines.enumerated().map { index, line in
      guard allowed(index), random.below(2) == 0 else { return [line] }
      let kind = random.pick(Kind.allCases)
      tally.count(kind)
      return switch kind {
      case .removal: []
      case .newWord: ["\(tag)\(index) \(line)"]
      case .newLine: [line, "\(tag)\(index)\n"]
      case .replacement: ["\(tag)\(index)\n"]
      }
    }
  }
}

private func distinctLines(_ count: Int) -> [String] {
  (0..<count).map { "first\($0) second\($0)\n" }
}

@Suite struct MergeLawTests {
  private let editor: RandomLineEditor = RandomLineEditor()

  @Test func editsOfDifferentLinesAllApply() throws {
    var random = SeededRandom()
    for _ in 0..<rounds(500) {
      let base = distinctLines(random.below(30))
      let isMine = base.map { _ in random.below(2) == 0 }
      let mine = editor.edit(base, tag: "m", allowed: { isMine[$0] }, random: &random)
      let theirs = editor.edit(base, tag: "t", allowed: { !isMine[$0] }, random: &random)
      let merged = mergeText(base.joined(), mine.joined().joined(), theirs.joined().joined())
      let expected = base.indices.flatMap { isMine[$0] ? mine[$0] : theirs[$0] }
      #expect(merged == (expected.joined(), 0))
    }
    try editor.tally.requireEveryKind()
  }

  @Test func noWordIsLostOrInvented() throws {
    var random = SeededRandom()
    let pieces = ["a", "b", "c", " ", " ", "\n", "\n", "é"]
    func words(_ text: String) -> [Substring] { text.split(whereSeparator: \.isWhitespace) }
    func mutate(_ text: [String], tag: String) -> String {
      var text = text
      for count in 0..<random.below(4) {
        let start = random.below(text.count + 1)
        let new = random.pick([" \(tag)\(count) ", "\(tag)\(count)\n", "", random.pick(pieces)])
        text.replaceSubrange(start..<min(text.count, start + random.below(3)), with: [new])
      }
      return text.joined()
    }
    let tally = Tally(expecting: ["clean merge", "conflict"])
    for _ in 0..<rounds(4000) {
      let base = (0..<random.below(20)).map { _ in random.pick(pieces) }
      let (mine, theirs) = (mutate(base, tag: "M"), mutate(base, tag: "T"))
      let merged = mergeText(base.joined(), mine, theirs)
      let result = words(merged.text)
      let inputs: Comment = "\([base.joined(), mine, theirs, merged.text])"
      #expect(Set(result).isSubset(of: words(mine) + words(theirs)), inputs)
      for word in words(mine) + (merged.conflicts == 0 ? words(theirs) : [])
      where word.contains(where: \.isUppercase) {
        #expect(result.count { $0 == word } == 1, inputs)
      }
      let swapped = mergeText(base.joined(), theirs, mine)
      #expect((swapped.conflicts == 0) == (merged.conflicts == 0), inputs)
      let bothChanged = mine != base.joined() && theirs != base.joined()
      tally.count(merged.conflicts == 0 ? "clean merge" : "conflict", if: bothChanged)
    }
    try tally.requireEveryKind()
  }

  @Test func repetitiveTextBeyondTheCostCapStaysIntact() {
    var random = SeededRandom()
    let versions = (0..<2).map { _ in (0..<3000).map { _ in random.pick(["a\n", "b\n"]) }.joined() }
    let (base, mine) = (versions[0] + "end\nx\n", versions[1] + "end\nx\n")
    #expect(mergeText(base, mine, versions[0] + "end\ny\n") == (versions[1] + "end\ny\n", 0))
  }
}

@Suite struct GitComparisonTests {
  private let editor: RandomLineEditor = RandomLineEditor()

  @Test func agreesWithGitWhereGitIsClean() throws {
    var random = SeededRandom()
    let folder = FileManager.default.temporaryDirectory.appending(path: "merge-\(UUID())")
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    var compared = 0
    for _ in 0..<rounds(60) {
      let base = distinctLines(40).map { random.below(3) == 0 ? $0 + "\n" : $0 }
      let sides = ["m", "t"].map { tag in
        let allowed = base.map { _ in random.below(6) == 0 }
        return editor.edit(base, tag: tag, allowed: { allowed[$0] }, random: &random).joined()
          .joined()
      }
      guard let expected = try gitMerge([sides[0], base.joined(), sides[1]], in: folder)
      else { continue }
      #expect(mergeText(base.joined(), sides[0], sides[1]) == (expected, 0))
      compared += 1
    }
    #expect(compared > 0)
    try editor.tally.requireEveryKind()
  }

  /// What `git merge-file` makes of ours, base and theirs; nil for a conflict.
  private func gitMerge(_ texts: [String], in folder: URL) throws -> String? {
    let files = texts.indices.map { folder.appending(path: "\($0)") }
    for (text, file) in zip(texts, files) { try Data(text.utf8).write(to: file) }
    let git = Process()
    git.executableURL = URL(filePath: "/usr/bin/env")
    git.arguments = ["git", "merge-file", "--quiet"] + files.map(\.path)
    git.currentDirectoryURL = folder
    // `waitUntilExit` polls, which takes longer than git does.
    let ended = DispatchSemaphore(value: 0)
    git.terminationHandler = { _ in ended.signal() }
    try git.run()
    ended.wait()
    return git.terminationStatus == 0 ? try String(contentsOf: files[0], encoding: .utf8) : nil
  }
}
