import TestSupport
import Testing

/// A blank line that goes from below a line to above it can also be read as a move of that line.
@Suite struct SpacingTests {
  private enum Kind: CaseIterable {
    case newBlank, removedBlank, newLine, editedLine, removedLine
  }

  private static let blanks: [String] = ["", "", "", "  "]
  private let tally: Tally<Kind> = Tally()

  @Test func linesThatNobodyMovedKeepTheirOrder() throws {
    var random = SeededRandom()
    var clean = 0
    let total = rounds(2000)
    for _ in 0..<total {
      let base = (0..<4 + random.below(8)).map {
        random.below(2) == 0 ? Self.line("b\($0)") : random.pick(Self.blanks)
      }
      let sides = ["m", "t"].map { text(edit(base, tag: $0, random: &random)) }
      let merged = mergeText(text(base), sides[0], sides[1])
      guard merged.conflicts == 0 else { continue }
      clean += 1
      let result = marks(in: merged.text)
      let removed = Set(sides.flatMap { Set(marks(in: text(base))).subtracting(marks(in: $0)) })
      for own in sides.map(marks) {
        #expect(
          result.filter(own.contains) == own.filter { !removed.contains($0) },
          "\([text(base)] + sides + [merged.text])")
      }
    }
    #expect(4 * clean > 3 * total)
    try tally.requireEveryKind()
  }

  private func edit(_ base: [String], tag: String, random: inout SeededRandom) -> [String] {
    var lines = base
    for count in 0...random.below(6) where !lines.isEmpty {
      let index = random.below(lines.count)
      let kind = random.pick(Kind.allCases)
      switch (kind, Self.blanks.contains(lines[index])) {
      case (.newBlank, _): lines.insert(random.pick(Self.blanks), at: index)
      case (.newLine, _): lines.insert(Self.line("\(tag)\(count)"), at: index)
      case (.removedBlank, true), (.removedLine, false): lines.remove(at: index)
      case (.editedLine, false): lines[index] += " \(tag)more"
      default: continue
      }
      tally.count(kind)
    }
    return lines
  }

  private static func line(_ mark: String) -> String { "\(mark) \(mark)x \(mark)y" }

  private func text(_ lines: [String]) -> String { lines.map { $0 + "\n" }.joined() }

  /// The first word of each line that has one.
  private func marks(in text: String) -> [Substring] {
    text.split(separator: "\n").compactMap { $0.split(separator: " ").first }
  }
}
