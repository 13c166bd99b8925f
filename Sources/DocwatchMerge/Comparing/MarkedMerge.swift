/// A merge, cut into the text on which both sides agree and the overlaps, for a person to choose in each.
package enum MarkedMerge {
  package enum Part: Equatable {
    case agreed([UInt8])
    /// Whole lines. `base` is nil if it is not known.
    case overlap(base: [UInt8]?, mine: [UInt8], theirs: [UInt8])
  }

  /// `merge` gives the merge of the two `sides` with these markers in it. Nil if that is not text.
  package static func parts(base: [UInt8]?, sides: [[UInt8]], merge: (ConflictMarkers) -> [UInt8]?)
    -> [Part]?
  {
    // No text has lines that could be taken for these.
    let label = String(UInt64.random(in: 0...UInt64.max))
    let markers = ConflictMarkers(mine: label, theirs: label, divider: "======= \(label)")
    guard let text = merge(markers).flatMap(FileDiff.text).map(LineEnds.normalize) else {
      return nil
    }

    // Agreed text, mine, theirs, agreed text, and so on.
    var runs: [[UInt8]] = [[]]
    for line in text[...].lines {
      if line.dropFirst("======= ".utf8.count).elementsEqual(label.utf8) {
        runs.append([])
      } else {
        runs[runs.count - 1] += text[line.startIndex..<min(line.endIndex + 1, text.count)]
      }
    }
    guard runs.count % 3 == 1 else { return nil }
    // A marker takes a line of its own, so a side's last line has been given an end.
    if runs.count > 1, runs[runs.count - 1].isEmpty {
      for (index, side) in zip(runs.count - 3..<runs.count, sides)
      where FileDiff.text(of: side)?.isUnterminated == true {
        _ = runs[index].popLast()
      }
    }
    let withMine = runs.indices.filter { $0 % 3 != 2 }.flatMap { runs[$0] }
    let origins = base.flatMap { LineComparison(from: $0, to: withMine) }
    var (parts, position): ([Part], Int) = ([], 0)
    for index in runs.indices where index % 3 != 2 {
      let lines = position..<position + runs[index][...].lines.count
      position = lines.upperBound
      if index % 3 == 1 {
        parts.append(
          .overlap(base: origins?.oldText(of: lines), mine: runs[index], theirs: runs[index + 1]))
      } else if !lines.isEmpty {
        parts.append(.agreed(runs[index]))
      }
    }
    return parts
  }
}

extension LineComparison {
  /// What stood in the place of some new lines, with what was deleted just beside them.
  fileprivate func oldText(of lines: Range<Int>) -> [UInt8] {
    func position(of line: Int, isEnd: Bool) -> Int {
      let change = changes.last {
        isEnd ? $0.new.lowerBound < line || $0.new == line..<line : $0.new.lowerBound < line
      }
      guard let change else { return line }
      if line < change.new.upperBound {
        return isEnd ? change.old.upperBound : change.old.lowerBound
      }
      return change.old.upperBound + line - change.new.upperBound
    }
    let (start, end) = (
      position(of: lines.lowerBound, isEnd: false), position(of: lines.upperBound, isEnd: true)
    )
    return old[start..<max(start, end)].text
  }
}
