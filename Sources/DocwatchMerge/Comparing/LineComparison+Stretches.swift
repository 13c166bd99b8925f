/// A comparison from top to bottom, in pieces that can be shown one after another.
extension LineComparison {
  package struct Stretch {
    package enum Kind: Equatable {
      case unchanged
      /// Unchanged, and far from any change.
      case skipped
      /// With the index of the change that it is, or is a part of.
      case changed(Int)
    }

    package let kind: Kind
    package let lines: Change
  }

  /// No stretch that is shown has more lines on a side.
  private static let longestStretch: Int = 100

  /// `context` is how many unchanged lines are shown beside each change; nil shows all.
  package func stretches(context: Int?) -> [Stretch] {
    var all: [Stretch] = []
    func add(_ kind: Stretch.Kind, _ lines: Change) {
      for offset in stride(
        from: 0, to: max(lines.old.count, lines.new.count), by: Self.longestStretch)
      {
        let parts = [lines.old, lines.new].map { $0.dropFirst(offset).prefix(Self.longestStretch) }
        all.append(Stretch(kind: kind, lines: Change(old: parts[0], new: parts[1])))
      }
    }
    var done = (old: 0, new: 0)
    for (index, change)
      in (changes + [Change(old: old.count..<old.count, new: new.count..<new.count)]).enumerated()
    {
      let count = change.new.lowerBound - done.new
      func part(_ range: Range<Int>) -> Change {
        Change(
          old: done.old + range.lowerBound..<done.old + range.upperBound,
          new: done.new + range.lowerBound..<done.new + range.upperBound)
      }
      let (head, tail) = (index == 0 ? 0 : context ?? 0, index == changes.count ? 0 : context ?? 0)
      if context != nil, count > head + tail + 1 {
        add(.unchanged, part(0..<head))
        all.append(Stretch(kind: .skipped, lines: part(head..<count - tail)))
        add(.unchanged, part(count - tail..<count))
      } else {
        add(.unchanged, part(0..<count))
      }
      add(.changed(index), change)
      done = (change.old.upperBound, change.new.upperBound)
    }
    return all
  }
}
