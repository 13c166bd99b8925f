/// Several texts in one buffer, cut into lines or words and numbered so that equal ones compare
/// as equal integers.
struct Tokens {
  enum Unit {
    /// A line with its line end.
    case line
    /// A line end, a run of blanks, a word, or an ASCII punctuation mark. All bytes beyond ASCII
    /// count as letters, so no character is ever cut.
    case word
  }

  let bytes: [UInt8]
  /// For each token, a small number that only equal tokens share.
  private(set) var symbols: [Int32] = []
  /// The tokens of each text.
  private(set) var texts: [Range<Int>] = []
  private var extents: [Range<Int>] = []

  init(_ unit: Unit, of ranges: [Range<Int>], in bytes: [UInt8]) {
    self.bytes = bytes
    extents.reserveCapacity(ranges.reduce(0) { $0 + $1.count } / 32)
    for range in ranges {
      let first = extents.count
      var start = range.lowerBound
      while start < range.upperBound {
        let rest = start..<range.upperBound
        let end = unit == .line ? endOfLine(in: rest) : endOfWord(in: rest)
        extents.append(start..<end)
        start = end
      }
      texts.append(first..<extents.count)
    }
    symbols = intern()
  }

  /// The bytes that a run of one text's tokens covers.
  func extent(of tokens: Range<Int>) -> Range<Int> {
    guard !tokens.isEmpty else { return 0..<0 }
    return extents[tokens.lowerBound].lowerBound..<extents[tokens.upperBound - 1].upperBound
  }

  subscript(tokens: Range<Int>) -> ArraySlice<UInt8> { bytes[extent(of: tokens)] }

  func isBlank(_ token: Int) -> Bool {
    bytes[extents[token]].allSatisfy(\.isWhitespace)
  }

  func endsLine(_ token: Int) -> Bool {
    bytes[extents[token].upperBound - 1] == .lineFeed
  }

  private func endOfLine(in range: Range<Int>) -> Int {
    bytes.position(of: .lineFeed, in: range).map { $0 + 1 } ?? range.upperBound
  }

  private func endOfWord(in range: Range<Int>) -> Int {
    var end = range.lowerBound + 1
    switch bytes[range.lowerBound] {
    case .lineFeed:
      break
    case .carriageReturn:
      if end < range.upperBound, bytes[end] == .lineFeed { end += 1 }
    case .space, .tab:
      while end < range.upperBound, bytes[end] == .space || bytes[end] == .tab { end += 1 }
    case let first where first.isWordPart:
      while end < range.upperBound,
        bytes[end].isWordPart || end + 1 < range.upperBound && joinsWord(at: end)
      {
        end += 1
      }
    default:
      break
    }
    return end
  }

  /// Keeps `don't`, `well-known`, `1.2.3` and `10:30` whole: their parts mean nothing alone.
  private func joinsWord(at index: Int) -> Bool {
    switch bytes[index] {
    case UInt8(ascii: "'"), UInt8(ascii: "-"):
      bytes[index + 1].isWordPart
    case UInt8(ascii: "."), UInt8(ascii: ","), UInt8(ascii: ":"), UInt8(ascii: "/"):
      bytes[index - 1].isDigit && bytes[index + 1].isDigit
    default:
      false
    }
  }

  private func intern() -> [Int32] {
    var table = SymbolTable()
    var symbols: [Int32] = []
    symbols.reserveCapacity(extents.count)
    var expected = 0
    for (token, extent) in extents.enumerated() {
      // Versions mostly repeat each other, so the successor of the last match saves the lookup.
      if expected < token, bytes.matches(extent, bytes, extents[expected]) {
        symbols.append(symbols[expected])
        expected += 1
        continue
      }
      let entry = table.entry(for: token, hash: bytes.hash(of: extent)) {
        bytes.matches(extent, bytes, extents[$0])
      }
      symbols.append(entry.symbol)
      if entry.firstItem < token { expected = entry.firstItem + 1 }
    }
    return symbols
  }
}
