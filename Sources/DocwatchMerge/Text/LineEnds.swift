/// Converts between a file's line ends and the line feeds that the rest of Docwatch works with.
package enum LineEnds {
  package enum Style {
    case lineFeed
    case crlf
    case mixed
  }

  /// The line ends that `text` uses; nil if it has none.
  package static func style(of text: [UInt8]) -> Style? {
    guard text.position(of: .lineFeed, in: text.indices) != nil else { return nil }
    guard text.position(of: .carriageReturn, in: text.indices) != nil else { return .lineFeed }
    let ends = carriageReturns(in: text)
    return ends.contains(true) ? (ends.contains(false) ? .mixed : .crlf) : .lineFeed
  }

  /// Replaces each CRLF with a line feed. A carriage return alone is left as it is.
  package static func normalize(_ text: [UInt8]) -> [UInt8] {
    var result: [UInt8] = []
    var (copied, searched) = (0, 0)
    while let found = text.position(of: .carriageReturn, in: searched..<text.count) {
      searched = found + 1
      guard searched < text.count, text[searched] == .lineFeed else { continue }
      result += text[copied..<found]
      copied = searched
    }
    return copied == 0 ? text : result + text[copied...]
  }

  /// Gives each line of `text` the end that it has in `original`. A line that replaces another
  /// takes that one's end, and a new line takes the commonest.
  package static func restore(_ text: [UInt8], from original: [UInt8]) -> [UInt8] {
    guard original.position(of: .carriageReturn, in: original.indices) != nil else { return text }
    let ends = carriageReturns(in: original)
    let usual = ends.count { $0 } * 2 > ends.count
    let lines = Tokens(.line, of: [normalize(original), text])
    var result: [UInt8] = []
    func append(_ new: Range<Int>, inPlaceOf old: Range<Int>, isEdited: Bool) {
      for (offset, line) in new.enumerated() {
        let source = old.lowerBound + offset
        let bytes = lines[line..<line + 1]
        let wantsReturn = source < min(old.upperBound, ends.count) ? ends[source] : usual
        let hasReturn = isEdited && bytes.dropLast().last == .carriageReturn
        result += bytes
        if wantsReturn, !hasReturn, lines.endsLine(line) {
          result.insert(.carriageReturn, at: result.count - 1)
        }
      }
    }
    var diff = Diff(symbols: lines.symbols)
    var (old, new) = (lines.texts[0], lines.texts[1])
    for change in diff.changes(from: old, to: new) {
      append(new.lowerBound..<change.new.lowerBound, inPlaceOf: old, isEdited: false)
      append(change.new, inPlaceOf: change.old, isEdited: true)
      old = change.old.upperBound..<old.upperBound
      new = change.new.upperBound..<new.upperBound
    }
    append(new, inPlaceOf: old, isEdited: false)
    return result
  }

  /// For each line feed, whether a carriage return comes before it.
  private static func carriageReturns(in text: [UInt8]) -> [Bool] {
    var ends: [Bool] = []
    var start = 0
    while let found = text.position(of: .lineFeed, in: start..<text.count) {
      ends.append(found > 0 && text[found - 1] == .carriageReturn)
      start = found + 1
    }
    return ends
  }
}
