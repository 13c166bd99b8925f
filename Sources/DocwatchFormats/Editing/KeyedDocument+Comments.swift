import DocwatchMerge

/// A comment, and the entry that it speaks of.
struct Comment {
  enum Side {
    case above, below
    /// With the blanks before it.
    case beside(ArraySlice<UInt8>)
  }

  let text: ArraySlice<UInt8>
  /// What goes from the document with it: its whole line, if it is alone there.
  let extent: Range<Int>
  let side: Side
  var path: [PathStep]
  /// It goes with the value at this many steps of the path, and with those round that value.
  let scope: Int
}

extension KeyedDocument {
  private struct Entry {
    let path: [PathStep]
    let value: Node
    let start: Int

    var end: Int { value.range.upperBound }
    /// Whether its text is all in one piece: a scalar, or a container in brackets.
    var isClosed: Bool { !value.isContainer || value.form == .plain }
  }

  /// | A comment                        | Speaks of                                            |
  /// |----------------------------------|------------------------------------------------------|
  /// | After a value on its line        | The outermost value that ends there                  |
  /// | After a key or a header          | That entry                                           |
  /// | Directly above an entry          | That entry                                           |
  /// | Directly below one               | What holds that entry                                |
  /// | Between blank lines              | What holds the entries before and after it           |
  func comments() -> [Comment] {
    let entries = entriesInOrder()
    let closed = entries.filter(\.isClosed).sorted {
      ($0.end, $1.path.count) < ($1.end, $0.path.count)
    }
    let marks: StaticString = syntax is JSONSyntax ? "/" : "#;"
    let ranges = notes.filter { !$0.isEmpty && text[$0.lowerBound].isAny(of: marks) }
    return Self.runs(of: ranges.sorted { $0.lowerBound < $1.lowerBound }, in: text).flatMap { run in
      let (start, end) = (run[0].lowerBound, run[run.count - 1].upperBound)
      let index = entries.partitionPoint { $0.start >= start }
      let (before, after) = (entries[..<index].last, entries[index...].first)
      let ended = closed[..<closed.partitionPoint { $0.end > start }].last
      let lineStart = text.startOfLine(holding: start)
      let owner: (entry: Entry, side: Comment.Side, scope: Int)
      if !text[lineStart..<start].isBlank {
        guard let entry = ended?.end ?? -1 >= max(lineStart, before?.start ?? 0) ? ended : before
        else { return [Comment]() }
        owner = (entry, .beside(text.blanks(before: start)), entry.path.count)
      } else if let after, text[end..<max(end, after.start)].count(where: { $0 == .lineFeed }) <= 1
      {
        owner = (after, .above, after.path.count)
      } else if let before, text.startOfLine(after: before.end) == lineStart {
        owner = (before, .below, before.path.count - 1)
      } else if let before, let after {
        owner = (
          after, .above, zip(before.path, after.path).prefix { $0 == $1 }.count { _ in true }
        )
      } else {
        return []
      }
      return run.map {
        Comment(
          text: text[$0], extent: extent(ofComment: $0), side: owner.side, path: owner.entry.path,
          scope: owner.scope)
      }
    }
  }

  /// Comments on lines of their own, one directly below the other, count as one.
  private static func runs(of comments: [Range<Int>], in text: [UInt8]) -> [[Range<Int>]] {
    var runs: [[Range<Int>]] = []
    for comment in comments {
      if let first = runs.last?.first, let last = runs.last?.last,
        text[text.startOfLine(holding: first.lowerBound)..<first.lowerBound].isBlank,
        case let gap = text[last.upperBound..<comment.lowerBound], gap.isBlank,
        gap.count(where: { $0 == .lineFeed }) <= 1
      {
        runs[runs.count - 1].append(comment)
      } else {
        runs.append([comment])
      }
    }
    return runs
  }

  private func extent(ofComment comment: Range<Int>) -> Range<Int> {
    let start = text.blanks(before: comment.lowerBound).startIndex
    let end = text.endOfLine(from: comment.upperBound)
    guard text[comment.upperBound..<end].isBlank else { return comment }
    return start..<(start == text.startOfLine(holding: start) ? min(end + 1, text.count) : end)
  }

  /// An outer entry comes before an inner one that starts with it. TOML's tables and arrays that have
  /// no line of their own are left out.
  private func entriesInOrder() -> [Entry] {
    var entries: [Entry] = []
    func add(from node: Node, at path: [PathStep]) {
      for position in 0..<node.entryCount {
        let (key, value) = node.entry(at: position)
        let path = path + [node.step(at: position)]
        if ![.dotted, .implied].contains(value.form),
          value.form != .section || value.kind == .object
        {
          entries.append(Entry(path: path, value: value, start: value.start(withKey: key)))
        }
        add(from: value, at: path)
      }
    }
    if let root { add(from: root, at: []) }
    return entries.sorted { ($0.start, $0.path.count) < ($1.start, $1.path.count) }
  }
}

extension Node {
  /// Where its entry starts. A table's key may have been written earlier, in the header of another.
  func start(withKey key: Node?) -> Int {
    form == .section ? range.lowerBound : (key ?? self).range.lowerBound
  }
}

extension [UInt8] {
  fileprivate func blanks(before offset: Int) -> ArraySlice<UInt8> {
    self[(self[..<offset].lastIndex { !$0.isSpaceOrTab }.map { $0 + 1 } ?? 0)..<offset]
  }
}
