/// Checks that the lines which a side has added to a stretch of text are still in their blocks once
/// the other side's edits are there too. For one, a task that was added to a list must not end up
/// under the heading before, because the other side has deleted that list.
struct Placement {
  private let base: Set<Line>

  /// The depths of the base's lines, by their text without the blanks round it.
  private let baseDepths: [Line: Int?]
  private let merged: [Line]
  private let outline: Outline
  private let positions: [Line: [Int]]

  init(base: ArraySlice<UInt8>, merged: ArraySlice<UInt8>) {
    let lines = base.lines
    self.base = Set(lines)

    baseDepths = Dictionary(lines.map { ($0.trimmed, $0.depth) }) { first, _ in first }
    self.merged = merged.lines
    outline = Outline(self.merged)
    positions = Dictionary(grouping: self.merged.indices) { [lines = self.merged] in lines[$0] }
  }

  func holds(for side: ArraySlice<UInt8>) -> Bool {
    let lines = side.lines
    let own = Outline(lines)
    let replaced = Set(base.subtracting(lines).flatMap { Wording($0).words })
    return lines.indices.allSatisfy { index in
      // A line that stands many times cannot be followed.
      guard let found = positions[lines[index]], found.count <= 8,
        isNew(lines[index], replacing: replaced)
      else { return true }
      return found.contains { position in
        hasSameParent(index, in: lines, own, as: position)
          && keepsIndentation(index, in: lines, at: position)
          && keepsColumns(index, in: lines, at: position)
      }
    }
  }

  /// Whether a line that each side has added once would be in one block twice.
  func doublesALine(of mine: ArraySlice<UInt8>, _ theirs: ArraySlice<UInt8>) -> Bool {
    let added = [mine, theirs].map { side in
      Dictionary(
        side.lines.filter { $0.hasWord && !base.contains($0) }.map { ($0, 1) }, uniquingKeysWith: +)
    }
    return added[0].contains { line, count in
      guard count == 1, added[1][line] == 1, let found = positions[line], found.count == 2 else {
        return false
      }
      return outline.parents[found[0]] == outline.parents[found[1]]
    }
  }

  /// An edited line stays where it is, even if the other side puts a heading above it. One that was
  /// indented anew has been given a place. `replaced` are the words of the lines that its side lacks.
  private func isNew(_ line: Line, replacing replaced: Set<Line>) -> Bool {
    guard line.hasWord, !base.contains(line) else { return false }
    if let depth = baseDepths[line.trimmed] { return depth != line.depth }
    let words = Wording(line).words
    return 2 * words.count(where: replaced.contains) < words.count
  }

  private func hasSameParent(_ index: Int, in lines: [Line], _ own: Outline, as position: Int)
    -> Bool
  {
    guard let parent = own.parents[index], let found = outline.parents[position] else {
      return own.parents[index] == nil && outline.parents[position] == nil
    }
    if lines[parent] == merged[found] { return true }
    // The other side may have edited the parent.
    return positions[lines[parent]] == nil
      && (Wording(lines[parent]).resembles(Wording(merged[found]))
        || parent == index - 1 && found == position - 1)
  }

  /// False for a row of a Markdown table whose columns the other side has changed.
  private func keepsColumns(_ index: Int, in lines: [Line], at position: Int) -> Bool {
    func width(_ line: Line) -> Int? { line.trimmed.first == "|" ? line.count { $0 == "|" } : nil }
    guard let own = width(lines[index]) else { return true }
    return [-1, 1].allSatisfy { step in
      guard lines.indices.contains(index + step), merged.indices.contains(position + step),
        width(lines[index + step]) == own
      else { return true }
      return width(merged[position + step]) ?? own == own
    }
  }

  /// False if the line was lined up with the one above, which the other side has indented anew.
  private func keepsIndentation(_ index: Int, in lines: [Line], at position: Int) -> Bool {
    guard index > 0, position > 0, let depth = lines[index].depth, depth > 0,
      lines[index - 1].depth == depth, lines[index - 1].trimmed == merged[position - 1].trimmed
    else { return true }
    return merged[position - 1].depth == depth
  }
}
