import DocwatchFormats
import Foundation
import TestSupport
import Testing

/// Writes random JSON with every liberty that the reader allows, and the same without them.
private struct JSONGenerator {
  var random: SeededRandom

  mutating func value(depth: Int = 3) -> (loose: String, strict: String) {
    guard depth > 0, random.below(4) > 0 else {
      let scalar = random.pick(["1", "2.50", "-3e2", "true", "null", #""a""#, #""\u00e9//\n""#])
      return (scalar, scalar)
    }
    let isObject = random.below(2) == 0
    let keys = ["a", "b", "id", "d"].shuffled(using: &random).prefix(random.below(5))
    let items = keys.map { key in
      let (loose, strict) = value(depth: depth - 1)
      let head = isObject ? "\"\(key)\"" + trivia() + ":" + trivia() : ""
      return (trivia() + head + loose + trivia(), (isObject ? "\"\(key)\":" : "") + strict)
    }
    let (open, close) = isObject ? ("{", "}") : ("[", "]")
    let end = (!items.isEmpty && random.below(4) == 0 ? "," : "") + trivia()
    return (
      open + items.map(\.0).joined(separator: ",") + end + close,
      open + items.map(\.1).joined(separator: ",") + close
    )
  }

  private mutating func trivia() -> String {
    random.pick(["", "", "", " ", "\n  ", " // x, ]\n", "/* \" */", "\r\n", "\n// y\r", "/*\n*/"])
  }
}

@Suite struct JSONTextTests {
  func read(_ text: String) throws -> KeyedDocument { try JSONSyntax().read(Array(text.utf8)) }

  @Test func readsWhatFoundationReadsWithoutTheLiberties() throws {
    var generator = JSONGenerator(random: SeededRandom())
    for _ in 0..<rounds(300) {
      let (loose, strict) = generator.value()
      let printed = try read("").text(changing: nil, to: #require(try read(loose).root))
      let values = try [Data(printed), Data(strict.utf8)].map {
        try JSONSerialization.data(
          withJSONObject: [JSONSerialization.jsonObject(with: $0, options: .fragmentsAllowed)],
          options: .sortedKeys)
      }
      #expect(values[0] == values[1], "\(loose)")
    }
  }

  @Test func anEditGivesTheNewValueAndNoEditTheSameBytes() throws {
    var generator = JSONGenerator(random: SeededRandom())
    for _ in 0..<rounds(600) {
      let (old, new) = (generator.value(), try json(generator.value().strict))
      let document = try read(old.loose)
      #expect(try document.text(changing: document.root, to: try json(old.strict)) == document.text)
      let edited = try document.text(changing: document.root, to: new)
      #expect((try? JSONSyntax().read(edited))?.root == new, "\(old.loose.debugDescription)")
    }
  }

  @Test func aCleanFileMergeHoldsTheMergedValue() throws {
    var generator = JSONGenerator(random: SeededRandom())
    let tally = Tally(expecting: ["clean merge", "conflict"])
    for _ in 0..<rounds(300) {
      let base = (0..<3).map { _ in generator.value(depth: 2).loose }
      let sides = (0..<2).map { _ in
        base.map { generator.random.below(3) == 0 ? generator.value(depth: 2).loose : $0 }
      }
      let texts = ([base] + sides).map { "{\"x\":\($0[0]),\"y\":\($0[1]),\"z\":\($0[2])}" }
      let values = try texts.map(json)
      var merger = ValueMerge()
      let expected = merger.merge(base: values[0], mine: values[1], theirs: values[2])
      let merged = mergeFiles(texts, as: FileSyntax(.json))
      if merged.conflicts == 0 {
        #expect(try merger.conflicts == 0 && json(merged.text) == expected, "\(texts)")
      } else {
        #expect(merged.text.contains("<<<<<<< ours"))
      }
      tally.count(merged.conflicts == 0 ? "clean merge" : "conflict", if: Set(texts).count == 3)
    }
    try tally.requireEveryKind()
  }

  @Test func damagedInputIsReadOrRefusedWithAPlace() throws {
    var generator = JSONGenerator(random: SeededRandom())
    let tally = Tally(expecting: ["read", "refused"])
    for _ in 0..<rounds(1500) {
      let original = Array(generator.value().loose.utf8)
      var bytes = original
      for _ in 0...generator.random.below(3) {
        let start = generator.random.below(bytes.count + 1)
        let end = min(bytes.count, start + generator.random.below(4))
        bytes.replaceSubrange(
          start..<end, with: [generator.random.pick(Array("[]{},:\"\\/*u-e.0\n".utf8))])
      }
      do {
        let document = try JSONSyntax().read(bytes)
        let target = try json("[null]")
        #expect(
          try JSONSyntax().read(document.text(changing: document.root, to: target)).root == target)
        tally.count("read", if: bytes != original)
      } catch let error as FormatError {
        #expect(error.position != nil)
        tally.count("refused")
      }
    }
    try tally.requireEveryKind()
  }

  @Test(arguments: [
    ("[1 2]", "Expected ',' or ']' at line 1, column 4."),
    (
      "{\"é\": [\n", "Expected a JSON value, but the file ends at line 2, column 1 (key path é[0])."
    ),
    ("[,]", "Expected a JSON value at line 1, column 2 (key path [0])."),
    ("\"é\" 1", "Expected nothing more after the JSON value at line 1, column 5."),
    ("NaN", "JSON has no NaN at line 1, column 1."),
    ("01", "A number cannot have a leading zero at line 1, column 2."),
    (#""\ud800""#, "Half of a surrogate pair is missing at line 1, column 8."),
  ])
  func errorsGiveThePlace(text: String, message: String) {
    #expect(#expect(throws: FormatError.self) { try read(text) }?.description == message)
  }

  @Test func nestingIsLimited() throws {
    _ = try read(String(repeating: "[", count: 512) + String(repeating: "]", count: 512))
    let error = #expect(throws: FormatError.self) {
      try read(String(repeating: "[", count: 100_000))
    }
    #expect(error?.position?.column == 513)
  }

  @Test(arguments: [
    ["[1, 2, 3]", "[2,3,4]", "[2, 3, 4]"],
    ["[1,2]", "[0,1,2]", "[0,1,2]"],
    ["[\n  1, // one\n  2 // two\n]", "[2,1]", "[\n  2, // two\n  1 // one\n]"],
    ["{\n\t'a': 1,\n}", "{'a':1,'b':[2]}", "{\n\t'a': 1,\n\t'b': [\n\t\t2\n\t],\n}"],
    ["{\n  // head\n  'a': 1, // a\n  'b': 2\n}", "{'b':2}", "{\n  // head\n  'b': 2\n}"],
    ["{ 'a': 1 }", "{'a':1,'b':{'c':2}}", "{ 'a': 1, 'b': {'c': 2} }"],
    ["{}", "{'a':1}", "{\n  'a': 1\n}"],
    ["[\n  1\n]", "[]", "[]"],
    ["{'a': 1, 'a': 2}", "{'a':3}", "{'a': 1, 'a': 3}"],
    ["{'a': 1, 'a': 2}", "{}", "{}"],
  ])
  func editsFollowTheLayout(texts: [String]) throws {
    let document = try read(texts[0].replacing("'", with: "\""))
    let edited = try document.text(changing: document.root, to: try json(texts[1]))
    #expect(String(decoding: edited, as: UTF8.self) == texts[2].replacing("'", with: "\""))
  }
}
