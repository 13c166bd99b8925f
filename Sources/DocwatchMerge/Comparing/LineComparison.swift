/// Two versions of a text, line by line: to be shown side by side, and to take parts of one into the other.
/// Lines count from zero, and line ends and encodings do not count.
package struct LineComparison {
  package typealias Line = ArraySlice<UInt8>

  /// Past this many bytes, the words of changed lines are not compared.
  private static let largestWordDiff: Int = 1 << 20

  package let old: [Line]
  package let new: [Line]
  package let changes: [Change]
  private let newFile: [UInt8]
  private let isUnterminated: (old: Bool, new: Bool)

  /// Nil if either file is not text.
  package init?(from oldFile: [UInt8], to newFile: [UInt8]) {
    // Lines of the old one may go into the new one's encoding.
    guard
      let texts = TextEncoding.texts(
        of: [oldFile, newFile], toBeSavedAs: TextEncoding(of: newFile))
    else { return nil }
    old = LineEnds.normalize(texts[0])[...].lines
    new = LineEnds.normalize(texts[1])[...].lines
    changes = texts[0].changedLines(to: texts[1])
    self.newFile = newFile
    isUnterminated = (texts[0].isUnterminated, texts[1].isUnterminated)
  }

  /// The lines of a change, each cut into pieces that are unchanged and changed by turns.
  package func markingWords(in change: Change) -> (old: [[Line]], new: [[Line]]) {
    let texts = [old[change.old], new[change.new]].map(\.text)
    var marked: [[Range<Int>]] = [[], []]
    if texts.allSatisfy({ (1...Self.largestWordDiff).contains($0.count) }) {
      let words = Comparison(.word, from: texts[0], to: texts[1])
      let phrases = words.phrases
      marked = [phrases.map(\.old), phrases.map(\.new)].map { runs in
        runs.filter { !$0.isEmpty }.map { words.tokens[$0].indices }
      }
    }
    return (Self.cut(texts[0], at: marked[0]), Self.cut(texts[1], at: marked[1]))
  }

  /// The new file with one change taken back.
  package func reverting(_ change: Change) -> [UInt8] {
    replacing(
      change.new, with: Array(old[change.old]), endsAsOld: change.new.upperBound == new.count)
  }

  /// `endsAsOld` takes the last line end, or the lack of one, from the old file.
  func replacing(_ range: Range<Int>, with lines: [Line], endsAsOld: Bool = false) -> [UInt8] {
    var text = (new[..<range.lowerBound] + lines + new[range.upperBound...]).text
    if endsAsOld ? isUnterminated.old : isUnterminated.new { _ = text.popLast() }
    return FileDiff.file(of: text, like: newFile)
  }

  /// `ranges` are in order, and can span lines.
  private static func cut(_ text: [UInt8], at ranges: [Range<Int>]) -> [[Line]] {
    var rest = ranges[...]
    return text[...].lines.map { line in
      var (pieces, position): ([Line], Int) = ([], line.startIndex)
      while let range = rest.first, range.lowerBound <= line.endIndex {
        let part = range.clamped(to: line.indices)
        if !part.isEmpty {
          pieces += [text[position..<part.lowerBound], text[part]]
          position = part.upperBound
        }
        if range.upperBound > line.endIndex + 1 { break }
        rest.removeFirst()
      }
      return pieces + [text[position..<line.endIndex]]
    }
  }
}
