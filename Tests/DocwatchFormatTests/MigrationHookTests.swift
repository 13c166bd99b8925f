import DocwatchFormats
import Foundation
import Testing

struct MigrationHookTests {
  private struct Config: Codable, Equatable {
    struct Server: Codable, Equatable {
      var port: Int = 0
    }

    var title: String = ""
    var milliseconds: Int = 0
    var debug: Bool = false
    var server: Server = Server()
  }

  private static let options: CodingOptions = CodingOptions(unknownKeys: .refuse) { tree in
    try tree.rename("name", to: "title")
    try tree.move("port", to: "server.port")
    try tree.convert("seconds") { (seconds: Int) in seconds * 1000 }
    try tree.rename("seconds", to: "milliseconds")
  }

  @Test(arguments: [
    (
      "toml", "# Shown\nname = 'a' # short\n# Web\nport = 80\nseconds = 2 # wait\ndebug = false\n",
      "# Shown\ntitle = 'a' # short\nmilliseconds = 2000 # wait\ndebug = true\n\n[server]\n# Web\nport = 80\n"
    ),
    (
      "yaml", "# Shown\nname: a # short\n# Web\nport: 80\nseconds: 2 # wait\ndebug: false\n",
      "# Shown\ntitle: a # short\nmilliseconds: 2000 # wait\ndebug: true\nserver:\n  # Web\n  port: 80\n"
    ),
    (
      "ini", "; Shown\r\nname = a ; short\r\n; Web\r\nport = 80\r\nseconds = 2\r\ndebug = off\r\n",
      "; Shown\r\ntitle = a ; short\r\nmilliseconds = 2000\r\ndebug = true\r\n\r\n[server]\r\n; Web\r\nport = 80\r\n"
    ),
    (
      "json",
      "{\n  // Shown\n  \"name\": \"a\", // short\n  \"port\": 80, /* Web */\n  \"seconds\": 2,\n  \"debug\": false\n}",
      "{\n  // Shown\n  \"title\": \"a\", // short\n  \"milliseconds\": 2000,\n  \"debug\": true,\n  \"server\": {\n    \"port\": 80 /* Web */\n  }\n}"
    ),
  ])
  func itRenamesMovesAndConvertsWithTheComments(name: String, old: String, new: String) throws {
    let format = keyedFormat(name, Self.options, default: Config())
    #expect(try format.read(old) == Config(title: "a", milliseconds: 2000, server: .init(port: 80)))
    #expect(try format.saving(old) { _ in } == old)
    #expect(try format.saving(old) { $0.debug = true } == new)
  }

  @Test func anErrorHasTheLineOfTheFileAsItIs() {
    #expect(
      keyedFormat("toml", Self.options, default: Config()).complaint(
        about: "name = 'a'\n\nport = 'x'\n")
        == "Expected a whole number that fits Int at line 3, column 8 (key path server.port).")
  }

  @Test func aNameThatIsTakenDestroysNeitherValue() throws {
    var options = Self.options
    options.unknownKeys = .keep
    let text = "name = 'old'\ntitle = 'new'\ndebug = false\n"
    let saved = try keyedFormat("toml", options, default: Config()).saving(text) { $0.debug = true }
    #expect(saved == text.replacing("false", with: "true"))
  }

  @Test func itChangesEachElement() throws {
    struct Item: Codable, Equatable {
      var title: String
      var tags: [String]
    }
    let options = CodingOptions { tree in
      try tree.forEach(in: "items") { item in
        try item.rename("name", to: "title")
        try item.convert("tags") { (tag: String) in [tag] }
        if !item.contains("tags") { try item.set([String](), at: "tags") }
        if try item.value(at: "stale") == true { try item.remove("stale") }
      }
    }
    let text =
      "items:\n  - name: a # first\n    tags: x\n    stale: true\n  # second\n  - name: b\n    own: 1\n"
    let saved = try keyedFormat("yaml", options, default: [String: [Item]]()).saving(text) {
      $0["items"]?[1].title = "c"
    }
    #expect(
      saved
        == "items:\n  - title: a # first\n    tags:\n      - x\n  # second\n  - title: c\n    own: 1\n    tags: []\n"
    )
  }

  @Test func oneThatWouldMisreadItsOwnResultInYAMLIsNotSaved() throws {
    let options = CodingOptions {
      try $0.convert("milliseconds") { (old: String) in old == "long" ? 2 : 0 }
    }
    let format = keyedFormat("yaml", options, default: Config())
    #expect(throws: FormatError.self) {
      try format.encode(
        Config(milliseconds: 2, debug: true), replacing: Data("milliseconds: long\n".utf8))
    }
  }

  @Test func oneThatWouldConvertAValueOnEverySaveIsRefused() {
    let options = CodingOptions { try $0.convert("milliseconds") { (old: Int) in old * 1000 } }
    #expect(
      keyedFormat("toml", options, default: Config()).complaint(about: "milliseconds = 2")
        == "The migration changes again what it has already changed (key path milliseconds).")
  }
}
