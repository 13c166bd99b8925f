import DocwatchFormats
import DocwatchMerge
import Testing

/// `set` and `unset` change only the bytes of what changed.
@Suite struct KeyedEditTests {
  /// A key, its new value or nil to remove it, and the text that is replaced by other text.
  typealias Case = (key: String, value: String?, old: String, new: String)

  static let toml: String = """
    # Café
    title = 'old' # why
    when = 2026-01-01
    site.name = "x"

    [deps]
    log  =  "0.4"
    rand = { version = "1", default = false }
    list = [
      1, # one
      2,
    ]

    [[bin]]
    name = "a"

    [tool.black]
    width = 0x10

    """

  static let yaml: String = """
    # Café
    name: 'old' # why
    empty:
    web:
        image: nginx
        ports: [80, 443]
        run: | # script
            a
            b
    steps:
    - uses: x
      with: 1
    # last
    - y

    """

  static let ini: String =
    "; Café\ntop = 1\n\n[main]\nname: \"old\" ; why\nlist =\n  a\n  b\nflag\n\n[a.b]\nx=1\n"
  static let env: String = "# Café\nexport A=1 # why\nB=\"two words\"\nC='x'\nD=\n"

  private func check(_ sample: String, named name: String, _ example: Case) throws {
    try #require(sample.contains(example.old))
    let expected = sample.replacing(example.old, with: example.new, maxReplacements: 1)
    let forms: [(String) -> String] = [
      { $0 }, { "\u{FEFF}" + $0.replacing("\n", with: "\r\n") }, { String($0.dropLast()) },
    ]
    for saved in forms {
      let edited = try edit(saved(sample), named: name, example.key, example.value)
      #expect(Array(edited.utf8) == Array(saved(expected).utf8), "\(edited)")
    }
  }

  @Test(
    arguments: [
      ("title", "new", "'old'", "'new'"), ("title", "it's", "'old'", "\"it's\""),
      ("when", "2027-02-03", "2026-01-01", "2027-02-03"),
      ("site.url", "u", "\"x\"\n", "\"x\"\nsite.url = \"u\"\n"),
      ("deps.log", "5", "\"0.4\"", "5"), ("deps.rand.default", nil, ", default = false", ""),
      ("deps.list[2]", "3", "  2,\n", "  2,\n  3,\n"), ("deps.list[0]", nil, "  1, # one\n", ""),
      ("deps.new", "{\"v\": 1}", "2,\n]\n", "2,\n]\nnew = { v = 1 }\n"),
      ("bin[1].name", "b", "\"a\"\n", "\"a\"\n\n[[bin]]\nname = \"b\"\n"),
      ("bin[0]", nil, "\n[[bin]]\nname = \"a\"\n", ""),
      ("site.name", nil, "site.name = \"x\"\n", ""),
      ("tool.isort.on", "true", "0x10\n", "0x10\n\n[tool.isort]\non = true\n"),
      ("tool.on", "true", "0x10\n", "0x10\n\n[tool]\non = true\n"),
      ("tool.black.width", "16", "0x10", "0x10"),
      ("a b", "1", "\"x\"\n", "\"x\"\n\"a b\" = 1\n"),
      ("tool", nil, "\n[tool.black]\nwidth = 0x10\n", ""),
    ] as [Case])
  func inTOML(example: Case) throws { try check(Self.toml, named: "a.toml", example) }

  @Test(
    arguments: [
      ("name", "it's", "'old'", "'it''s'"),
      ("name", "{\"a\": [1]}", " 'old' # why\n", " # why\n    a:\n    - 1\n"),
      ("empty", "no", "empty:", "empty: \"no\""),
      ("empty.a", "1", "empty:\n", "empty:\n    a: 1\n"),
      ("web.image", "a: b", "nginx", "\"a: b\""), ("web.ports[2]", "a,b", "443]", "443, \"a,b\"]"),
      ("web.run", "a\nc\n", "        b\n", "        c\n"),
      ("web.new", "x", "        b\n", "        b\n    new: x\n"),
      ("web.run", "5", "| # script\n        a\n        b\n", "5 # script\n"),
      ("steps[0].uses", nil, "uses: x\n  with", "with"), ("steps[1]", nil, "# last\n- y\n", ""),
      ("steps[2].a", "1", "- y\n", "- y\n- a: 1\n"),
      ("steps", "[]", "\n- uses: x\n  with: 1\n# last\n- y", " []"),
      ("steps[0]", "z", "uses: x\n  with: 1", "z"), ("name", nil, "name: 'old' # why\n", ""),
    ] as [Case])
  func inYAMLAndFrontMatter(example: Case) throws {
    try check(Self.yaml, named: "a.yaml", example)
    try check("---\n" + Self.yaml + "---\n# Text\n", named: "a.md", example)
  }

