import Docwatch
import Foundation
import Observation

private struct TodoList: Codable, Equatable {
  struct Item: Codable, Equatable {
    var id: Int
    var title: String
  }

  var items: [Item]
  var title: String = "Today"
}

private struct Settings: Preferences {
  var fontSize: Int = 13
  var theme: String = "light"
}

/// The baseline. It is not generic, since that would make it many times slower.
@Observable private final class Plain {
  var text: String = ""
  var list: TodoList = TodoList(items: [])
  var fontSize: Int = 13
}

/// Reads and assignments through the wrappers, beside those of a plain `@Observable` property.
func measureAccess(in container: DocumentContainer) throws {
  let plain = Plain()
  @Document("text.md", in: container) var text
  @Document("list.json", in: container) var list = TodoList(items: [])
  @Preference(\Settings.fontSize, store: PreferenceStore(in: container)) var fontSize

  let (small, large) = (prose(size: 100), prose(size: 10_000_000))
  let texts = [
    ("100 B of text", [small, small + "a"]), ("10 MB of text", [large, large + "a"]),
    ("10 MB of text, only the last byte differs", [large + "a", large + "b"]),
  ]
  for (name, values) in texts {
    compare(name, "assign", { text = values[$0 & 1] }, { plain.text = values[$0 & 1] })
    compare(name, "read", { _ in consume(text) }, { _ in consume(plain.text) })
  }
  $text.revert()

  let items = (0..<10_000).map { TodoList.Item(id: $0, title: "Item \($0)") }
  let today = TodoList(items: items)
  let lists = [
    ("JSON of 10,000 items", [today, TodoList(items: items, title: "Later")]),
    ("JSON of 10,000 items, the value it has", [today, today]),
    (
      "JSON of 10,000 items, an equal value built apart",
      [today, TodoList(items: items.map { $0 })]
    ),
  ]
  for (name, values) in lists {
    compare(name, "assign", { list = values[$0 & 1] }, { plain.list = values[$0 & 1] })
    compare(name, "read", { _ in consume(list) }, { _ in consume(plain.list) })
  }
  $list.revert()

  compare("A preference", "assign", { fontSize = $0 & 1 }, { plain.fontSize = $0 & 1 })
  compare("A preference", "read", { _ in consume(fontSize) }, { _ in consume(plain.fontSize) })
}

/// Takes turns between the two, so that both meet the same disturbances.
private func compare(
  _ name: String, _ action: String, _ ours: (Int) -> Void, _ plain: (Int) -> Void
) {
  for _ in 0..<9 {
    report(name, action, "docwatch", value: secondsEach(ours))
    report(name, action, "baseline", value: secondsEach(plain))
  }
}

private func secondsEach(_ work: (Int) -> Void) -> Double {
  var count = 2
  while true {
    let total = seconds { for index in 0..<count { work(index) } }
    if total > 0.005 { return total / Double(count) }
    count *= 2
  }
}

@inline(never) @_optimize(none) private func consume<Value>(_ value: Value) {}
