import DocwatchFormats
import Foundation
import TestSupport
import Testing

private struct Settings: Codable, Equatable {
  struct Window: Codable, Equatable {
    var width: Int = 80
    var height: Int = 24
  }

  struct Item: Codable, Equatable {
    var id: Int
    var title: String
  }

  enum Fill: Codable, Equatable {
    case none
    case color(name: String)
    case image(path: String)
  }

  enum Theme: String, Codable {
    case light
    case dark
  }

  var size: Double = 13
  var window: Window = Window()
  var proxy: String? = "auto"
  var note: String?
  var keys: [String: Int] = ["save": 1]
  var tags: Set<String> = []
  var themes: [Theme: Int] = [:]
  var items: [Item] = []
  var fill: Fill = .none
  var theme: Theme = .light
}

/// JSON written with single quotes for double ones.
private func file(_ text: String) -> Data { Data(text.replacing("'", with: "\"").utf8) }

@Suite struct JSONFormatTests {
  private let format: JSONFormat<Settings> = JSONFormat().withDefault(Settings())

  private func save(_ text: String, _ change: (inout Settings) -> Void) throws -> String {
    var value = try format.decode(file(text))
    change(&value)
    let saved = try format.encode(value, replacing: file(text))
    #expect(try format.decode(saved) == value)
    return String(decoding: saved, as: UTF8.self).replacing("\"", with: "'")
  }

  private func merge(
    from base: Settings = Settings(), mine: (inout Settings) -> Void,
    theirs: (inout Settings) -> Void
  ) -> MergeResult<Settings> {
    var sides = (base, base)
    mine(&sides.0)
    theirs(&sides.1)
    return format.merge(base: base, mine: sides.0, theirs: sides.1)
  }

  @Test func everyFormReadsAlikeAndIsKept() throws {
    let texts = [14, 15].map { "// é\r\n{\r\n  \"size\": \($0), /* pt */\r\n}" }
    for (old, new) in zip(encodings(of: texts[0]), encodings(of: texts[1])) {
      #expect(try format.decode(old) == Settings(size: 14))
      #expect(try format.encode(Settings(size: 15), replacing: old) == new)
    }
  }

  @Test(arguments: ["", " \n", "// nothing yet"]) func aBlankFileIsTheDefault(text: String) throws {
    #expect(try format.decode(file(text)) == Settings())
    #expect(try save(text) { $0.size = 1 }.hasPrefix(text))
    #expect(throws: (any Error).self) { try JSONFormat<Settings>().decode(file(text)) }
  }

  @Test func fieldsTakeTheirDefaultsAndDictionaryEntriesDoNot() throws {
    let value = try format.decode(file("{'window': {'width': 1}, 'keys': {}}"))
    #expect(value == Settings(window: Settings.Window(width: 1), keys: [:]))
  }

