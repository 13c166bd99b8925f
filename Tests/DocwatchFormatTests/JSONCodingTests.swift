import DocwatchFormats
import Foundation
import TestSupport
import Testing

private struct Assorted: Codable, Equatable {
  enum Event: Codable, Equatable {
    case moved(Int, to: String)
  }

  var url: URL? = URL(string: "https://example.org/a?b=c")
  var data: Data = Data([0, 255])
  var price: Decimal? = Decimal(string: "12345678901234567890.123")
  var id: UUID = UUID()
  var event: Event = .moved(1, to: "x")
  var names: [Int: String] = [2: "b", 10: "a"]
  var holes: [Float?] = [0.1, nil]
  var large: UInt64 = .max
  var huge: Int128 = .min
  var span: Range<Int> = 1..<3
}

private struct Tree: Codable, Equatable {
  var children: [Tree] = []
  var value: Int = 0

  func nested(_ levels: Int) -> Tree {
    (0..<levels).reduce(self) { tree, _ in Tree(children: [tree]) }
  }
}

/// Does not decode if the range ends before it starts.
private struct Span: Codable, Equatable {
  var days: Range<Int>
}

/// Reads an old key in preference to the one that it writes.
private struct Renamed: Codable, Equatable {
  var name: String
}

extension Renamed {
  init(from decoder: any Decoder) throws {
    let fields = try [String: String](from: decoder)
    name = fields["title"] ?? fields["name"] ?? ""
  }
}

@Suite struct JSONCodingTests {
  func decode<Content: Codable & Equatable & Sendable>(_ text: String) throws -> Content {
    try JSONFormat<Content>().decode(Data(text.utf8))
  }

  @Test func agreesWithFoundationsCoders() throws {
    let (value, format) = (Assorted(), JSONFormat<Assorted>.json())
    #expect(try JSONDecoder().decode(Assorted.self, from: format.encode(value)) == value)
    #expect(try format.decode(JSONEncoder().encode(value)) == value)
  }

  @Test func aNewFileIsPrettyAndSorted() throws {
    let value = ["b": [Date(timeIntervalSince1970: 1.25)], "a": []]
    let text = String(decoding: try JSONFormat().encode(value), as: UTF8.self)
    #expect(text == "{\n  \"a\": [],\n  \"b\": [\n    \"1970-01-01T00:00:01.250Z\"\n  ]\n}\n")
  }

  @Test func datesReadBackExactly() throws {
    var random = SeededRandom()
    let format = JSONFormat<Date>()
    let times = (0..<rounds(500)).map { _ in Double.random(in: -1e10...1e10, using: &random) }
    for date in times.map(Date.init(timeIntervalSince1970:)) {
      #expect(try format.decode(format.encode(date)) == date)
      let whole = Date(timeIntervalSince1970: date.timeIntervalSince1970.rounded())
      #expect(try format.encode(whole) == Data("\"\(whole.ISO8601Format())\"\n".utf8))
    }
    for date in [Date.distantPast, .distantFuture] {
      #expect(try format.decode(format.encode(date)) == date)
    }
  }

  @Test(arguments: ["1970-01-02", "1970-01-02T01:30:00+01:30", "1970-01-01 22:00-0200"])
  func datesMayHaveAnOffset(text: String) throws {
    #expect(try decode("\"\(text)\"") == Date(timeIntervalSince1970: 86_400))
  }

  @Test(arguments: ["2026-02-29", "2026-01-05T10:00:00", "05/01/2026"])
  func impossibleAndAmbiguousDatesAreRefused(text: String) {
    #expect(throws: (any Error).self) { try decode("\"\(text)\"") as Date }
  }

  @Test func integersAreExactInAnySpelling() throws {
    #expect(try decode("[1.0, 1e2, 90071992547409930e-1]") == [1, 100, 9_007_199_254_740_993])
    for text in ["1.5", "256", "-1", "1e999999999999"] {
      #expect(throws: (any Error).self) { try decode(text) as UInt8 }
    }
  }

  @Test func notANumberIsAClearError() {
    let error = #expect(throws: (any Error).self) { try JSONFormat().encode(["x": [Double.nan]]) }
    #expect(
      error.map { "\($0)" }
        == "JSON cannot hold a Double that is NaN, infinite or out of range (key path x[0]).")
  }

  @Test func aMergeThatDoesNotDecodeIsAConflict() {
    let merged = JSONFormat().merge(
      base: Span(days: 1..<9), mine: Span(days: 6..<9), theirs: Span(days: 1..<3))
    #expect(merged.value == Span(days: 6..<9) && merged.hasConflict)
  }

  @Test func aKeyThatWouldOverrideTheSavedValueGoes() throws {
    let format = JSONFormat<Renamed>()
    let saved = try format.encode(Renamed(name: "new"), replacing: Data(#"{"title": "old"}"#.utf8))
    #expect(try format.decode(saved).name == "new")
  }

  @Test func theDeepestNestingWorksAndMoreIsRefused() async throws {
    let format = JSONFormat<Tree>(maximumDepth: .max)
    let (old, new) = (Tree().nested(511), Tree(value: 1).nested(511))
    let saved = try format.encode(new, replacing: format.encode(old))
    #expect(try format.decode(saved) == new)
    let merged = format.merge(base: old, mine: new, theirs: Tree(value: 2).nested(511))
    #expect(merged.value == new && merged.hasConflict)
    #expect(throws: (any Error).self) { try format.encode(old.nested(1)) }
    #expect(throws: (any Error).self) { try JSONFormat<Tree>().decode(saved) }
  }
}
