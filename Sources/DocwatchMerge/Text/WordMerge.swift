/// Merges a block of clashing lines by words.
///
/// A line is merged wholly or not at all: half of one rewrite of a sentence and half of another
/// would be a text that nobody wrote.
struct WordMerge {
  /// One token in each version.
  private struct Position {
    var base: Int
    var mine: Int
    var theirs: Int

    func moved(toBase target: Int) -> Position {
      Position(base: target, mine: mine + target - base, theirs: theirs + target - base)
    }
  }

  /// Base, mine and theirs, each of whole lines.
  let words: Tokens

  func write(to output: inout MergeOutput) {
    let (base, mine, theirs) = (words.texts[0], words.texts[1], words.texts[2])
    let combiner = Combiner(symbols: words.symbols, rules: WordRules(words: words, base: base))
    var position = Position(base: base.lowerBound, mine: mine.lowerBound, theirs: theirs.lowerBound)
    // The lines since `start` are held back until all three versions are at the end of a line.
    var start = position
    var merged: [Range<Int>]? = []
    var conflict: (start: Position, end: Position)?

    func writeConflict() {
      guard let (first, end) = conflict else { return }
      output.appendConflict(
        mine: words[first.mine..<end.mine], theirs: words[first.theirs..<end.theirs])
      conflict = nil
    }
    func endLines() {
      if let merged, !isEditOfReplacedText(merged, from: start, to: position) {
        writeConflict()
        for run in merged { output.bytes += words[run] }
      } else {
        conflict = (conflict?.start ?? start, position)
      }
      (start, merged) = (position, [])
    }
    func copy(upTo end: Int) {
      for token in position.base..<end where words.endsLine(token) {
        merged?.append(position.base..<token + 1)
        position = position.moved(toBase: token + 1)
        endLines()
      }
      merged?.append(position.base..<end)
      position = position.moved(toBase: end)
    }

    for region in words.regions(rules: combiner.rules) {
      copy(upTo: region.base.lowerBound)
      if merged != nil, let runs = combiner.combine(region) {
        merged? += runs
      } else {
        merged = nil
      }
      position = Position(
        base: region.base.upperBound, mine: region.mine.upperBound, theirs: region.theirs.upperBound
      )
      let ends = [
        (start.base, position.base), (start.mine, position.mine), (start.theirs, position.theirs),
      ]
      if ends.allSatisfy({ $0 == $1 || words.endsLine($1 - 1) }) { endLines() }
    }
    copy(upTo: base.upperBound)
    endLines()
    writeConflict()
  }

  /// Whether one side has edited lines in whose place the other has written something else, such as
  /// a translation. The few words that are left of them are there by chance.
  private func isEditOfReplacedText(_ merged: [Range<Int>], from start: Position, to end: Position)
    -> Bool
  {

    let versions = [start.base..<end.base, start.mine..<end.mine, start.theirs..<end.theirs].map {
      words[$0]
    }
    guard Set(versions).count == 3, !versions.contains(merged.flatMap { words[$0] }[...]) else {
      return false
    }
    if case .cell(let delimiter) = words.unit {
      // A row with a new first cell, and mostly new others, is another row.
      let rows = versions.map {
        $0.trimmed.split(separator: delimiter, omittingEmptySubsequences: false)
      }
      return rows[1...].contains {
        $0.first != rows[0].first && 2 * rows[0].count(where: Set($0).contains) < rows[0].count
      }
    }
    let old = Wording(versions[0])
    return versions[1...].contains { Wording($0).hasReplaced(old) }
  }
}
