/// `first`, with those edits of `second` added that lie in lines which `first` has changed, but in sentences
/// which it has not.
///
/// A merge takes a line wholly from one side if any of its words clash. When a person has chosen a side for
/// those words, the other side's edits elsewhere in the paragraph are still wanted.
package func addingOtherSentences(to first: String, from second: String, base: String) -> String {
  let (text, sides) = (Array(base.utf8), [first, second].map { Array($0.utf8) })
  let own = changes(from: base, to: first)
  var lines = text.spans(around: own, endingWith: text.endsLine)[...]
  let ends = Set(text[...].sentenceEnds)
  var sentences = text.spans(around: own) { ends.contains($0) || text.endsLine(at: $0) }[...]
  let others = changes(from: base, to: second).filter { change in
    while let line = lines.first, line.upperBound <= change.old.lowerBound,
      line.upperBound < text.count
    {
      lines.removeFirst()
    }
    while let sentence = sentences.first, sentence.upperBound <= change.old.lowerBound,
      sentence.upperBound < text.count
    {
      sentences.removeFirst()
    }
    guard let line = lines.first, line.lowerBound <= change.old.lowerBound,
      change.old.upperBound <= line.upperBound
    else { return false }
    return sentences.first.map { change.old.upperBound < $0.lowerBound } ?? true
  }
  let all = own.map { ($0.old, sides[0][$0.new]) } + others.map { ($0.old, sides[1][$0.new]) }
  var (result, position) = ([UInt8](), 0)
  for (old, new) in all.sorted(by: { $0.0.lowerBound < $1.0.lowerBound }) {
    result += text[position..<old.lowerBound] + new
    position = old.upperBound
  }
  return String(decoding: result + text[position...], as: UTF8.self)
}

extension [UInt8] {
  /// The changes' old ranges, each widened to the nearest offsets at which `isEnd` holds. They are in order,
  /// and none overlap.
  fileprivate func spans(around changes: [Change], endingWith isEnd: (Int) -> Bool) -> [Range<Int>]
  {
    var spans: [Range<Int>] = []
    for change in changes {
      var (start, end) = (change.old.lowerBound, Swift.min(change.old.upperBound + 1, count))
      if let last = spans.last, start < last.upperBound || last.upperBound == count {
        (start, end) = (last.lowerBound, Swift.max(end, last.upperBound))
        spans.removeLast()
      }
      while start > 0, !isEnd(start) { start -= 1 }
      while end < count, !isEnd(end) { end += 1 }
      spans.append(start..<end)
    }
    return spans
  }

  fileprivate func endsLine(at offset: Int) -> Bool { self[offset - 1] == .lineFeed }
}
