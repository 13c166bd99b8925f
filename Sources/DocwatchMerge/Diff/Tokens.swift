/// Several texts, cut into lines or words and numbered so that equal ones compare as equal integers.
struct Tokens {
  enum Unit {
    /// A line with its line end.
    case line
    /// A line end, a run of blanks, a word, or a punctuation mark.
    case word
    /// A line of a table, which can have line ends in its quoted cells.
    case row(delimiter: UInt8)
    /// A cell, a delimiter or a line end.
    case cell(delimiter: UInt8)
  }

  /// A text where it lies. A copy would cost more, in fresh pages, than cutting it does.
  struct Source {
    let bytes: [UInt8]
    let range: Range<Int>
  }

  let unit: Unit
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
    self.unit = unit
    self.sources = sources
    extents.reserveCapacity(sources.reduce(0) { $0 + $1.range.count } / 32)
    for source in sources {
      let (bytes, range, first) = (source.bytes, source.range, extents.count)
      var start = range.lowerBound
      while start < range.upperBound {
        let end = bytes.end(of: unit, in: start..<range.upperBound)
        extents.append(start..<end)
        start = end
      }
      texts.append(first..<extents.count)
    }
    symbols = intern()
    if case .cell(let delimiter) = unit { separateColumns(at: delimiter) }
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

  subscript(token: Int) -> ArraySlice<UInt8> { bytes(holding: token)[extents[token]] }

  func each(_ tokens: Range<Int>) -> [ArraySlice<UInt8>] { tokens.map { self[$0] } }

  /// Whether it only stands between words or cells.
  func isBlank(_ token: Int) -> Bool {
    guard case .cell(let delimiter) = unit else { return self[token].isBlank }
    return self[token].first == delimiter || endsLine(token)
  }

  func endsLine(_ token: Int) -> Bool {
    bytes(holding: token)[extents[token].upperBound - 1] == .lineFeed
  }

  private func bytes(holding token: Int) -> [UInt8] {
    var text = 0
    while texts[text].upperBound <= token { text += 1 }
    return sources[text].bytes
  }

  /// Makes equal cells of different columns differ, unless a column has come or gone.
  private mutating func separateColumns(at delimiter: UInt8) {
    var (columns, widths, column) = ([Int32](), Set<Int32>(), Int32(0))
    for token in symbols.indices {
      columns.append(endsLine(token) ? 0 : column)
      if endsLine(token) { widths.insert(column) }
      column = endsLine(token) ? 0 : column + (self[token].first == delimiter ? 1 : 0)
    }
    guard widths.count == 1 else { return }
    var numbers: [SIMD2<Int32>: Int32] = [:]
    symbols = zip(symbols, columns).map { symbol, column in
      let number = numbers[[symbol, column]] ?? Int32(truncatingIfNeeded: numbers.count)
      numbers[[symbol, column]] = number
      return number
    }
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
  fileprivate func end(of unit: Tokens.Unit, in range: Range<Int>) -> Int {
    switch unit {
    case .line: return position(of: .lineFeed, in: range).map { $0 + 1 } ?? range.upperBound
    case .word: return self[range].endOfWord
    case .cell(let delimiter): return self[range].endOfCell(delimiter: delimiter)
    case .row(let delimiter):
      var end = range.lowerBound
      repeat {
        end = self[end..<range.upperBound].endOfCell(delimiter: delimiter)
      } while end < range.upperBound && self[end - 1] != .lineFeed
      return end
    }
  }
}
