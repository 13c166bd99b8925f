import DocwatchFormats
import Testing

@Suite struct FileMergeTests {
  @Test func markersEncloseWholeLines() throws {
    let merged = mergeFiles(["a\nx 1 y\nz", "A\nx 2 y\nz", "a\nx 3 y\nZ"], as: FileSyntax(.text))
    #expect(merged == ("A\n<<<<<<< ours\nx 2 y\n=======\nx 3 y\n>>>>>>> theirs\nZ", 1))
  }

  @Test func markersEndTheirLinesAsTheFileDoes() throws {
    let merged = mergeFiles(["a\r\n1", "a\r\n2", "a\r\n3"], as: FileSyntax(.text))
    #expect(merged == ("a\r\n<<<<<<< ours\r\n2\r\n=======\r\n3\r\n>>>>>>> theirs\r\n", 1))
  }

  @Test(arguments: [
    ["a\r\nb", "a\r\nb\r\nm", "a\r\nb\r\nt", "a\r\nb\r\nm\r\nt"],
    ["a\nb\n", "A\nb\n", "a\r\nb\r\n", "A\r\nb\r\n"],
    ["a\r\nb\nc\n", "A\r\nb\nc\n", "a\r\nb\nc\nd\r\n", "A\r\nb\nc\nd\r\n"],
    ["a\n", "\u{FEFF}a\n", "A\n", "\u{FEFF}A\n"],
  ])
  func keepsTheFormOfTheFile(texts: [String]) throws {
    #expect(mergeFiles(Array(texts.prefix(3)), as: FileSyntax(.text)) == (texts[3], 0))
  }

  @Test func mergesUTF16AsText() throws {
    func file(_ text: String) -> [UInt8] { [0xFF, 0xFE] + text.utf8.flatMap { [$0, 0] } }
    #expect(mergeFiles(["a b", "A b", "a B"].map(file), as: FileSyntax(.text)) == (file("A B"), 0))
  }

  @Test func mergesOtherEncodingsAsBytes() throws {
    let merged = mergeFiles(
      [[0xE9, 10, 1], [0xE8, 10, 1], [0xE9, 10, 2]], as: FileSyntax(.text))
    #expect(merged == ([0xE8, 10, 2], 0))
  }

  @Test(arguments: [FileSyntax.Kind.text, .binary])
  func binaryMergesOnlyWithAnUnchangedSide(kind: FileSyntax.Kind) throws {
    let files: [[UInt8]] = [[0, 10, 1, 10, 2], [0, 10, 3, 10, 2], [0, 10, 1, 10, 4]]
    #expect(mergeFiles(files, as: FileSyntax(kind)) == (files[1], 1))
    #expect(mergeFiles([files[0], files[0], files[2]], as: FileSyntax(kind)) == (files[2], 0))
    #expect(mergeFiles([files[0], files[1], files[0]], as: FileSyntax(kind)) == (files[1], 0))
  }

  @Test func jsonKeepsBothSidesCommentsAndSpelling() throws {
    let merged = mergeFiles(
      [
        "{\n  \"a\": 1\n}\n", "{\n  \"a\": 1, // one\n  \"m\": 1.50\n}\n",
        "{\n  \"a\": 2,\n  // why\n  \"t\": [1, 2]\n}\n",
      ], as: FileSyntax(.json))
    #expect(merged == ("{\n  \"a\": 2, // one\n  \"m\": 1.50,\n  // why\n  \"t\": [1, 2]\n}\n", 0))
  }

  @Test func jsonGetsNoDuplicateKey() throws {
    let merged = mergeFiles(
      [
        "{\n\"a\": 1,\n\"b\": 2\n}", "{\n\"n\": 0,\n\"a\": 1,\n\"b\": 2\n}",
        "{\n\"a\": 1,\n\"n\": 0,\n\"b\": 2\n}",
      ], as: FileSyntax(.json))
    #expect(merged.conflicts == 0)
    #expect(merged.text.count { $0 == "n" } == 1)
  }

  @Test func jsonConflictsGetMarkers() throws {
    let texts = [(1, 1), (2, 1), (3, 4)].map { "{\n  \"a\": \($0),\n  \"b\": \($1)\n}\n" }
    let marked = "<<<<<<< ours\n  \"a\": 2,\n=======\n  \"a\": 3,\n>>>>>>> theirs\n"
    #expect(mergeFiles(texts, as: FileSyntax(.json)) == ("{\n" + marked + "  \"b\": 4\n}\n", 1))
  }

  @Test func aCommentEditedTwiceIsAConflict() throws {
    let merged = mergeFiles(["// a\n1\n", "// b\n1\n", "// c\n1\n"], as: FileSyntax(.json))
    #expect(merged == ("<<<<<<< ours\n// b\n=======\n// c\n>>>>>>> theirs\n1\n", 1))
  }

  @Test func jsonAddedOnBothSidesMergesByKey() throws {
    let merged = mergeFiles(["", #"{"m": 1}"#, #"{"t": 2}"#], as: FileSyntax(.json))
    #expect(merged == (#"{"m": 1, "t": 2}"#, 0))
  }

  @Test func invalidJSONMergesAsText() {
    let texts = ["{\n  1\n}", "{\n  2\n}", "{\n  \"a\": oops\n}"]
    let marked = "{\n<<<<<<< ours\n  2\n=======\n  \"a\": oops\n>>>>>>> theirs\n}"
    #expect(mergeFiles(texts, as: FileSyntax(.json)) == (marked, 1))
  }
}
