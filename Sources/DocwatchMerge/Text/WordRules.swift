/// The rules for words, which unlike lines depend on their neighbours.
struct WordRules: MergeRules {
  /// How many tokens at each end of a line are compared to tell it from the lines beside it.
  private static let lookaround: Int = 64

  let words: Tokens
  let base: Range<Int>

  var itemsStandAlone: Bool { false }

  /// The line end. With it as an anchor, `a⏎b` becoming `x⏎a` would read as two changed words.
  var separator: Int32? { base.last.map { words.symbols[$0] } }

  func isBlank(_ item: Int) -> Bool { words.isBlank(item) }

  /// When a change spans lines that start or end alike, such as list items, nothing tells which
  /// of them the start or the end that it leaves belongs to. So it claims those too.
  func claim(of change: Change) -> Range<Int> {
    guard hasLineEnd(change.old) || hasLineEnd(change.new) else { return change.old }
    var (start, end) = (change.old.lowerBound, change.old.upperBound)
    while !startsLine(start), change.old.lowerBound - start < Self.lookaround { start -= 1 }
    while end < base.upperBound, !words.endsLine(end), end - change.old.upperBound < Self.lookaround
    {
      end += 1
    }
    let head = words.symbols[start..<change.old.lowerBound]
    let tail = words.symbols[change.old.upperBound..<end]
    var (repeatsHead, repeatsTail) = (false, false)
    for run in [change.old, change.new] {
      for item in run where words.endsLine(item) {
        repeatsHead = repeatsHead || words.symbols[item + 1..<run.upperBound].starts(with: head)
        repeatsTail = repeatsTail || words.symbols[run.lowerBound..<item].suffix(tail.count) == tail
      }
    }
    let first = repeatsHead ? start : change.old.lowerBound
    return first..<(repeatsTail ? end : change.old.upperBound)
  }

  func allows(_ second: Change, after first: Change) -> Bool {
    if isWholeLines(first) { return true }
    if first.isInsertion, second.isInsertion {
      if hasLineEnd(first.new) { return false }
      if hasLineEnd(second.new) { return words.endsLine(second.new.lowerBound) }
      // Two fragments would make a phrase that nobody wrote.
      return isSentences(first) && isSentences(second)
    }
    if hasLineEnd(first.old) || hasLineEnd(second.old) { return false }
    // Words added to something that the other side removed would be left dangling.
    if first.isInsertion && second.isDeletion || first.isDeletion && second.isInsertion {
      return false
    }
    let left = first.new.last ?? first.old.lowerBound - 1
    let right = second.new.first ?? second.old.upperBound
    guard !first.isDeletion || base.contains(left), !second.isDeletion || base.contains(right)
    else { return true }
    return words.endsLine(left) || isBlank(left) != isBlank(right)
  }

  /// Whether an insertion is whole sentences, put between others. One that starts with the same
  /// words as the next is found that much later.
  private func isSentences(_ insertion: Change) -> Bool {
    guard case .word = words.unit else { return false }
    var change = insertion
    for _ in 0..<Self.lookaround {
      let before = change.old.lowerBound
      let start = (base.lowerBound..<before).suffix(Self.lookaround).last(where: words.endsLine)
      let head = words[
        (start.map { $0 + 1 } ?? max(base.lowerBound, before - Self.lookaround))..<before]
      if words[change.new].endsSentence, !head.hasWord || head.endsSentence { return true }
      guard before > base.lowerBound,
        words.symbols[before - 1] == words.symbols[change.new.upperBound - 1]
      else { break }
      change = change.shifted(by: -1)
    }
    return false
  }

  private func hasLineEnd(_ items: Range<Int>) -> Bool {
    items.contains(where: words.endsLine)
  }

  private func startsLine(_ item: Int) -> Bool {
    item == base.lowerBound || words.endsLine(item - 1)
  }

  private func isWholeLines(_ change: Change) -> Bool {
    startsLine(change.old.lowerBound) && startsLine(change.old.upperBound)
      && change.new.last.map(words.endsLine) ?? true
  }
}

extension ArraySlice<UInt8> {
  /// The whole sentences of a line, but for those too short to be known again.
  var sentences: [ArraySlice<UInt8>] {
    let ends = sentenceEnds
    return zip([startIndex] + ends, ends).map { self[$0..<$1].trimmed }.filter { $0.count >= 8 }
  }

  /// The index after each full stop, or the like, that ends a sentence.
  var sentenceEnds: [Int] {
    var (ends, rest) = ([Int](), self)
    while let first = rest.first {
      let token = rest[..<rest.endOfWord]
      rest = rest[token.endIndex...]
      let canEnd =
        first >= 0x80
        ? token.count <= 3 : first.isAny(of: ".!?") && rest.first?.isWhitespace ?? true
      if canEnd, token.endsSentence { ends.append(token.endIndex) }
    }
    return ends
  }

  /// Closing quotes, brackets and marks of emphasis may follow the full stop.
  fileprivate var endsSentence: Bool {
    let last = String(decoding: trimmed.suffix(32), as: UTF8.self).last {
      !"\"')]*_”’»」』）".contains($0)
    }
    return last.map(".!?…。！？｡؟।๚".contains) ?? false
  }
}
