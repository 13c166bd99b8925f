import DocwatchFormats
import Foundation
import TestSupport
import Testing

/// The text in each encoding that is read.
func encodings(of text: String) -> [Data] {
  let little = text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
  let big = text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
  return [
    Data(text.utf8), Data([0xEF, 0xBB, 0xBF] + text.utf8), Data([0xFF, 0xFE] + little),
    Data([0xFE, 0xFF] + big),
  ]
}

@Suite struct TextFormatTests {
  let format: TextFormat = .text

  @Test func everyFormReadsAlikeAndIsKept() throws {
    for (old, new) in zip(encodings(of: "é\r\n😀\r\nz"), encodings(of: "é\r\nnew\r\n😀\r\nz")) {
      #expect(try format.decode(old) == "é\n😀\nz")
      #expect(try format.encode("é\nnew\n😀\nz", replacing: old) == new)
    }
  }

  @Test func mixedLineEndsStayWithTheirLines() throws {
    let saved = try format.encode("new\na\nB\nc\nd\n", replacing: Data("a\r\nb\nc\r\nd\r\n".utf8))
    #expect(saved == Data("new\r\na\r\nB\nc\r\nd\r\n".utf8))
  }

  @Test func aReturnInTheValueIsNotDoubled() throws {
    let saved = try format.encode("a\nb\r\n", replacing: Data("a\r\n".utf8))
    #expect(saved == Data("a\r\nb\r\n".utf8))
  }

  @Test(
    arguments: [
      ([0x61, 0xE9, 0x62], 1), ([0xEF, 0xBB, 0xBF, 0x61, 0xC3], 4), ([0x61, 0xED, 0xA0, 0x80], 1),
      ([0xFF, 0xFE, 0x61, 0, 0x62], 4), ([0xFE, 0xFF, 0xD8, 0, 0, 0x61], 2),
      ([0x61, 0, 0x62, 0], 1), ([0xFF, 0xFE, 0, 0, 0x61, 0, 0, 0], 2),
    ] as [([UInt8], Int)])
  func badBytesAreRefusedWithTheirOffset(bytes: [UInt8], offset: Int) {
    let error = #expect(throws: (any Error).self) { try format.decode(Data(bytes)) }
    #expect(error.map { "\($0)" }?.contains("offset \(offset) ") == true)
  }

  @Test func textWithNullsReadsBack() throws {
    #expect(try format.decode(format.encode("a\0b\0")) == "a\0b\0")
  }

  @Test func savingKeepsBytesAndAppendingAppends() throws {
    var random = SeededRandom()
    let pieces = ["a", "b", "\n", "\r\n", "\r", "é", "e\u{301}", "😀", " "]
    let tally = Tally(expecting: encodings(of: "").indices)
    for _ in 0..<rounds(1000) {
      let text = (0..<random.below(14)).map { _ in random.pick(pieces) }.joined()
      let more = (0..<random.below(5)).map { _ in random.pick(pieces) }.joined()
      let files = encodings(of: text)
      let encoding = random.below(files.count)
      let file = files[encoding]
      tally.count(encoding)
      let value = try format.decode(file)
      #expect(try format.encode(value, replacing: file) == file)
      #expect(try format.encode(value + more, replacing: file).starts(with: file))
    }
    try tally.requireEveryKind()
  }

  @Test func anOlderEncodingIsReadOnlyWhenItIsNamed() throws {
    let (file, windows) = (
      Data([0x93, 0xE9, 0x94, 0x80, 13, 10]), TextFormat(encoding: .windowsCP1252)
    )
    let error = #expect(throws: (any Error).self) { try format.decode(file) }
    #expect(error.map { "\($0)".contains(".text(encoding:") } == true)
    #expect(try windows.decode(file) == "“é”€\n")
    #expect(try TextFormat(encoding: .isoLatin1).decode(Data([0xE9, 0x80])) == "é\u{80}")
    #expect(try windows.encode("“é”€\nü\n", replacing: file) == file + [0xFC, 13, 10])
    #expect(throws: (any Error).self) { try windows.decode(Data([0x81])) }
  }

  @Test func whatAnOlderEncodingCannotHoldIsSavedAsMarkedUTF8() throws {
    let windows = TextFormat(encoding: .windowsCP1252)
    let saved = try windows.encode("é雪", replacing: Data([0xE9]))
    #expect(saved == Data("\u{FEFF}é雪".utf8))
    #expect(try windows.decode(saved) == "é雪")
  }

  @Test func mergeReportsOnlyOverlaps() {
    let clean = format.merge(base: "a b", mine: "A b", theirs: "a B")
    #expect(clean.value == "A B" && !clean.hasConflict)
    let overlap = format.merge(base: "a", mine: "m", theirs: "t")
    #expect(overlap.value == "m" && overlap.hasConflict)
  }
}
