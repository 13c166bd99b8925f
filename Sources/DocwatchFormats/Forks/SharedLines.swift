import DocwatchMerge

/// Two texts side by side, from which an ancestor is made up that no device has recorded.
struct SharedLines {
  typealias Line = ArraySlice<UInt8>

  /// The most pairs of lines that are compared within one stretch in which the texts differ.
  private static let mostPairs: Int = 40000

  private let first: [Line]
  private let second: [Line]
  private let changes: [Change]

  init(_ first: [UInt8], _ second: [UInt8]) {
    (self.first, self.second) = (first[...].lines, second[...].lines)
    changes = Self.wholeBlocks(first.changedLines(to: second), of: self.first)
  }

  /// Two entries of three paragraphs each have their blank lines in common, and two blocks of code their closing
  /// fence. That is chance, so such lines count as a part of what differs.
  private static func wholeBlocks(_ changes: [Change], of lines: [Line]) -> [Change] {
    func isFence(_ line: Line) -> Bool { line.trimmed.elementsEqual("```".utf8) }
    var blocks: [Change] = []
    for (change, end) in zip(changes, changes.dropFirst().map(\.old.lowerBound) + [lines.count]) {
      var block = change
      if let last = blocks.last,
        lines[last.old.upperBound..<change.old.lowerBound].allSatisfy(\.isBlank)
      {
        block = blocks.removeLast().joined(with: change)
      }
      let opensCode = lines[block.old].count { $0.trimmed.starts(with: "```".utf8) } % 2 == 1
      if opensCode, lines[block.old.upperBound..<end].first.map(isFence) == true {
        block = Change(
          old: block.old.lowerBound..<block.old.upperBound + 1,
          new: block.new.lowerBound..<block.new.upperBound + 1)
      }
      blocks.append(block)
    }
    return blocks
  }

  /// The lines with words that both have, in the same order.
  var shared: [Line] {
    let starts = [0] + changes.map(\.old.upperBound)
    let ends = changes.map(\.old.lowerBound) + [first.count]
    return zip(starts, ends).flatMap { first[$0..<$1] }.filter { $0.letterCount > 0 }
  }

  /// Whether the two begin alike, or a third of the shorter one is in the other.
  var areRelated: Bool {
    let worded = [first, second].map { $0.filter { $0.letterCount > 0 }.map(\.trimmed) }
    let (shortest, count) = (min(worded[0].count, worded[1].count), shared.count)
    return count == shortest || worded[0].first == worded[1].first
      || (count >= 2 && 3 * count >= shortest)
  }

  /// Whether all that they share could come from a template: front matter, headings, prompts and tasks
  /// that are not done.
  var shareOnlyATemplate: Bool {
    let fence = first.first?.trimmed
    let hasFrontMatter = fence?.count == 3 && fence?.first?.isAny(of: "-+") == true
    let end = hasFrontMatter ? first.dropFirst().first { $0.trimmed == fence }?.startIndex : nil
    return shared.allSatisfy { line in
      let text = line.trimmed
      return line.startIndex < end ?? 0 || text.first?.isAny(of: "#>|<") == true
        || text.last?.isAny(of: ":?*") == true || text.dropFirst().starts(with: " [ ]".utf8)
    }
  }

  /// Whether a line of one looks like an edit of a line of the other: it has most of its words.
  var haveAnEditedLine: Bool {
    changes.contains { change in
      guard change.old.count * change.new.count <= Self.mostPairs else { return true }
      let others = second[change.new].map { Set(Self.words(in: $0)) }
      return first[change.old].contains { line in
        let own = Set(Self.words(in: line))
        return others.contains { 2 * own.intersection($0).count > min(own.count, $0.count) }
      }
    }
  }

  /// The first text without what the second lacks. Where one has filled in a line of the other, such as
  /// `Mood:` and `Mood: good`, that is the shorter of the two. A line of the first that `isKnown` stays.
  func ancestor(keeping isKnown: (Line) -> Bool = { _ in false }) -> [UInt8] {
    var (lines, copied): ([Line], Int) = ([], 0)
    for change in changes {
      lines += first[copied..<change.old.lowerBound]
      copied = change.old.upperBound
      let start = lines.count
      var others = change.old.count * change.new.count <= Self.mostPairs ? second[change.new] : []
      for line in first[change.old] {
        if let index = others.firstIndex(where: { Self.isFilledIn($0, as: line) }) {
          lines.append(others[index])
          others = others[(index + 1)...]
        } else if let index = others.firstIndex(where: { Self.isFilledIn(line, as: $0) }) {
          lines.append(line)
          others = others[(index + 1)...]
        } else if isKnown(line), !line.isBlank || lines.count > start {
          lines.append(line)
        }
      }
    }
    return (lines + first[copied...]).flatMap { $0 + [.lineFeed] }
  }

  /// Whether `long` is `short` with more at its end, or with its box ticked.
  private static func isFilledIn(_ short: Line, as long: Line) -> Bool {
    let (short, long) = (short.trimmed, long.trimmed)
    guard !short.isEmpty, long.count >= short.count else { return false }
    if long.count > short.count, long.starts(with: short) {
      return short.last?.isWordPart != true || long.dropFirst(short.count).first?.isWordPart != true
    }
    return short.dropFirst().starts(with: " [ ]".utf8)
      && long.dropFirst(4).starts(with: short.dropFirst(4))
  }

  private static func words(in line: Line) -> [Line] { line.split { !$0.isWordPart } }
}
