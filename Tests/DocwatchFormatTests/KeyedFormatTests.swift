import DocwatchFormats
import DocwatchYAML
import Foundation
import Testing

extension DocumentFormat {
  func read(_ text: String) throws -> Value { try decode(Data(text.utf8)) }
  func text(of value: Value) throws -> String { String(decoding: try encode(value), as: UTF8.self) }

  /// The file after the app has made a change and saved.
  func saving(_ text: String, _ change: (inout Value) -> Void) throws -> String {
    var value = try read(text)
    change(&value)
    let saved = try encode(value, replacing: Data(text.utf8))
    #expect(try decode(saved) == value)
    return String(decoding: saved, as: UTF8.self)
  }

  func complaint(about text: String) -> String {
    "\(#expect(throws: (any Error).self) { try read(text) } ?? CancellationError())"
  }
}

/// The format for files with this extension.
func keyedFormat<Value>(
  _ name: String, _ options: CodingOptions = CodingOptions(), default value: Value
)
  -> KeyedFormat<Value>
{
  let format: KeyedFormat<Value> =
    switch name {
    case "toml": .toml(options)
    case "yaml": .yaml(options)
    case "ini": .ini(options)
    case "env": .dotenv(options)
    default: .json(options)
    }
  return format.withDefault(value)
}

struct KeyedFormatTests {
  private struct Flat: Codable, Equatable {
    var name: String = "a"
    var port: Int = 80
    var ratio: Double = 1
    var debug: Bool = false
    var hosts: [String] = []
    var since: Date?
    var limit: Int?
  }

  private struct Nested: Codable, Equatable {
    struct Database: Codable, Equatable {
      var host: String = "localhost"
      var pool: Int = 4
    }

    var database: Database = Database()
    var title: String = ""
    var timeout: Int? = 30
  }

  @Test(arguments: ["json", "toml", "yaml", "ini", "env"])
  func aValueReadsBackFromANewFileAndFromAnEditedOne(name: String) throws {
    let format = keyedFormat(name, default: Flat())
    for text in ["no", "1.10", "null", "", "é #1", "a: b", "true", "0x10", "it's \"so\"", "$HOME"] {
      let value = Flat(
        name: text, port: -1, ratio: 1e-7, debug: true, hosts: ["a b", "1"],
        since: Date(timeIntervalSince1970: 1_767_607_200.25), limit: 0)
      #expect(try format.decode(format.encode(value)) == value)
      let edited = try format.saving(format.text(of: Flat())) { $0 = value }
      #expect(try format.read(format.saving(edited) { $0 = Flat() }) == Flat())
    }
    #expect(try format.read("") == Flat())
  }

  @Test(arguments: [
    ("toml", "# Mine\r\nport  =  0x50 # web\r\nother = [1]\r\n", "0x50"),
    ("yaml", "\u{FEFF}# Mine\nport:   80 # web\nother: &a [1]\nmore: *a\n", "80"),
    ("ini", "; Mine\nport: 80 ; web\ndebug = no\n[other]\na = é\n", "80"),
    ("env", "# Mine\nexport port=80 # web\nOTHER='a b'\ndebug=0", "80"),
  ])
  func aSaveChangesOnlyTheValue(name: String, text: String, old: String) throws {
    let format = keyedFormat(name, default: Flat())
    #expect(try format.read(text) == Flat())
    #expect(try format.saving(text) { $0.port = 81 } == text.replacing(old, with: "81"))
  }

  @Test(arguments: [
    ("toml", "title = \"\"\ntimeout = 30\n\n[database]\nhost = \"localhost\"\npool = 4\n"),
    ("yaml", "database:\n  host: localhost\n  pool: 4\ntitle: \"\"\ntimeout: 30\n"),
    ("ini", "title =\ntimeout = 30\n\n[database]\nhost = localhost\npool = 4\n"),
  ])
  func aNewFileIsAsAPersonWouldWriteIt(name: String, text: String) throws {
    let written = try keyedFormat(name, default: Nested()).text(of: Nested())
    #expect(written == text)
  }

