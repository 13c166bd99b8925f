import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

struct BindingTests {
  private struct Item: Codable, Equatable, Identifiable {
    var id: Int
    var done: Bool = false
  }

  private struct Todo: Codable, Equatable {
    var title: String = "Today"
    var count: Int = 0
    var items: [Item] = [Item(id: 1), Item(id: 2)]
    var tags: [String] = ["a", "b"]
  }

  private let files: InMemoryFiles = InMemoryFiles(["n.md": "one\ntwo\n"])
  private let todo: DocumentHandle<Todo>
  private let note: DocumentHandle<String>

  init() throws {
    todo = try files.container.open("todo.json", default: Todo())
    note = try files.container.open("n.md", default: "")
  }

  @Test func partsAreReadAndWritten() {
    struct Row {
      @DocumentBinding var title: String
    }
    let row = Row(title: todo.binding.title)
    row.title += "!"
    todo.items[1].done.wrappedValue.toggle()
    #expect((todo.value.title, todo.value.items.map(\.done)) == ("Today!", [false, true]))
    files.clock.advance(by: .seconds(1))
    files.write(#"{"title": "Later"}"#, to: "todo.json")
    #expect(row.$title.wrappedValue == "Later")
  }

  @Test func changesInPlaceAreAtomic() {
    let count = todo.count
    DispatchQueue.concurrentPerform(iterations: 4) { _ in
      for _ in 0..<200 { count.wrappedValue += 1 }
    }
    #expect(todo.value.count == 800)
  }

  @Test func customAndConstantBindings() {
    let written = Recorder<Todo>()
    let custom = DocumentBinding(get: { Todo() }, set: written.add)
    custom.count.wrappedValue += 2
    #expect(written.all.map(\.count) == [2])
    let constant = DocumentBinding.constant(1)
    constant.wrappedValue = 2
    #expect(constant.wrappedValue == 1)
  }

  @Test func anElementIsFollowedByItsIDAndMayBeRemoved() {
    let (rows, tag) = (todo.items.elements(), todo.tags[1])
    files.write(#"{"items": [{"id": 2, "done": false}], "tags": []}"#, to: "todo.json")
    rows[0].done.wrappedValue = true
    tag.wrappedValue = "gone"
    #expect((rows[0].wrappedValue, tag.wrappedValue, todo.status) == (Item(id: 1), "b", .saved))
    rows[1].done.wrappedValue = true
    #expect(todo.value.items == [Item(id: 2, done: true)])
    // The view counted the elements before the edit, and asks for one after it.
    #expect(todo.tags[1].wrappedValue == "b")
  }

  @Test func noLostEditTypingKeepsWhatTheViewHasNotDrawn() {
    let (field, otherField) = (note.binding.editing(), note.binding.editing())
    var typed = field.wrappedValue
    files.write("ONE\ntwo\n", to: "n.md")
    #expect(otherField.wrappedValue == "ONE\ntwo\n")
    for key in ["t", "h"] {
      typed += key
      field.wrappedValue = typed
    }
    #expect(note.value == "ONE\ntwo\nth")
    // Once it has drawn the edit, it may undo it.
    field.wrappedValue = field.wrappedValue.lowercased()
    #expect(note.value == "one\ntwo\nth")
  }

  @Test(arguments: [false, true])
  func noLostEditTypingOverAnUndrawnEditLeavesACopy(isDiskFull: Bool) async throws {
    let field = note.binding.editing()
    files.write("theirs\ntwo\n", to: "n.md")
    field.wrappedValue = "mine\ntwo\n"
    files.saveFailure = isDiskFull ? .noSpace : nil
    await files.relaunch()
    files.saveFailure = nil
    #expect(try files.container.open("n.md", default: "").status == .conflicted)
    #expect(files.paths.map(files.text) == ["theirs\ntwo\n", "mine\ntwo\n"])
  }

  @Test func aDocumentThatIsAnArrayHasSafeElementsToo() throws {
    let items = try files.container.open("items.json", default: [Item(id: 1)])
    let done = [items[0].done, items.elements()[0].done]
    files.write("[]", to: "items.json")
    #expect(done.map(\.wrappedValue) == [false, false])
  }

  @Test func anEditingBindingsIndexMeansTheRowThatWasDrawn() {
    let editing = todo.binding.editing()
    #expect(editing.wrappedValue.items.count == 2)
    let items = [9, 1, 2].map { #"{"id": \#($0), "done": false}"# }.joined(separator: ",")
    files.write(#"{"items": [\#(items)]}"#, to: "todo.json")
    editing.items[0].done.wrappedValue = true
    #expect(todo.value.items == [Item(id: 9), Item(id: 1, done: true), Item(id: 2)])
  }

  @Test func anEditingBindingToAPart() {
    let title = todo.title.editing()
    let drawn = title.wrappedValue
    files.write(#"{"count": 7}"#, to: "todo.json")
    title.wrappedValue = drawn + "!"
    #expect((todo.value.title, todo.value.count) == ("Today!", 7))
  }
}
