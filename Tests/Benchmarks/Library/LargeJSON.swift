import Docwatch
import Foundation

struct Card: Codable, Equatable {
  var id: Int
  var title: String
  var done: Bool
  var tags: [String]

  static let edited: Card = Card(id: 7, title: "edited", done: true, tags: [])
}

/// Opens an array, replaces one element, and saves.
func measureDocument<Element: Codable & Equatable & Sendable>(
  _ name: String, in container: DocumentContainer, setting element: Element
) async throws {
  let time = try await secondsAwaiting {
    let document = try container.open(name, default: [Element]())
    document.value[7] = element
    try await document.save()
  }
  report(name, value: time)
}

/// The same by hand, which keeps no layout and looks for no other edit.
func measureFoundation<Element: Codable>(
  _ name: String, in container: DocumentContainer, setting element: Element
) throws {
  let file = URL(filePath: "\(container.directory)/\(name)")
  let time = try seconds {
    var elements = try JSONDecoder().decode([Element].self, from: Data(contentsOf: file))
    elements[7] = element
    try JSONEncoder().encode(elements).write(to: file, options: .atomic)
  }
  report(name, value: time)
}
