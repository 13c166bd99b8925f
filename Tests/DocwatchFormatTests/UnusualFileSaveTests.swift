import DocwatchFormats
import Foundation
import Testing

/// Saves into what is valid, but harder to edit than a line for each key.
struct UnusualFileSaveTests {
  private struct Card: Codable, Equatable {
    var id: Int = 0
    var sub: [String: Int]?
  }

  private struct Board: Codable, Equatable {
    var todo: [Card] = []
    var done: [Card] = []
    var top: Card = Card()
    var hosts: [String] = []
  }

  private func saving(_ name: String, _ text: String, _ change: (inout Board) -> Void) throws
    -> String
  {
    try keyedFormat(name, default: Board()).saving(text, change)
  }

  @Test func anInlineTableWithDottedKeysKeepsItsUnknownOnes() throws {
    let text = "top = {id = 1, u = 1, sub.a = 2} # why\n"
    #expect(try saving("toml", text) { $0.top.sub = nil } == "top = { id = 1, u = 1 } # why\n")
    #expect(try saving("toml", text) { $0.top.sub?["a"] = 3 } == text.replacing("2", with: "3"))
    #expect(
      try saving("toml", text) { $0.top.sub?["b"] = 3 }
        == "top = { id = 1, u = 1, sub = { a = 2, b = 3 } } # why\n")
  }

  @Test func aNewInlineTableIsOnOneLine() throws {
    #expect(
      try saving("toml", "todo = [\n  { id = 1 },\n]\n") {
        $0.todo.append(Card(id: 2, sub: ["a": 1]))
      }
        == "todo = [\n  { id = 1 },\n  { id = 2, sub = { a = 1 } },\n]\n")
  }

  @Test func aSchemaDirectiveStaysOnTheFirstLine() throws {
    let saved = try saving("toml", "#:schema a.json\n[top]\nid = 1\n") { $0.hosts = ["a"] }
    #expect(saved == "#:schema a.json\nhosts = [\"a\"]\n\n[top]\nid = 1\n")
  }

  @Test func onlyTheAliasesOfAnAnchorThatGoesAreWrittenOut() throws {
    let text = "hosts: [&h a, *h]\ntodo:\n- &c\n  id: 1\n  u: 7\n- <<: *c\n  id: 2\ntop: *c\n"
    let removed = try saving("yaml", text) { $0.todo.removeFirst() }
    #expect(removed.hasPrefix("hosts: [&h a, *h]\n"))
    #expect(
      try value(of: removed, named: "a.yml")
        == "{'hosts':['a','a'],'todo':[{'u':7,'id':2}],'top':{'id':1,'u':7}}")
    #expect(try saving("yaml", text) { $0.todo.reverse() }.contains("u: 7"))
  }

  @Test func aCommentAboveALoneDashMovesWithItsElement() throws {
    let saved = try saving("yaml", "todo:\n  - id: 1\n  # why\n  -\n    id: 2\n") {
      $0.done = [$0.todo.removeLast()]
    }
    #expect(saved == "todo:\n  - id: 1\ndone:\n  # why\n  - id: 2\n")
  }

  @Test func aCommentWithinAnINIListStays() throws {
    let saved = try saving("ini", "hosts =\n  a\n  # why\n  b\n") { $0.hosts.append("c") }
    #expect(saved == "# why\nhosts = a,b,c\n")
  }

  @Test func aYAMLTemplateGetsOnlyWhatHasChanged() throws {
    #expect(try saving("yaml", "# hosts: []\n") { $0.top.id = 1 } == "# hosts: []\ntop:\n  id: 1\n")
    #expect(try saving("yaml", "top:\n") { $0.top.sub = ["a": 1] } == "top:\n  sub:\n    a: 1\n")
  }

  @Test(arguments: [
    ("ini", "[top]\npassword secret\n"), ("yaml", "top: {s:secret}"), ("env", "secret==\n"),
  ])
  func anUnknownKeyThatMayBeAValueIsNotShown(name: String, text: String) {
    let format = keyedFormat(name, CodingOptions(unknownKeys: .refuse), default: Board())
    let complaint = format.complaint(about: text)
    #expect(complaint.hasPrefix("There is an unknown key at line") && !complaint.contains("secret"))
  }
}
