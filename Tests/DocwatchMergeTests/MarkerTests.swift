import DocwatchMerge
import Testing

struct MarkerTests {
  private func marked(_ ours: [UInt8], _ theirs: String) -> [UInt8]? {
    FileDiff.marked(
      ours: ours, theirs: Array(theirs.utf8), with: ConflictMarkers(mine: "mine", theirs: "copy"))
  }

  @Test(arguments: [TextEncoding.utf8, .utf8WithMark, .utf16BigEndian], ["\n", "\r\n"])
  func markersFollowOurEncodingAndLineEnds(encoding: TextEncoding, end: String) {
    func file(_ text: String) -> [UInt8] {
      encoding.encode(Array(text.replacing("\n", with: end).utf8))
    }
    let expected = file(
      "a\n<<<<<<< mine\nb\n=======\né\n>>>>>>> copy\nc\n<<<<<<< mine\n=======\nd\n>>>>>>> copy\n")
    #expect(marked(file("a\nb\nc\n"), "a\né\nc\nd") == expected)
    #expect(FileDiff.hasMarkers(expected))
    #expect(marked(file("a\n"), "a\r\n") == file("a\n"))
  }

  @Test func binaryContentCannotBeMarked() {
    #expect(marked([1, 0, 2], "a") == nil)
  }

  @Test(arguments: [
    ("Title\n=======\n", false), ("a <<<<<<< b\n", false), ("<<<<<<<<\n", false),
    ("a\n>>>>>>> copy", true), ("<<<<<<<\r\n", true),
  ])
  func markersAreWholeLines(text: String, hasMarkers: Bool) {
    #expect(FileDiff.hasMarkers(Array(text.utf8)) == hasMarkers)
  }
}
