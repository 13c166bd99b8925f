import DocwatchFormats
import DocwatchMerge
import Foundation
import TestSupport
import Testing

@Suite struct KeyedReadingTests {
  @Test(arguments: [
    (
      "a.toml",
      "a = 1_0\n'é'.b = \"\"\"\nx\\\n  y\"\"\"\nt = 07:30\nf = -inf\ni = {\n k = 1e2, }\n",
      "{'a':10,'é':{'b':'xy'},'t':'07:30:00','f':'-inf','i':{'k':1e2}}"
    ),
    (
      "a.yml", "é: &x {k: no, n: 0x1F}\nb:\n  <<: *x\n  n: >\n    a\n    b\n",
      "{'é':{'k':'no','n':31},'b':{'k':'no','n':'a b\\n'}}"
    ),
    ("a.yml", "a: 1\n---\n- !!str 2\n", "[{'a':1},['2']]"),
    (
      "a.md", "---  \ntitle:   'É''s'\ntags: [a,  b ]\nd: one\n  two\n---\nText\n",
      "{'title':'É's','tags':['a','b'],'d':'one two'}"
    ),
    ("a.cfg", "[ é ]\n\ta  =  b c \n\turl: x=#1 ; why\n", "{'é':{'a':'b c','url':'x=#1'}}"),
    (
      ".env", " A = é # why\nexport  B=\"a\\nb\"\nA=x#y\nC='\n'\n",
      "{'B':'a\\nb','A':'x#y','C':'\\n'}"
    ),
    ("a.cfg", "{\"a\": 1}\n", "{'a':1}"),
  ])
  func aFileReadsAlikeHoweverItIsSaved(name: String, text: String, expected: String) throws {
    for encoding in [TextEncoding.utf8, .utf8WithMark, .utf16LittleEndian] {
      for saved in [text, text.replacing("\n", with: "\r\n")] {
        let file = try KeyedFile(encoding.encode(Array(saved.utf8)), syntax: syntax(of: name))
        #expect(try file.value(at: nil)?.compactJSON.text.replacing("\"", with: "'") == expected)
      }
    }
  }

