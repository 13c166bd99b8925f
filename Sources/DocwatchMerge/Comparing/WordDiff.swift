/// Shows a block of changed lines as one text, with the removed and added words picked out.
struct WordDiff {
  /// Stands for a line end that changed with no words before it, which would not show otherwise.
  private static let lineEndSign: ArraySlice<UInt8> = Array("↵".utf8)[...]

  private(set) var spans: [FileDiff.Span] = []

  init(from old: ArraySlice<UInt8>, to new: ArraySlice<UInt8>) {
    let words = Comparison(.word, from: old, to: new)
    var shown = words.old.lowerBound
    for change in words.phrases {
      append(.plain, words.tokens[shown..<change.old.lowerBound])
      append(changed: words.tokens[change.old], as: .removedWords)
      append(changed: words.tokens[change.new], as: .addedWords)
      shown = change.old.upperBound
    }
    append(.plain, words.tokens[shown..<words.old.upperBound])
    if spans.last?.bytes.last != .lineFeed { append(.plain, [.lineFeed]) }
  }

  private mutating func append(changed text: ArraySlice<UInt8>, as role: FileDiff.Span.Role) {
    let lines = text.split(separator: .lineFeed, omittingEmptySubsequences: false)
    for line in lines.dropLast() {
      append(role, line.isEmpty ? Self.lineEndSign : line)
      append(.plain, [.lineFeed])
    }
    append(role, lines.last ?? [])
  }

  private mutating func append(_ role: FileDiff.Span.Role, _ bytes: ArraySlice<UInt8>) {
    if !bytes.isEmpty { spans.append(FileDiff.Span(role, bytes)) }
  }
}
