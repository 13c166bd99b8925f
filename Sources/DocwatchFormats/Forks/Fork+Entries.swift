import DocwatchMerge

extension Fork {
  /// Two entries of several paragraphs that were added at one place get a blank line between them. Else the last
  /// paragraph of one and the first of the other would be one. `counts` are those of the base and the two sides.
  static func separatingEntries(in text: [UInt8], counts: [[ArraySlice<UInt8>: Int]]) -> [UInt8] {
    guard TextEncoding(of: text) == .utf8 else { return text }
    let lines = text[...].lines
    let sides = lines.map { line -> Int? in
      let having = (0...2).filter { counts[$0][line.trimmed] != nil }
      return having.count == 1 && having != [0] && !line.isBlank ? having[0] : nil
    }
    /// Whether the side's text goes on beyond a blank line, in that direction.
    func hasParagraphs(from start: Int, by step: Int) -> Bool {
      let run = sequence(first: start) { $0 + step }.prefix {
        lines.indices.contains($0) && (sides[$0] == sides[start] || lines[$0].isBlank)
      }
      return run.drop { !lines[$0].isBlank }.contains { !lines[$0].isBlank }
    }
    var (result, copied): ([UInt8], Int) = ([], 0)
    for index in lines.indices.dropFirst()
    where sides[index - 1] != nil && sides[index] != nil && sides[index - 1] != sides[index]
      && lines[index].first?.isAny(of: "-*+| \t") == false && lines[index].first?.isDigit == false
      && (hasParagraphs(from: index - 1, by: -1) || hasParagraphs(from: index, by: 1))
    {
      let start = lines[index].startIndex
      result += text[copied..<start] + (text[start - 2] == .carriageReturn ? "\r\n" : "\n").utf8
      copied = start
    }
    return result + text[copied...]
  }
}
