import DocwatchMerge
import DocwatchSystem
import Foundation
import TestSupport
import Testing

@testable import DocwatchCLI

struct DiffTests {
  private func diff(_ old: [UInt8]?, _ new: [UInt8]?, byWords: Bool = false) -> String {
    let bytes = UnifiedDiff(old: old, new: new, oldName: "f", newName: "f", byWords: byWords).text
    return String(decoding: bytes, as: UTF8.self)
  }

  @Test func hunksHaveThreeLinesOfContext() {
    let old = (1...20).map { "\($0)\n" }.joined()
    let new = old.replacing("\n5\n", with: "\nfive\n").dropLast()
    #expect(
      diff(Array(old.utf8), Array(new.utf8))
        == "--- a/f\n+++ b/f\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n"
        + "@@ -17,4 +17,4 @@\n 17\n 18\n 19\n-20\n+20\n\\ No newline at end of file\n")
    #expect(diff(nil, [97, 10]) == "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n")
    #expect(diff([0], [0]) + diff(nil, nil) == "")
    #expect(diff([97], [0]) == "Binary files a/f and b/f differ\n")
  }

  @Test(arguments: [TextEncoding.utf8, .utf16LittleEndian])
  func wordsAreReadable(encoding: TextEncoding) {
    let texts = ["T\r\nthe quick brown fox\r\nend", "T\r\nthe slow réd fox\r\n\r\nend"]
    let files = texts.map { encoding.encode(Array($0.utf8)) }
    #expect(
      diff(files[0], files[1], byWords: true) == "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n"
        + "T\nthe [-quick brown-]{+slow réd+} fox\n{+↵+}\nend\n")
    #expect(
      diff(files[0], TextEncoding.utf16BigEndian.encode(Array(texts[0].utf8)), byWords: true)
        .hasSuffix(" to UTF-16BE\n"))
  }

  @Test(arguments: [
    ("今日は晴れ。明日は雨。", "今日は晴れ。明日は雪。", "今日は晴れ。明日は[-雨-]{+雪+}。"),
    ("我们去北京，你们在家。", "我们去上海，你们在家。", "[-我们去北京-]{+我们去上海+}，你们在家。"),
    ("ใช้Swiftเขียน", "ใช้Rustเขียน", "ใช้[-Swift-]{+Rust+}เขียน"),
  ])
  func textWithoutSpacesHasWordsToo(old: String, new: String, expected: String) {
    #expect(
      diff(Array("\(old)\n".utf8), Array("\(new)\n".utf8), byWords: true).hasSuffix(
        "@@\n\(expected)\n"))
  }

  @Test(arguments: ["patch -p1 --quiet --batch <", "git apply --whitespace=nowarn"])
  func realToolsApplyIt(tool: String) async throws {
    let sandbox = try Sandbox()
    var random = SeededRandom()
    let names: [BytePath] = ["f", "a b", "end ", "é", "q\"\\", "t\tn\n", BytePath([0xFF, 0x1B])]
    let words = ["", "a", "b", "c", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "\r", "\t é "]
    let lines = words.map { Array($0.utf8) } + [[0xE9, 0xFF], [0xEF, 0xBB, 0xBF]]
    var expected: [BytePath: [UInt8]] = [:]
    let folder = BytePath(sandbox.path("w"))
    let tally = Tally(expecting: ["creation", "deletion", "change", "rename"])
    for round in 0..<rounds(200) {
      let ends: [[UInt8]] = random.pick([[[10]], [[13, 10]], [[10], [13, 10]]])
      func line() -> [UInt8] { random.pick(lines) + random.pick(ends) }
      func file(_ lines: [[UInt8]]) -> [UInt8]? {
        let bytes = Array(lines.joined())
        return random.pick([nil, [], bytes.dropLast(), bytes.dropLast(), bytes, bytes, bytes])
      }
      let before = (0..<random.below(40)).map { _ in line() }
      let after = before.flatMap { kept in
        random.below(8) > 0 ? [kept] : (0..<random.below(3)).map { _ in line() }
      }
      let (old, new) = (file(before), file(after))
      let oldName = BytePath("\(round)".utf8 + random.pick(names).bytes)
      let isRenamed = old != new && random.below(5) == 0
      let newName = isRenamed ? BytePath("\(round)r".utf8 + random.pick(names).bytes) : oldName
      if let old {
        let path = folder.appending(oldName)
        try Descriptor(owning: path.withCString { creat($0, 0o644) }).write(Data(old))
      }
      expected[newName] = new
      guard old != new else { continue }
      tally.count(
        old == nil ? "creation" : new == nil ? "deletion" : isRenamed ? "rename" : "change")
      try Data(
        UnifiedDiff(old: old, new: new, oldName: oldName, newName: newName, byWords: false).text
      )
      .write(to: URL(fileURLWithPath: sandbox.path("\(round).patch")))
    }
    try await sandbox.run("cd w; for patch in ../*.patch; do \(tool) $patch; done")
    #expect(try Set(Descriptor(folder, to: .list).names()).symmetricDifference(expected.keys) == [])
    for (name, content) in expected {
      #expect(try Array(folder.appending(name).contents(limit: .max)) == content, "\(name)")
    }
    try tally.requireEveryKind()
  }
}
