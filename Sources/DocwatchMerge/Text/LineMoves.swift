/// Takes moved lines out of a three-way merge, by making each side's moves in the other two texts.
///
/// To a merge a move is a deletion and an insertion. So a line that both sides have moved would be
/// doubled, and one that the other side has deleted would come back. Texts that descend from
/// different merges are full of such moves, since each merge has ordered the insertions its own way.
package enum LineMoves {
  private typealias Line = ArraySlice<UInt8>

  /// Of a line that both sides have moved, the first's place stands. Nil if one side has moved a
  /// line that the other has edited.
  package static func align(base: [UInt8], _ first: [UInt8], _ second: [UInt8])
    -> (base: [UInt8], first: [UInt8], second: [UInt8])?
  {
    // UTF-16 cannot be split at a byte.
    if [base, first, second].contains(where: { $0.contains(0) }) { return (base, first, second) }
    var texts = [base, first, second].map {
      $0.split(separator: .lineFeed, omittingEmptySubsequences: false)
    }
    for (side, other) in [(1, 2), (2, 1)] {
      let places = uniquePlaces(in: texts[0])
      let own = uniquePlaces(in: texts[side])
      let anchors = texts[side].filter { own[$0] != nil && places[$0] != nil }
      let staying = longestIncreasingRun(in: anchors.compactMap { places[$0] })
      if staying.count == anchors.count { continue }
      let moved = Set(anchors).subtracting(staying.map { anchors[$0] })
      if edits(texts[other], of: texts[0], anyOf: moved) { return nil }
      texts[0] = move(moved, in: texts[0], as: anchors, leaving: places)
      let order = texts[0].filter { places[$0] != nil }
      texts[other] = move(moved, in: texts[other], as: order, leaving: places)
    }
    let joined = texts.map { Array($0.joined(separator: [.lineFeed])) }
    return (joined[0], joined[1], joined[2])
  }

  /// The lines that are not blank and occur once.
  private static func uniquePlaces(in text: [Line]) -> [Line: Int] {
    let pairs = text.indices.filter { text[$0].contains { $0 > UInt8(ascii: " ") } }
      .map { (text[$0], $0) }
    return Dictionary(pairs) { _, _ in -1 }.filter { $0.value >= 0 }
  }

  /// Whether one of the lines is gone from `text`, with something new in its place.
  private static func edits(_ text: [Line], of base: [Line], anyOf lines: Set<Line>) -> Bool {
    let (old, new, places) = (Set(base), Set(text), uniquePlaces(in: text))
    // For each place in the text, whether new lines come before the next line that is unique.
    var isNewAhead = Array(repeating: false, count: text.count + 1)
    for index in text.indices.reversed() {
      isNewAhead[index] =
        !old.contains(text[index]) || places[text[index]] == nil && isNewAhead[index + 1]
    }
    var place = 0
    for line in base {
      if let found = places[line] { place = found + 1 }
      if lines.contains(line), !new.contains(line), isNewAhead[place] { return true }
    }
    return false
  }

  /// Puts each moved line after the one that it follows in `order`. What lies between two moved
  /// lines goes with them, but for lines of the `base` that the mover has deleted or edited.
  private static func move(
    _ moved: Set<Line>, in text: [Line], as order: [Line], leaving base: [Line: Int]
  ) -> [Line] {
    let (places, anchors) = (uniquePlaces(in: text), Set(order))
    let starts = text.indices.filter { anchors.contains(text[$0]) && places[text[$0]] != nil }
    var blocks: [Line: [Int]] = [:]
    for (start, next) in zip(starts, starts.dropFirst().map(Optional.some) + [nil])
    where moved.contains(text[start]) {
      let end = next.flatMap { moved.contains(text[$0]) ? $0 : nil }
      blocks[text[start]] = (start..<(end ?? start + 1)).filter {
        $0 == start || base[text[$0]] == nil
      }
    }
    var arrivals: [Int: [Line]] = [:]
    var place = -1
    for line in order {
      if let block = blocks[line] {
        arrivals[place, default: []] += block.map { text[$0] }
      } else {
        place = places[line] ?? place
      }
    }
    let taken = Set(blocks.values.joined())
    return (arrivals[-1] ?? [])
      + text.indices.flatMap { (taken.contains($0) ? [] : [text[$0]]) + (arrivals[$0] ?? []) }
  }
}
