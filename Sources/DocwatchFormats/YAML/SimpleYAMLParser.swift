import DocwatchMerge

/// Reads the YAML that front matter is written in, without libyaml: one document of mappings, lists
/// and scalars of every style. It refuses anchors, aliases, tags and `?` keys.
struct SimpleYAMLParser: YAMLParser {
  var scanner: Scanner
  private var builder: YAMLBuilder

  static func parse(into builder: inout YAMLBuilder) throws(FormatError) {
    var parser = SimpleYAMLParser(scanner: Scanner(builder.text), builder: builder)
    try parser.readDocument()
    builder = parser.builder
  }

  var column: Int { scanner.offset - scanner.text.startOfLine(holding: scanner.offset) }

  /// Whether a blank, a line end or nothing comes this far ahead.
  func isSpace(at distance: Int) -> Bool { scanner.peek(distance)?.isWhitespace ?? true }

  var isAtDocumentMark: Bool {
    (scanner.isAt("---") || scanner.isAt("...")) && isSpace(at: 3)
      && scanner.peek(-1) ?? .lineFeed == .lineFeed
  }

  private var isAtDash: Bool { scanner.next == "-" && isSpace(at: 1) }

  private mutating func readDocument() throws(FormatError) {
    if let bad = scanner.text.firstIndex(where: { $0.isControl && $0 != .lineFeed }) {
      throw scanner.failure("A control character must be escaped", at: bad)
    }
    try skipTrivia()
    if isAtDocumentMark, scanner.take(word: "---") { try endLine() }
    if scanner.next != nil { try readBlock(within: -1) }
    guard scanner.next == nil else {
      throw scanner.expected("a key at the indentation of one above")
    }
  }

  /// Reads the value that starts here, and moves to what follows it.
  private mutating func readBlock(within indent: Int) throws(FormatError) {
    let (start, column) = (scanner.offset, column)
    if isAtDash {
      try builder.open(.array, isInBrackets: false, at: start)
      repeat {
        scanner.offset += 1
        try readEntryValue(within: column, afterDash: true)
      } while isAtDash && self.column == column
    } else if isAtKey {
      try builder.open(.object, isInBrackets: false, at: start)
      repeat {
        guard isAtKey else { throw scanner.expected("a key and ':'") }
        try readScalar(within: .max, isInBrackets: false)
        scanner.skipBlanks()
        scanner.offset += 1
        try readEntryValue(within: column, afterDash: false)
      } while scanner.next != nil && self.column == column
    } else {
      return try readInline(within: indent)
    }
    try builder.close(at: scanner.offset)
  }

  private mutating func readEntryValue(within indent: Int, afterDash: Bool) throws(FormatError) {
    let mark = scanner.offset
    scanner.skipBlanks()
    guard scanner.isAtLineEnd || scanner.next == "#" else {
      if afterDash, scanner.text[mark..<scanner.offset].contains(.tab) { throw tabFailure }
      return try afterDash ? readBlock(within: indent) : readInline(within: indent)
    }
    try skipTrivia()
    if scanner.next != nil, column > indent || column == indent && isAtDash && !afterDash {
      return try readBlock(within: indent)
    }
    try builder.addScalar([], style: .plain, at: mark..<mark)
  }

  private mutating func readInline(within indent: Int) throws(FormatError) {
    if scanner.next == "|" || scanner.next == ">" {
      let start = scanner.offset
      let value = try readBlockScalar(within: indent)
      try builder.addScalar(value[...], style: .block, at: start..<scanner.offset)
      return try skipTrivia()
    }
    try readFlow(within: indent, isInBrackets: false)
    try endLine()
  }

  private mutating func readFlow(within indent: Int, isInBrackets: Bool) throws(FormatError) {
    guard scanner.next == "[" || scanner.next == "{" else {
      return try readScalar(within: indent, isInBrackets: isInBrackets)
    }
    let isMapping = scanner.next == "{"
    let end: ASCII = isMapping ? "}" : "]"
    try builder.open(isMapping ? .object : .array, isInBrackets: true, at: scanner.offset)
    scanner.offset += 1
    try skipTrivia()
    while !scanner.take(end) {
      if isMapping {
        try readScalar(within: .max, isInBrackets: true)
        scanner.skipBlanks()
        guard scanner.take(":") else { throw scanner.expected("':' after the key") }
        try skipTrivia()
      }
      try readFlow(within: indent, isInBrackets: true)
      try skipTrivia()
      guard scanner.take(",") || scanner.next == end else {
        throw scanner.expected("',' or '\(Unicode.Scalar(end.byte))'")
      }
      try skipTrivia()
    }
    try builder.close(at: scanner.offset)
  }

  /// Further lines must be indented deeper than `indent`.
  private mutating func readScalar(within indent: Int, isInBrackets: Bool) throws(FormatError) {
    let (start, isQuoted) = (scanner.offset, scanner.next?.isAny(of: "\"'") == true)
    let value = try isQuoted ? readQuoted() : readPlain(within: indent, isInBrackets: isInBrackets)
    guard indent < .max || !scanner.text[start..<scanner.offset].contains(.lineFeed) else {
      throw scanner.failure("A key must be on one line", at: start)
    }
    try builder.addScalar(
      value[...], style: isQuoted ? .quoted : .plain, at: start..<scanner.offset)
  }

  private var isAtKey: Bool {
    var ahead = SimpleYAMLParser(scanner: scanner, builder: YAMLBuilder([]))
    let isQuoted = scanner.next?.isAny(of: "\"'") == true
    guard
      (try? isQuoted ? ahead.readQuoted() : ahead.readPlain(within: .max, isInBrackets: false))
        != nil
    else { return false }
    ahead.scanner.skipBlanks()
    return ahead.scanner.next == ":" && ahead.isSpace(at: 1)
  }

  private mutating func endLine() throws(FormatError) {
    scanner.skipBlanks()
    guard scanner.isAtLineEnd || scanner.next == "#" && isSpace(at: -1) else {
      throw scanner.expected("the end of the line")
    }
    try skipTrivia()
  }

  private mutating func skipTrivia() throws(FormatError) {
    let start = scanner.offset
    scanner.offset = scanner.text.endOfYAMLTrivia(from: start)
    let gap = scanner.text[start..<scanner.offset]
    let line = gap.lastIndex(of: .lineFeed).map { gap[$0...] } ?? (start == 0 ? gap : [])
    if scanner.next != nil, line.contains(.tab) { throw tabFailure }
  }

  var tabFailure: FormatError { scanner.failure("YAML is indented with spaces, not tabs") }
}