  @Test(arguments: [
    ("a.toml", "é = 1", "Expected a key at line 1, column 1."),
    (
      "a.toml", "[a]\nb = secret\n",
      "Expected a value, and a string must be in quotes at line 2, column 5 (key path b)."
    ),
    ("a.toml", "[a]\n[a]\n", "The key is defined twice at line 2, column 2 (key path a)."),
    ("a.yml", "é: [secret\nb: 1\n", "Did not find expected ',' or ']' at line 2, column 2."),
    ("a.yml", "é: 1\né: 2\n", "The key is defined twice at line 2, column 1."),
    (
      "a.md", "---\na: *secret\n---\n",
      "Anchors, aliases, tags and '?' are not read here at line 2, column 4."
    ),
    ("a.ini", "[a]\n[b\n", "Expected a section's name between '[' and ']' at line 2, column 1."),
    (".env", "A=1\nB='secret\n", "The quote is never closed at line 2, column 3."),
  ])
  func errorsGiveThePlace(name: String, text: String, message: String) {
    #expect(
      #expect(throws: FormatError.self) { try value(of: text, named: name) }?.description == message
    )
  }

  @Test(arguments: [
    ("a.toml", "a = ", "["), ("a.toml", "", "a."), ("a.toml", "a = ", "{a="), ("a.yml", "", "["),
    ("a.yml", "", "- "), ("a.md", "---\na: ", "["), ("a.md", "---\n", "- "),
  ])
  func nestingIsLimited(name: String, start: String, step: String) {
    let text = start + String(repeating: step, count: 20_000) + "\n---\n"
    let error = #expect(throws: FormatError.self) { try value(of: text, named: name) }
    #expect(error?.problem == "The nesting is deeper than the limit of 512 levels")
  }

  @Test func aliasesCannotExpandWithoutEnd() {
    let text =
      "a0: &a0 x\n" + (1...40).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1)]\n" }.joined()
    let error = #expect(throws: FormatError.self) { try value(of: text, named: "a.yml") }
    #expect(error?.problem == "The aliases expand to more than the limit of 64 MiB")
  }

  private static func mutated(_ text: String, random: inout SeededRandom) -> [UInt8] {
    let pieces =
      "[]{},:\"'\\#-|>&*!?=.;0a \n\n\t\r".map(String.init) + [
        "- ", ": ", "\n  ", "---\n", "&x ", "*x", "é", "\"\"\"",
      ]
    var scalars = Array(text.unicodeScalars)
    for _ in 0...random.below(3) {
      let start = random.below(scalars.count + 1)
      let copied = scalars.dropFirst(random.below(scalars.count + 1)).prefix(random.below(12))
      scalars.replaceSubrange(
        start..<min(scalars.count, start + random.below(4)),
        with: random.below(4) == 0 ? Array(copied) : Array(random.pick(pieces).unicodeScalars))
    }
    return Array(String(String.UnicodeScalarView(scalars)).utf8)
  }

  @Test(arguments: [
    ("a.toml", KeyedEditTests.toml),
    ("a.yml", KeyedEditTests.yaml + "r: &x {k: [a: 1]}\ns: *x\n---\n? a\n: !t b\n"),
    ("a.md", "---\n" + KeyedEditTests.yaml + "---\nText\n"), ("a.ini", KeyedEditTests.ini),
    (".env", KeyedEditTests.env),
  ])
  func mutatedInputNeverTraps(name: String, sample: String) throws {
    var random = SeededRandom()
    let (syntax, tally) = (
      syntax(of: name), Tally(expecting: ["read", "refused", "edited", "merged"])
    )
    for _ in 0..<rounds(250) {
      let sides = [Self.mutated(sample, random: &random), Self.mutated(sample, random: &random)]
      let files = sides.compactMap { try? KeyedFile($0, syntax: syntax) }
      tally.count(files.count == 2 ? "read" : "refused")
      let merged = mergeFiles([Array(sample.utf8)] + sides, as: syntax)
      if merged.conflicts == 0, files.count == 2 {
        #expect(throws: Never.self, "\(sides.map(\.text))") {
          try KeyedFile(merged.bytes, syntax: syntax)
        }
        tally.count("merged")
      }
      guard let file = files.first, var node = try file.value(at: nil) else { continue }
      var pointer = ""
      while random.below(4) > 0 || pointer.isEmpty {
        let entries =
          node.members?.map { (Array($0.key.bytes).text, $0.value) } ?? node.elements?.enumerated()
          .map { ("\($0)", $1) } ?? []
        let (step, child) = random.pick(entries + [("-", node)])
        pointer += "/" + step.replacing("~", with: "~0").replacing("/", with: "~1")
        node = child
      }
      let (path, value) = (
        try ValuePath(pointer), random.pick(["1", "a\nb", "{\"k\": [{\"l\": 1}]}", "[]", nil])
      )
      let edited =
        value.map { try? file.setting(path, to: Array($0.utf8), asString: false) }
        ?? (try? file.removing(path))
      tally.count("edited", if: try edited.map { try KeyedFile($0.bytes, syntax: syntax) } != nil)
    }
    try tally.requireEveryKind()
  }

  @Test(arguments: [
    ("a.ini", "; c\ra = 1\r"), (".env", "# c\ra=1\r"), ("a.toml", "# c\ra = 1\r"),
    ("a.md", "---\ra: 1\r---\r"),
  ])
  func aCarriageReturnAloneIsNamed(name: String, text: String) {
    let error = #expect(throws: FormatError.self) { try value(of: text, named: name) }
    #expect(error?.description.contains("carriage return alone at line 1, column 4") == true)
  }

  @Test func noBreakSpacesInINIAreBlanks() throws {
    let text = "a\u{A0}=\u{A0}1\u{A0}\nb = \n"
    #expect(try value(of: text, named: "a.ini") == "{'a':'1','b':''}")
    #expect(try edit(text, named: "a.ini", "a", "2") == text.replacing("1", with: "2"))
  }

  @Test func readingYAMLAgainAndAgainTakesNoMoreStack() async {
    _ = syntax(of: "a.yml")
    let count = await withCheckedContinuation { continuation in
      let thread = Thread {
        continuation.resume(
          returning: (0..<5000).count { _ in (try? YAMLSyntax().read([UInt8]("a".utf8))) != nil })
      }
      thread.stackSize = 256 << 10
      thread.start()
    }
    #expect(count == 5000)
  }

  @Test func frontMatterIsReadAsLibyamlReadsIt() throws {
    var random = SeededRandom()
    _ = syntax(of: "a.yml")
    let sample =
      KeyedEditTests.yaml
      + "q: \"a\\t\n  b\"\nf: >-\n  a\n\n   b\n  c\nm: {a: [b c, 'd']}\np: a\n  b\n"
    let tally = Tally(expecting: ["read by both"])
    for _ in 0..<rounds(1000) {
      let text = Self.mutated(sample, random: &random)
      guard let own = try? YAMLSyntax(isFrontMatter: true).read(text),
        let full = try? YAMLSyntax().read(text)
      else { continue }
      #expect(own.root == full.root, "\(text.text.debugDescription)")
      tally.count("read by both")
    }
    try tally.requireEveryKind()
  }
}
