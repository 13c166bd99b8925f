import DocwatchMerge

/// Checks the comments of a merge, and all else that is written but is no part of the value.
struct NoteCheck {
  /// One place where a line of comment stands.
  private struct Position {
    /// The key or header on its line, or on the first line below it that has more than a comment.
    let key: ArraySlice<UInt8>?
    let isBesideKey: Bool
  }

  private typealias Notes = [ArraySlice<UInt8>: [Position]]

  /// A key is looked for this near to a comment, which bounds the cost on a long line.
  private static let reach: Int = 256

  private let base: Notes
  private let sides: [Notes]

  init(base: KeyedDocument, sides: [KeyedDocument]) {
    self.base = Self.notes(in: base)
    self.sides = sides.map(Self.notes)
  }

  /// Whether none that a side has kept or added is lost, doubled or at another key, and none has come back.
  func passes(_ result: KeyedDocument) -> Bool {
    let found = Self.notes(in: result)
    return Set([base, sides[0], sides[1], found].flatMap(\.keys)).allSatisfy { text in
      let (old, positions) = (base[text]?.count ?? 0, found[text] ?? [])
      let changes = sides.map { ($0[text]?.count ?? 0) - old }
      let (gains, losses) = (changes.map { max($0, 0) }, changes.map { min($0, 0) })
      let least = max(0, old + losses[0] + losses[1]) + max(gains[0], gains[1])
      let most = old + min(losses[0], losses[1]) + gains[0] + gains[1]
      guard least <= positions.count, positions.count <= most else { return false }
      // An old comment on a line of its own may head a group, whose first key can change.
      let written = sides.flatMap { $0[text] ?? [] }
      guard positions.count == 1,
        written.allSatisfy({ $0.key != nil && ($0.isBesideKey || old == 0) })
      else { return true }
      return written.contains { $0.key == positions[0].key }
    }
  }

  private static func notes(in document: KeyedDocument) -> Notes {
    let text = document.text
    var (notes, below) = (Notes(), (start: -1, key: ArraySlice<UInt8>?.none))
    for range in document.notes.sorted(by: { $0.lowerBound > $1.lowerBound }) {
      let before = text[..<range.lowerBound].suffix(reach)
      let lead = before[(before.lastIndex(of: .lineFeed).map { $0 + 1 } ?? before.startIndex)...]
      var key = lead.count < reach ? lead.key : nil
      if lead.isBlank {
        let next = text[range.upperBound...].prefix(reach).drop(while: \.isWhitespace)
        let isAdjacent = text[range.upperBound..<next.startIndex].count { $0 == .lineFeed } == 1
        let line = next.prefix { $0 != .lineFeed }
        let header = line.first == "[" ? line.prefix { $0 != "]" } : nil
        key = !isAdjacent ? nil : next.startIndex == below.start ? below.key : header ?? line.key
      }
      below = (range.lowerBound, key)
      // The first key of an element moves with its dash or brace.
      let position = Position(key: key?.drop { $0.isAny(of: "-{ ") }, isBesideKey: !lead.isBlank)
      for line in text[range].lines where line.contains(where: \.isWordPart) {
        notes[line.trimmed, default: []].append(position)
      }
    }
    return notes
  }
}
