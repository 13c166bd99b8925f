import DocwatchMerge

extension SimpleYAMLParser {
  mutating func readPlain(within indent: Int, isInBrackets: Bool) throws(FormatError) -> [UInt8] {
    guard let first = scanner.next, !first.isAny(of: ",[]{}#|>%@`"), !isAtDocumentMark,
      !first.isAny(of: "-:") || !isSpace(at: 1) && !(isInBrackets && first == ":")
    else { throw scanner.expected("a value") }
    if first.isAny(of: "&*!?") {
      throw scanner.failure("Anchors, aliases, tags and '?' are not read here")
    }
    var value: [UInt8] = []
    var (end, gap) = (scanner.offset, [UInt8]())
    while true {
      let start = scanner.offset
      while let byte = scanner.next, !byte.isWhitespace, !isInBrackets || !byte.isAny(of: ",[]{}"),
        byte != ":" || !isSpace(at: 1)
      {
        scanner.offset += 1
      }
      if scanner.offset == start { break }
      value += gap + scanner.text[start..<scanner.offset]
      end = scanner.offset
      gap = readFolding()
      let isNewLine = scanner.text[end..<scanner.offset].contains(.lineFeed)
      if scanner.next == "#" || isNewLine && (column <= indent || isAtDocumentMark) { break }
      if isNewLine, scanner.text[end..<scanner.offset].contains(.tab) { throw tabFailure }
    }
    scanner.offset = end
    return value
  }

  mutating func readQuoted() throws(FormatError) -> [UInt8] {
    let (start, quote) = (scanner.offset, scanner.text[scanner.offset])
    scanner.offset += 1
    var value: [UInt8] = []
    while let byte = scanner.next, !isAtDocumentMark {
      if byte.isWhitespace {
        value += readFolding()
        continue
      }
      scanner.offset += 1
      if byte == quote {
        guard quote == "'", scanner.take("'") else { return value }
        value.append(quote)
      } else if byte != "\\" || quote == "'" {
        value.append(byte)
      } else if scanner.next == .lineFeed {
        value += readFolding().filter { $0 == .lineFeed }
      } else {
        let letters: KeyValuePairs<ASCII, Unicode.Scalar> = [
          "\"": "\"", "\\": "\\", "/": "/", " ": " ", "\t": "\t", "0": "\0", "a": "\u{7}",
          "b": "\u{8}", "t": "\t", "n": "\n", "v": "\u{B}", "f": "\u{C}", "r": "\r", "e": "\u{1B}",
          "N": "\u{85}", "_": "\u{A0}", "L": "\u{2028}", "P": "\u{2029}",
        ]
        value += try scanner.readEscape(letters: letters).utf8
      }
    }
    throw scanner.failure("The quote is never closed", at: start)
  }

  /// Reads `|` or `>` and its lines, up to the start of the first line that is not its own.
  mutating func readBlockScalar(within outer: Int) throws(FormatError) -> [UInt8] {
    let isFolded = scanner.next == ">"
    scanner.offset += 1
    let indicators = scanner.text[scanner.skip { $0.isAny(of: "+-123456789") }]
    let digits = indicators.filter(\.isDigit)
    scanner.skipBlanks()
    if scanner.next == "#", isSpace(at: -1) { scanner.skip { $0 != .lineFeed } }
    guard scanner.isAtLineEnd, digits.count < 2, indicators.count - digits.count < 2 else {
      throw scanner.expected("the end of the line")
    }
    _ = scanner.take("\n")

    let text = scanner.text
    let first = text[scanner.offset...].firstIndex { $0 != .space && $0 != .lineFeed } ?? text.count
    let widest = text[scanner.offset..<first].split(separator: .lineFeed).map(\.count).max() ?? 0
    let indent = digits.first.map { max(outer, 0) + Int($0 & 15) } ?? max(widest, outer + 1, 1)
    var (value, breaks, wasText) = ([UInt8](), 0, false)
    while scanner.next != nil {
      let line = text[scanner.offset..<text.endOfLine(from: scanner.offset)]
      let content = line.dropFirst(indent)
      guard line.prefix(indent).allSatisfy({ $0 == .space }) else { break }
      if let start = content.first {
        // Folding joins lines of text, but not those that are indented further.
        let folds = isFolded && wasText && !start.isSpaceOrTab
        value +=
          folds && breaks == 1
          ? [.space] : Array(repeating: .lineFeed, count: breaks - (folds ? 1 : 0))
        value += content
        (breaks, wasText) = (0, !start.isSpaceOrTab)
      }
      scanner.offset = line.endIndex
      if scanner.take("\n") { breaks += 1 }
    }
    if indicators.contains(where: { $0 == "-" }) { return value }
    let kept = indicators.contains { $0 == "+" } ? breaks : min(breaks, value.count, 1)
    return value + repeatElement(.lineFeed, count: kept)
  }

  /// What blanks and line ends within a scalar stand for: one line end is a space.
  private mutating func readFolding() -> [UInt8] {
    let gap = scanner.text[scanner.skip { $0.isWhitespace }]
    let breaks = gap.count { $0 == .lineFeed }
    return breaks == 0
      ? Array(gap) : breaks == 1 ? [.space] : Array(repeating: .lineFeed, count: breaks - 1)
  }
}
