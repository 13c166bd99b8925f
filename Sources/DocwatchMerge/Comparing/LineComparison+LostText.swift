/// Text that the new file has lost, and putting it back.
extension LineComparison {
  /// In a longer change, a line is not compared with each that has come in its place.
  private static let mostComparedLines: Int = 200

  /// The change in which the new file has lost an old line, and the lines of its paragraph that went with it. They
  /// end at a line that has only been moved or edited. Nil if the line itself is still there.
  package func lostParagraph(around line: Int) -> (change: Change, lines: Range<Int>)? {
    guard let change = changes.first(where: { $0.old.contains(line) }) else { return nil }
    let arrived = Set(changes.lazy.flatMap(\.new).map { new[$0].trimmed })
    func hasMoved(_ index: Int) -> Bool {
      old[index].hasWord && arrived.contains(old[index].trimmed)
    }
    func endsParagraph(_ index: Int) -> Bool {
      old[index].isBlank || hasMoved(index) || edit(of: index, in: change) != nil
    }
    if hasMoved(line) { return nil }
    let start = (change.old.lowerBound..<line).last(where: endsParagraph).map { $0 + 1 }
    let end = (line + 1..<change.old.upperBound).first(where: endsParagraph)
    return (change, (start ?? change.old.lowerBound)..<(end ?? change.old.upperBound))
  }

  /// The new file with that paragraph where it was, between blank lines if it had those. Nothing is taken out.
  package func puttingBackParagraph(around line: Int) -> [UInt8]? {
    guard let (change, lines) = lostParagraph(around: line) else { return nil }
    let above = change.old.lowerBound..<lines.lowerBound
    // It goes after what has become of the line above. Else new text that has taken the place of several paragraphs
    // stands for the first of them.
    let place =
      above.last.flatMap { edit(of: $0, in: change) }.map { $0 + 1 }
      ?? (old[above].allSatisfy(\.isBlank) ? change.new.lowerBound : change.new.upperBound)
    // The line above has lost its comma by becoming the last of a list.
    if let last = above.last, place > 0, old[last] == new[place - 1] + ",".utf8 {
      return replacing(place - 1..<place, with: Array(old[last..<lines.upperBound]))
    }
    func needsBlank(old: Int, new: Int) -> Bool {
      let wasApart = !self.old.indices.contains(old) || self.old[old].isBlank
      return wasApart && self.new.indices.contains(new) && !self.new[new].isBlank
    }
    let hasParagraphs = old.contains(where: \.isBlank)
    let before: [Line] =
      hasParagraphs && needsBlank(old: lines.lowerBound - 1, new: place - 1) ? [[]] : []
    let after: [Line] = hasParagraphs && needsBlank(old: lines.upperBound, new: place) ? [[]] : []
    return replacing(place..<place, with: before + old[lines] + after)
  }

  /// The new line of a change that looks like an edit of one of its old lines.
  private func edit(of line: Int, in change: Change) -> Int? {
    let wording = Wording(old[line])
    return change.new.prefix(Self.mostComparedLines).first { wording.resembles(Wording(new[$0])) }
  }
}
