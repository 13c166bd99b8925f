import Foundation

/// A board of cards, as a model for tests of ordinary app code.
package struct CardBoard: Codable, Equatable, Sendable {
  package struct Card: Codable, Equatable, Identifiable, Sendable {
    package var id: Int
    package var title: String
    package var marks: [String: String] = [:]

    package init(_ id: Int, _ title: String = "") {
      self.id = id
      self.title = title
    }
  }

  package var todo: [Card]
  package var doing: [Card] = []
  package var done: [Card]

  package init(todo: [Card] = [], done: [Card] = []) {
    self.todo = todo
    self.done = done
  }

  package var cards: [Card] { todo + doing + done }

  /// As another program would write it.
  package var json: String {
    String(decoding: (try? JSONEncoder().encode(self)) ?? Data(), as: UTF8.self)
  }
}
