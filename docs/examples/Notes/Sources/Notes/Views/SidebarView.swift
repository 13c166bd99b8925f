import Docwatch
import Foundation

/// The list of notes, and which one is open.
struct SidebarView: HostedView {
  struct Row: Equatable {
    let path: String
    let title: String
    let isSelected: Bool
  }

  struct Body {
    let rows: [Row]
    let note: DocumentHandle<String>?
    let problem: String?
  }

  private static let suffix: String = ".md"
  private var selection: Selection

  init(container: DocumentContainer) throws {
    selection = Selection(in: try container.folder("*" + Self.suffix))
  }

  var body: Body {
    let note = selection.note
    let selected = note?.fileName
    let rows = selection.folder.map {
      Row(path: $0, title: String($0.dropLast(Self.suffix.count)), isSelected: $0 == selected)
    }
    return Body(rows: rows, note: note, problem: selection.problem)
  }

  func open(_ row: Row) {
    selection.open(row.path)
  }

  func createNote(titled title: String) {
    let title = title.trimmingCharacters(in: .whitespaces)
    if title.isEmpty { return }
    let path = title.replacing("/", with: "-") + Self.suffix
    Task { [selection] in await selection.create(path, text: "# \(title)\n\n") }
  }
}
