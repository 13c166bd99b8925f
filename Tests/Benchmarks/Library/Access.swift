import Docwatch
import DocwatchStorage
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
  // As in most apps, the wrappers name no container and no store.
  InjectedValues.global.container = container
  @Document("text.md") var text
  @Document("list.json") var list = TodoList(items: [])
  @Preference(\Settings.fontSize) var fontSize
  let plain = Plain()

  for (name, size) in [("100 B of text", 100), ("10 MB of text", 10_000_000)] {
    let values = [prose(size: size), prose(size: size + 1)]
    compare("Assigning", name, { text = values[$0 & 1] }, { plain.text = values[$0 & 1] })
    compare("Reading", name, { _ in consume(text) }, { _ in consume(plain.text) })
  }
  @Document("isolated.md", isolatedTo: HostExecutor { _ in }) var isolated
  let short = [prose(size: 100), prose(size: 101)]
  compare(
    "Assigning", "100 B of text, isolated", { isolated = short[$0 & 1] },
    { plain.text = short[$0 & 1] })
  compare(
    "Reading", "100 B of text, isolated", { _ in consume(isolated) }, { _ in consume(plain.text) })
  $isolated.revert()
  let alike = ["a", "b"].map { prose(size: 10_000_000) + $0 }
  compare(
    "Assigning", "10 MB that differ in the last byte", { text = alike[$0 & 1] },
    { plain.text = alike[$0 & 1] })
  $text.revert()

  let items = (0..<10_000).map { TodoList.Item(id: $0, title: "Item \($0)") }
  let today = TodoList(items: items)
  let lists = [
    ("10,000 JSON items", [today, TodoList(items: items, title: "Later")]),
    ("10,000 JSON items to themselves", [today, today]),
    ("10,000 equal JSON items, built apart", [today, TodoList(items: items.map { $0 })]),
  ]
  for (name, values) in lists {
    compare("Assigning", name, { list = values[$0 & 1] }, { plain.list = values[$0 & 1] })
  }
  compare("Reading", "10,000 JSON items", { _ in consume(list) }, { _ in consume(plain.list) })
  $list.revert()

  compare("Assigning", "a preference", { fontSize = $0 & 1 }, { plain.fontSize = $0 & 1 })
  compare("Reading", "a preference", { _ in consume(fontSize) }, { _ in consume(plain.fontSize) })
}

/// Takes turns between the two, so that both meet the same disturbances.
private func compare(
  _ action: String, _ name: String, _ ours: (Int) -> Void, _ plain: (Int) -> Void
) {
  for _ in 0..<9 {
    report(action, name, "docwatch", value: secondsEach(ours))
    report(action, name, "baseline", value: secondsEach(plain))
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
