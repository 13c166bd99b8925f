/// Several texts, cut into lines or words and numbered so that equal ones compare as equal integers.
struct Tokens {
  enum Unit {
    /// A line with its line end.
    case line
    /// A line end, a run of blanks, a word, or an ASCII punctuation mark. All bytes beyond ASCII
    /// count as letters, so no character is ever cut.
    case word
  }

  /// A text where it lies. A copy would cost more, in fresh pages, than cutting it does.
  struct Source {
    let bytes: [UInt8]
    let range: Range<Int>
  }

  private let sources: [Source]
  /// For each token, a small number that only equal tokens share.
  private(set) var symbols: [Int32] = []
  /// The tokens of each text.
  private(set) var texts: [Range<Int>] = []
  /// Where each token lies in the bytes of its source.
  private var extents: [Range<Int>] = []

  init(_ unit: Unit, of texts: [[UInt8]]) {
    self.init(unit, in: texts.map { Source(bytes: $0, range: $0.indices) })
  }

  init(_ unit: Unit, in sources: [Source]) {
    self.sources = sources
    extents.reserveCapacity(sources.reduce(0) { $0 + $1.range.count } / 32)
    for source in sources {
      let (bytes, range, first) = (source.bytes, source.range, extents.count)
      var start = range.lowerBound
      while start < range.upperBound {
        let rest = start..<range.upperBound
        let end = unit == .line ? bytes.endOfLine(in: rest) : bytes.endOfWord(in: rest)
        extents.append(start..<end)
        start = end
      }
      texts.append(first..<extents.count)
    }
    symbols = intern()
  }

  /// The bytes that a run of one text's tokens covers.
  func source(of tokens: Range<Int>) -> Source {
    guard let first = tokens.first, let last = tokens.last else {
      return Source(bytes: [], range: 0..<0)
    }
    let range = extents[first].lowerBound..<extents[last].upperBound
    return Source(bytes: bytes(holding: first), range: range)
  }

  subscript(tokens: Range<Int>) -> ArraySlice<UInt8> {
    let source = source(of: tokens)
    return source.bytes[source.range]
  }

  func isBlank(_ token: Int) -> Bool {
    bytes(holding: token)[extents[token]].allSatisfy(\.isWhitespace)
  }

  func endsLine(_ token: Int) -> Bool {
    bytes(holding: token)[extents[token].upperBound - 1] == .lineFeed
  }

  private func bytes(holding token: Int) -> [UInt8] {
    var text = 0
    while texts[text].upperBound <= token { text += 1 }
    return sources[text].bytes
  }

  private func intern() -> [Int32] {
    var table = SymbolTable()
    var symbols: [Int32] = []
    symbols.reserveCapacity(extents.count)
    var expected = 0
    for (text, source) in zip(texts, sources) {
      for token in text {
        let extent = extents[token]
        func matches(_ earlier: Int) -> Bool {
          source.bytes.matches(extent, bytes(holding: earlier), extents[earlier])
        }
        // Versions mostly repeat each other, so the successor of the last match saves the lookup.
        if expected < token, matches(expected) {
          symbols.append(symbols[expected])
          expected += 1
          continue
        }
        let entry = table.entry(for: token, hash: source.bytes.hash(of: extent), equals: matches)
        symbols.append(entry.symbol)
        if entry.firstItem < token { expected = entry.firstItem + 1 }
      }
    }
    return symbols
  }
}

extension [UInt8] {
  fileprivate func endOfLine(in range: Range<Int>) -> Int {
    position(of: .lineFeed, in: range).map { $0 + 1 } ?? range.upperBound
  }

  fileprivate func endOfWord(in range: Range<Int>) -> Int {
    var end = range.lowerBound + 1
    switch self[range.lowerBound] {
    case .lineFeed:
      break
    case .carriageReturn:
      if end < range.upperBound, self[end] == .lineFeed { end += 1 }
    case .space, .tab:
      while end < range.upperBound, self[end] == .space || self[end] == .tab { end += 1 }
    case let first where first.isWordPart:
      while end < range.upperBound,
        self[end].isWordPart || end + 1 < range.upperBound && joinsWord(at: end)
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
    switch self[index] {
    case UInt8(ascii: "'"), UInt8(ascii: "-"):
      self[index + 1].isWordPart
    case UInt8(ascii: "."), UInt8(ascii: ","), UInt8(ascii: ":"), UInt8(ascii: "/"):
      self[index - 1].isDigit && self[index + 1].isDigit
    default:
      false
    }
  }
}
