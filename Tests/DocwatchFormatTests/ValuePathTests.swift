import DocwatchFormats
import DocwatchMerge
import Testing

struct ValuePathTests {
  private static let sample: String = #"""
    // Settings
    {
      "editor.fontSize": 14, // points
      "editor": {"fontSize": 1, "tabs": [2, /* wide */ 8.0]},
      "[python]": {"editor.rulers": [79]},
      "items": [{"title": "a\nb"}, null],
      "a/b~": {"": true, "0": "zero"},
      ".rc": 1, "x[0]": 2,
    }

    """#

  private func set(_ key: String, _ value: String, in file: String?, asString: Bool = false) throws
    -> String
  {
    try KeyedFile(Array((file ?? "").utf8), syntax: FileSyntax(.json))
      .setting(ValuePath(key), to: Array(value.utf8), asString: asString).bytes.text
  }

  private func get(_ key: String, in file: String = Self.sample) throws -> Node? {
    try KeyedFile(Array(file.utf8), syntax: FileSyntax(.json)).value(at: ValuePath(key))
  }

  @Test(arguments: [
    ("editor.fontSize", "14"), (#"editor\.fontSize"#, "14"), ("/editor/fontSize", "1"),
    ("editor.tabs", "[2,8.0]"), ("editor.tabs[1]", "8.0"), ("items.0.title", #""a\nb""#),
    ("items[1]", "null"), ("[python].editor.rulers[0]", "79"), ("/a~1b~0/", "true"),
    ("a/b~.0", #""zero""#), (".rc", "1"), ("x[0]", "2"), ("items.2", nil), ("items.title", nil),
    ("editor.tabs.0.x", nil), ("items[99999999999999999999]", nil), ("a/b~[0]", nil),
  ])
  func keysFindValues(key: String, json: String?) throws {
    #expect(
      try get(key)?.compactJSON.text == json)
  }

  @Test func onlyStringsHaveRawText() throws {
    #expect(try get("items[0].title")?.bytes == ArraySlice("a\nb".utf8))
    #expect(try get("items")?.bytes == [])
    #expect(try get("a", in: "") == nil)
  }

  @Test(arguments: [
    ("editor.fontSize", "-5", "14,", "-5,"), ("editor.tabs.0", "8.0", "[2,", "[8.0,"),
    ("editor.tabs[2]", "x y", "8.0]", #"8.0, "x y"]"#), ("/editor/tabs/-", "1", "8.0]", "8.0, 1]"),
    ("items[1].a", "true", "null", #"{"a": true}"#), (".rc", "10//2", #"rc": 1"#, #"rc": "10//2""#),
    (".rc", "007", #"rc": 1"#, #"rc": "007""#), (".rc", "", #"rc": 1"#, #"rc": """#),
    ("editor.tabs", "[2,8.0]", "14", "14"),
    ("n.m[0]", "1", "2,\n}", "2,\n  \"n\": {\n    \"m\": [\n      1\n    ]\n  },\n}"),
  ])
  func settingChangesNothingElse(key: String, value: String, old: String, new: String) throws {
    let expected = Self.sample.replacing(old, with: new)
    for encoding in [TextEncoding.utf8, .utf8WithMark, .utf16LittleEndian, .utf16BigEndian] {
      for end in ["\n", "\r\n"] {
        let files = [Self.sample, expected].map {
          encoding.encode(Array($0.replacing("\n", with: end).utf8))
        }
        #expect(
          try KeyedFile(files[0], syntax: FileSyntax(.json)).setting(
            ValuePath(key), to: Array(value.utf8), asString: false
          ).bytes == files[1])
      }
    }
  }

  @Test func settingStartsAFile() throws {
    for file in [nil, ""] {
      #expect(try set("a.b", "1", in: file) == "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n")
    }
    #expect(try set(#"a\.b"#, "1", in: "// c", asString: true) == "// c\n{\n  \"a.b\": \"1\"\n}\n")
    #expect(try set("a", "2", in: "{\r\n\"a\":0,\n\"a\":1\r\n}") == "{\r\n\"a\":0,\n\"a\":2\r\n}")
  }

  @Test(arguments: [
    ("", "{}", "is empty"), ("a..b", "{}", "empty part"), ("/a~2", "{}", "~0 for a tilde"),
    ("a.b", #"{"a":"secret"}"#, "neither an object nor an array (key path a)"),
    ("a.3", #"{"a":["secret"]}"#, "next free index is 1"), ("a", "[]", "takes an index"),
    ("[0]", "{}", "takes a name"), ("a[1]", "{}", "starts at index 0"),
    ("a", "{\n\"a\": secret}", "line 2, column 6"),
  ])
  func mistakesAreNamed(key: String, file: String, message: String) {
    let error = #expect(throws: (any Error).self) { try set(key, "1", in: file) }
    let text = error.map { "\($0)" } ?? ""
    #expect(text.contains(message) && !text.contains("secret"))
  }
}