  @Test(arguments: [
    ("toml", "[database]\npool = \"secret\"\n", 8), ("yaml", "database:\n  pool: secret\n", 9),
    ("ini", "[database]\npool = secret\n", 8),
  ])
  func anErrorGivesThePlaceAndNotTheValue(name: String, text: String, column: Int) {
    #expect(
      keyedFormat(name, default: Nested()).complaint(about: text)
        == "Expected a whole number that fits Int at line 2, column \(column) (key path database.pool)."
    )
  }

  @Test func inYAMLTheSwiftTypeDecides() throws {
    let format = keyedFormat("yaml", default: Flat())
    let text = "name: 1.10\ndebug: no\nhosts: [no, 1.10, true, 007, ~]\nratio: .inf\nport: 80\n"
    let expected = Flat(name: "1.10", ratio: .infinity, hosts: ["no", "1.10", "true", "007", "~"])
    #expect(try format.read(text) == expected)
    #expect(try format.saving(text) { $0.port = 1 } == text.replacing("80", with: "1"))
    #expect(try format.saving("name: 1.10\n") { $0.name = "1.1" } == "name: \"1.1\"\n")
    #expect(try format.saving("") { $0.ratio = -.infinity }.contains("ratio: -.inf\n"))
    #expect(format.complaint(about: "port: '80'").hasPrefix("Expected a whole number"))
    let nested = keyedFormat("yaml", default: Nested())
    #expect(try nested.read("database:\n  # pool: 1\n") == Nested())
  }

  @Test func aSharedYAMLValueChangesAlone() throws {
    let format = keyedFormat("yaml", default: [String: Nested.Database]())
    let text = "a: &a\n  host: h # why\n  pool: 1\n  extra: x\nb:\n  <<: *a\nc: *a\n"
    let inherited = try format.saving(text) { $0["b"]?.pool = 2 }
    #expect(inherited.contains("<<: *a\n") && inherited.hasSuffix("c: *a\n"))
    let anchored = try format.saving(text) { $0["a"]?.pool = 2 }
    #expect(anchored.contains("# why") && anchored.ranges(of: "extra: x").count == 2)
  }

  @Test func textFormatsReadListsSwitchesAndEmptyValues() throws {
    let text = "hosts = a, b\n  c\ndebug\nlimit =\nport = +8\n"
    #expect(
      try keyedFormat("ini", default: Flat()).read(text)
        == Flat(port: 8, debug: true, hosts: ["a", "b", "c"]))
  }

  @Test func whatASyntaxCannotHoldIsRefusedByItsKey() {
    func complaint<Value>(_ format: KeyedFormat<Value>, _ value: Value) -> String {
      "\(#expect(throws: FormatError.self) { try format.encode(value) } ?? FormatError(""))"
    }
    #expect(
      complaint(keyedFormat("toml", default: Nested()), Nested(timeout: nil))
        == "TOML has no null, and a missing key would be read as its default (key path timeout).")
    #expect(complaint(keyedFormat("env", default: Nested()), Nested()).hasSuffix("path database)."))
    #expect(
      complaint(keyedFormat("ini", default: Flat()), Flat(hosts: ["a,b"])).hasSuffix("hosts)."))
  }

  @Test(arguments: [("yaml", "port: 1\n"), ("ini", "port = 1\n"), ("env", "port=1\n")])
  func preferencesHoldOnlyWhatDiffersAndSurviveAMistake(name: String, text: String) throws {
    let format = PreferencesFormat(keyedFormat(name, default: Flat()), defaults: Flat())
    #expect(try format.saving("") { $0.values.port = 1 } == text)
    let mistaken = text.replacing("1", with: "x")
    #expect(try format.read(mistaken).mistakes.count == 1)
    let reset = try format.saving(mistaken) { $0 = PreferencesFile(Flat(limit: 1)) }
    #expect(reset == text.replacing("port", with: "limit"))
  }

  @Test func tomlKeepsItsOwnTypes() throws {
    let value = Flat(since: Date(timeIntervalSince1970: 1_767_607_200))
    let text = try keyedFormat("toml", default: Flat()).text(of: value)
    #expect(text.contains("ratio = 1.0\n") && text.contains("since = 2026-01-05T10:00:00Z\n"))
  }

  @Test(arguments: ["toml", "yaml", "ini", "env"])
  func editsOfDifferentKeysMerge(name: String) {
    let format = keyedFormat(name, default: Flat())
    let base = Flat(hosts: ["a"])
    let merged = format.merge(
      base: base, mine: Flat(port: 1, hosts: ["b", "a"]),
      theirs: Flat(name: "n", hosts: ["a", "c"]))
    #expect(
      merged.value == Flat(name: "n", port: 1, hosts: ["b", "a", "c"]) && !merged.hasConflict)
    #expect(format.merge(base: base, mine: Flat(port: 1), theirs: Flat(port: 2)).hasConflict)
  }
}
