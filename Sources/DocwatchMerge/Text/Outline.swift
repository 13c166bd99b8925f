typealias Line = ArraySlice<UInt8>

extension Sequence<Line> {
  /// The lines, each with a line feed.
  var text: [UInt8] { flatMap { $0 + [.lineFeed] } }
}

/// Which block each of some lines is in: under which heading, list item or less indented line.
///
///     ## Work         the parent of both tasks
///     - invoice       the parent of the note
///       due in May
///     - call
struct Outline {
  /// Lower for a line that opens a larger block; nil for a blank line.
  private(set) var depths: [Int?] = []
  /// The nearest line above that is less deep; nil if that is not among these lines.
  private(set) var parents: [Int?] = []

  init(_ lines: [Line]) {
    var open: [(line: Int, depth: Int)] = []
    var fence: (mark: UInt8, depth: Int)?
    for (index, line) in lines.enumerated() {
      var depth = line.depth
      if let (mark, outer) = fence {
        depth = outer + 1
        if line.fenceMark == mark { fence = nil }
      } else if let mark = line.fenceMark {
        fence = (mark, depth ?? 0)
      } else if depth == 0, !line.isListItem, index + 1 < lines.count,
        let level = lines[index + 1].underlineLevel
      {
        depth = Line.depth(ofHeading: level)
      }
      depths.append(depth)
      guard let depth else {
        parents.append(nil)
        continue
      }
      while let last = open.last, last.depth >= depth { open.removeLast() }
      parents.append(open.last?.line)
      open.append((index, depth))
    }
  }

  /// The depth of the first line that is not blank.
  var firstDepth: Int? { depths.lazy.compactMap { $0 }.first }

  /// Whether a line of this depth would be in a block of these lines, if it came next.
  func captures(_ depth: Int?) -> Bool {
    guard let depth else { return false }
    return depths.contains { ($0 ?? depth) < depth }
  }
}

extension ArraySlice<UInt8> {
  fileprivate static func depth(ofHeading level: Int) -> Int { level - 8 }

  /// Headings come first, then `[sections]`, then other lines by their indentation. A closing
  /// bracket is a little deeper than the line that opened it. Nil for a blank line.
  var depth: Int? {
    let text = drop(while: \.isWhitespace)
    guard let first = text.first else { return nil }
    if text.startIndex == startIndex {
      let level = prefix { $0 == "#" }.count
      if (1...6).contains(level), dropFirst(level).first == .space {
        return Self.depth(ofHeading: level)
      }
      if first == "[", trimmed.last == "]", !contains(.space), !starts(with: "[[".utf8) {
        return -1
      }
    }
    let columns = self[..<text.startIndex].reduce(0) { $0 + ($1 == .tab ? 4 : 1) }
    return 2 * columns + (first.isAny(of: ")]}") ? 1 : 0)
  }

  var isListItem: Bool { itemText != nil }

  /// Such as `-` or `1. [ ]`, which a template leaves to be filled in.
  var isEmptyListItem: Bool {
    itemText.map { $0.isEmpty || $0.elementsEqual("[ ]".utf8) } ?? false
  }

  /// The mark of a line that opens or closes a block of code in Markdown.
  var fenceMark: UInt8? {
    let text = drop(while: \.isWhitespace)
    guard let mark = text.first, mark.isAny(of: "`~"), text.starts(with: [mark, mark, mark]),
      !text.drop(while: { $0 == mark }).contains(mark)
    else { return nil }
    return mark
  }

  var hasWord: Bool { contains(where: \.isWordPart) }

  /// What stands before the `:` or `=` of an assignment; nil for other lines.
  package var key: ArraySlice<UInt8>? {
    let text = trimmed
    guard text.first != "#", let sign = text.firstIndex(where: { $0.isAny(of: ":=") }) else {
      return nil
    }
    return text[..<sign].trimmed
  }

  /// What follows a list item's bullet or number.
  private var itemText: Line? {
    let text = trimmed
    let digits = text.prefix(while: \.isDigit).count
    guard text.dropFirst(digits).first?.isAny(of: digits == 0 ? "-*+" : ".)") == true,
      case let rest = text.dropFirst(digits + 1), rest.first?.isWhitespace ?? true
    else { return nil }
    return rest.trimmed
  }

  /// The level of the heading that this line makes of the one above it.
  fileprivate var underlineLevel: Int? {
    guard let mark = first, mark.isAny(of: "=-"), case let text = trimmed, text.count >= 3,
      text.allSatisfy({ $0 == mark })
    else { return nil }
    return mark == "=" ? 1 : 2
  }
}