  @Test(
    arguments: [
      ("top", "2", "= 1", "= 2"), ("main.name", "new", "old", "new"),
      ("main.list", "\na\nc", "  b", "  c"),
      ("main.flag", "on", "flag", "flag = on"), ("a.b.y.z", "#fff", "x=1\n", "x=1\ny.z=#fff\n"),
      ("new.k", "v", "x=1\n", "x=1\n\n[new]\nk = v\n"),
      ("second", "2", "top = 1\n", "top = 1\nsecond = 2\n"),
      ("main.list", nil, "list =\n  a\n  b\n", ""), ("a.b", nil, "\n[a.b]\nx=1\n", ""),
    ] as [Case])
  func inINI(example: Case) throws { try check(Self.ini, named: "a.ini", example) }

  @Test(
    arguments: [
      ("A", "2", "=1", "=2"), ("A", "a b", "=1", "=\"a b\""),
      ("B", "$(x)", "\"two words\"", "'$(x)'"),
      ("C", "it's $5", "'x'", "\"it's \\$5\""), ("D", "[1]", "D=", "D=\"[1]\""),
      ("E.F", "x", "D=\n", "D=\nE.F=x\n"),
      ("A", nil, "export A=1 # why\n", ""),
    ] as [Case])
  func inDotenv(example: Case) throws { try check(Self.env, named: ".env.local", example) }

  @Test(arguments: [
    ("a.toml", "[a]\nb = 1\n"), ("a.yml", "a:\n  b: 1\n"), ("a.ini", "[a]\nb = 1\n"),
    (".env", "a.b=1\n"),
    ("a.md", "---\na:\n  b: 1\n---\n"),
  ])
  func aFileIsStarted(name: String, expected: String) throws {
    #expect(try edit("", named: name, "a.b", "1") == expected)
  }

  @Test func otherReadersConventionsAreKept() throws {
    #expect(try edit("+++\nt = 1\n+++\nx", named: "a.md", "t", "2") == "+++\nt = 2\n+++\nx")
    #expect(try edit("lr: 0.1\n", named: "a.yml", "lr", "1e-5") == "lr: 1.0e-5\n")
    #expect(try value(of: #"A='it'\''s'"#, named: ".env") == "{'A':'it's'}")
  }

  @Test func aDottedKeyIsFlatAmongFlatKeys() throws {
    #expect(try edit(#"{"a.b": 1}"#, named: "a.json", "c.d", "2") == #"{"a.b": 1, "c.d": 2}"#)
    #expect(try edit("a.b: 1\n", named: "a.yml", "a.c", "2") == "a.b: 1\na.c: 2\n")
    #expect(try edit("a.b = 1\n", named: "a.toml", "c.d", "2") == "a.b = 1\nc.d = 2\n")
  }

  @Test func aChangeOfTypeIsWarnedOf() throws {
    let file = try KeyedFile(Array("v = \"1.10\"\n".utf8), syntax: syntax(of: "a.toml"))
    let warnings = try [false, true].map {
      try file.setting(ValuePath("v"), to: Array("1.20".utf8), asString: $0).warnings
    }
    #expect(
      warnings == [
        ["The value was a string, and is now a float. Use --string to keep it a string."], [],
      ])
  }

  @Test(arguments: [
    ("a.yml", "a: &x {k: 1}\nb: *x\n", "a.k", "2", "through an alias"),
    ("a.yml", "a: &x {k: 1}\nb: *x\n", "b.k", "2", "through an alias"),
    ("a.toml", "a = { b.c = 1 }\n", "a.d", "2", "cannot be made in place"),
    ("a.toml", "a = 1\n", "a", "null", "TOML has no null"),
    ("a.ini", "a = 1\n", "a", " x", "INI cannot hold"),
    ("a.ini", "a = 1\n", "b=c", "x", "cannot have '='"),
    ("a.ini", "Key = 1\n", "key", "x", "cannot be made in place"),
    ("a.ini", "k =\n  a\n  # why\n  b\n", "k", "c", "cannot be made in place"),
    ("a.yml", "a: 1\n---\n", "a", "2", "several documents"),
    (".env", "", "a b", "x", "A name in .env"),
  ])
  func whatIsNotSafeIsRefused(
    name: String, text: String, key: String, value: String, message: String
  ) {
    let error = #expect(throws: FormatError.self) { try edit(text, named: name, key, value) }
    #expect(error?.description.contains(message) == true)
  }
}
