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
  /// It moves when the value at `path.prefix(scope)` does, or a container of that value.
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

  /// | A comment                          | Speaks of                                  |
  /// |------------------------------------|--------------------------------------------|
  /// | After a value on its line          | The outermost value that ends there        |
  /// | After a key or a header            | That entry                                 |
  /// | Directly above an entry, or in it  | That entry                                 |
  /// | Directly below one                 | What holds that entry                      |
  /// | Between blank lines                | What holds the entries before and after it |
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
      let owner: (entry: Entry, side: Comment.Side, scope: Int)
      if !text.startsLine(at: start) {
        let endsHere = ended.map {
          $0.end >= before?.start ?? 0 && text.lineFeeds(in: $0.end..<start) == 0
        }
        guard let entry = endsHere == true ? ended : before else { return [Comment]() }
        owner = (entry, .beside(text.blanks(before: start)), entry.path.count)
      } else if let before, !before.value.isContainer, before.end > start {
        owner = (before, .above, before.path.count)
      } else if let after, case let gap = end..<max(end, after.start),
        text.lineFeeds(in: gap) <= 1 || text[gap].trimmed.elementsEqual("-".utf8)
      {
        owner = (after, .above, after.path.count)
      } else if let before, before.end <= start, text.lineFeeds(in: before.end..<start) == 1 {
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
        text.startsLine(at: first.lowerBound),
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
    let end = text[comment.upperBound...].prefix(while: \.isSpaceOrTab).endIndex
    guard end == text.count || text[end] == .lineFeed else { return comment }
    return start..<(text.startsLine(at: start) ? min(end + 1, text.count) : end)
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
  /// Whether only blanks come before it on its line.
  fileprivate func startsLine(at offset: Int) -> Bool {
    self[..<blanks(before: offset).startIndex].last ?? .lineFeed == .lineFeed
  }

  /// It counts no further than two.
  fileprivate func lineFeeds(in range: Range<Int>) -> Int {
    self[range].lazy.filter { $0 == .lineFeed }.prefix(2).count
  }

  fileprivate func blanks(before offset: Int) -> ArraySlice<UInt8> {
    self[(self[..<offset].lastIndex { !$0.isSpaceOrTab }.map { $0 + 1 } ?? 0)..<offset]
  }
}