  @Test func aSaveChangesOnlyWhatChanged() throws {
    let text = "{\n\t'other': 1e3, // kept\n\t'theme': 'dark',\n\t'size': 13.50\n}"
    #expect(try save(text) { $0.theme = .light } == text.replacing("dark", with: "light"))
    #expect(
      try save("{'size': 1}") { $0.window.width = 2 } == "{'size': 1, 'window': {'width': 2}}")
  }

  @Test func nilIsNullOnlyWhereTheDefaultIsNot() throws {
    #expect(
      try save("{'note': 'x', 'proxy': 'y'}") { ($0.note, $0.proxy) = (nil, nil) }
        == "{'proxy': null}")
    #expect(try format.decode(format.encode(Settings(proxy: nil))).proxy == nil)
  }

  @Test func unknownKeysMoveWithTheirElement() throws {
    let saved = try save("{'items': [{'id': 1, 'title': 'a', 'x': 0}, {'id': 2, 'title': 'b'}]}") {
      $0.items[0].title = "A"
      $0.items.reverse()
    }
    #expect(saved == "{'items': [{'id': 2, 'title': 'b'}, {'id': 1, 'title': 'A', 'x': 0}]}")
  }

  @Test func setsAndDictionariesKeepTheOrderOfTheFile() throws {
    let saved = try save("{'tags': ['z', 'b', 'a'], 'themes': ['light', 1, 'dark', 2]}") {
      $0.tags = ["a", "z", "d", "c"]
      $0.themes[.dark] = 3
    }
    #expect(saved == "{'tags': ['z', 'a', 'c', 'd'], 'themes': ['light', 1, 'dark', 3]}")
  }

  @Test func anEnumChangesItsCase() throws {
    #expect(
      try save("{'fill': {'none': {}}}") { $0.fill = .color(name: "red") }
        == "{'fill': {'color': {'name': 'red'}}}")
  }

  @Test(arguments: [
    (
      "{\n 'window': {'width': 'secret'}}",
      "Expected a whole number that fits Int at line 2, column 22 (key path window.width)."
    ),
    (
      "{'theme': 'secret'}",
      "The value is not one of those allowed at line 1, column 11 (key path theme)."
    ),
    (
      "{'items': [{'id': 1}]}",
      "A required key is missing from the object at line 1, column 12 (key path items[0].title)."
    ),
  ])
  func errorsGiveThePlaceAndNotTheContent(text: String, message: String) {
    let error = #expect(throws: (any Error).self) { try format.decode(file(text)) }
    #expect(error.map { "\($0)" } == message)
  }

  @Test func setsAndDictionariesMergeByMember() {
    let merged = merge(from: Settings(tags: ["a", "b"], themes: [.light: 1, .dark: 1])) {
      ($0.tags, $0.themes[.light]) = (["b", "m"], nil)
    } theirs: {
      ($0.tags, $0.themes[.dark]) = (["b", "t"], 2)
    }
    #expect(merged.value == Settings(tags: ["b", "m", "t"], themes: [.dark: 2]))
    #expect(!merged.hasConflict)
  }

  @Test func twoCasesOfAnEnumConflictAndTheRestMerges() {
    let merged = merge(
      mine: { $0.fill = .color(name: "m") }, theirs: { ($0.fill, $0.size) = (.image(path: "t"), 1) }
    )
    #expect(merged.value == Settings(size: 1, fill: .color(name: "m")))
    #expect(merged.hasConflict)
  }

  @Test func anySeriesOfSavesReadsBackAndKeepsWhatItDoesNotKnow() throws {
    var random = SeededRandom()
    var text = "{ // top\n  'unknown': [1.0] // end\n}\n"
    let fields = [
      "size", "window", "optionals", "keys", "tags", "themes", "items", "order", "fill",
    ]
    let tally = Tally(expecting: fields)
    for _ in 0..<rounds(300) {
      let (word, number) = (random.pick(["a", "b", "save", "\\\n\u{1}é"]), random.below(4))
      let (before, field) = (text, random.below(fields.count))
      text = try save(text) { value in
        switch field {
        case 0: value.size = Double.random(in: -1e20...1e20, using: &random)
        case 1: value.window.height = number
        case 2: (value.proxy, value.note) = (random.pick([nil, word]), random.pick([nil, word]))
        case 3: value.keys[word] = random.pick([nil, number])
        case 4: value.tags.formSymmetricDifference([word])
        case 5: value.themes[random.pick([.light, .dark])] = random.pick([nil, number])
        case 6: value.items = value.items.suffix(3) + [Settings.Item(id: number, title: word)]
        case 7: value.items.shuffle(using: &random)
        default: value.fill = random.pick([.none, .color(name: word), .image(path: word)])
        }
      }
      #expect(text.hasPrefix("{ // top\n") && text.contains(/'unknown': \[1\.0\],? \/\/ end/))
      tally.count(fields[field], if: text != before)
    }
    try tally.requireEveryKind()
  }

  /// Its `selected` is read as one of its items.
  private struct Playlist: Codable, Equatable {
    var items: [Settings.Item]
    var selected: Int

    init(from decoder: any Decoder) throws {
      let members = try decoder.container(keyedBy: CodingKeys.self)
      items = try members.decode([Settings.Item].self, forKey: .items)
      selected = min(try members.decode(Int.self, forKey: .selected), max(0, items.count - 1))
    }
  }

  @Test func aSaveInALongArrayChangesOnlyWhatWasEdited() throws {
    let items = (0..<1200).map {
      "{\"id\": \($0), \"title\": \"t\"\($0 % 500 == 7 ? ", \"x\": 1" : "")}"
    }
    let text = "{\"selected\": 5, \"items\": [\(items.joined(separator: ",\n"))]}"
    let format = JSONFormat<Playlist>()
    func saved(_ text: String, _ change: (inout Playlist) -> Void) throws -> String {
      var value = try format.decode(Data(text.utf8))
      change(&value)
      return String(decoding: try format.encode(value, replacing: Data(text.utf8)), as: UTF8.self)
    }
    #expect(
      try saved(text) { $0.items[507].title = "new" }
        == text.replacing("507, \"title\": \"t", with: "507, \"title\": \"new"))
    #expect(
      try saved(text) { $0.items.remove(at: 6) } == text.replacing(items[6] + ",\n", with: ""))
    let plain = text.replacing(", \"x\": 1", with: "")
    #expect(
      try saved(plain) { $0.selected = 0 }
        == plain.replacing("d\": 5, \"items", with: "d\": 0, \"items"))
  }
}
