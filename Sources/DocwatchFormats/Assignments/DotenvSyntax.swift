import DocwatchMerge

/// `.env`: lines of `NAME=value`, which may start with `export`. Values are strings, and `$NAME` in
/// them is not expanded.
package struct DotenvSyntax: KeyedSyntax {
  package init() {}

  package var name: String { ".env" }
  package var stringDepth: Int? { 1 }

  package func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    var scanner = Scanner(text)
    try scanner.requireLineFeeds()
    var children: [Slot] = []
    while scanner.next != nil {
      scanner.skipBlanks()
      if !scanner.isAtLineEnd, scanner.next != "#" { children += try readAssignment(&scanner) }
      scanner.skipBlanks()
      if scanner.next == "#" { scanner.takeComment() }
      guard scanner.isAtLineEnd else { throw scanner.expected("the end of the line") }
      _ = scanner.take("\n")
    }
    let root = scanner.object(children, at: 0..<0, form: .block)
    var document = scanner.document(self, root: root)
    document.layout = AssignmentLayout(text: text, syntax: self, separator: "=")
    return document
  }

  /// Quoted so that a shell, too, takes it as it is.
  package func text(ofScalar scalar: Node, replacing old: Node?) -> [UInt8] {
    if let spelling = scalar.spelling(in: self) { return Array(spelling) }
    let (value, quote) = (scalar.bytes, old?.spelling(in: self)?.first)
    let isQuoted = quote?.isAny(of: "\"'") == true
    if !isQuoted, value.allSatisfy({ $0.isWordPart || $0.isAny(of: "-.,:/@%+=") }) {
      return Array(value)
    }
    let needsEscapes = value.contains { $0.isAny(of: "\"\\$`") }
    if quote == "'" || needsEscapes && quote != "\"" || value.contains(where: { $0 == "$" }),
      !value.contains(where: { $0.isAny(of: "'\r") })
    {
      return value.enclosed(in: "'")
    }
    let escaped = value.flatMap { byte -> [UInt8] in
      if byte == .carriageReturn { return Array("\\r".utf8) }
      return byte.isAny(of: "\"\\$`") ? [UInt8(ascii: "\\"), byte] : [byte]
    }
    return escaped[...].enclosed(in: "\"")
  }

  package func text(ofKey key: Node) throws(FormatError) -> [UInt8] {
    guard !key.bytes.isEmpty, key.bytes.allSatisfy(Self.isNamePart) else {
      throw FormatError("A name in .env has only letters, digits, '_', '.' and '-'")
    }
    return Array(key.bytes)
  }

  private static func isNamePart(_ byte: UInt8) -> Bool { byte.isWordPart || byte.isAny(of: ".-") }

  private func readAssignment(_ scanner: inout Scanner) throws(FormatError) -> [Slot] {
    var name = scanner.skip(while: Self.isNamePart)
    scanner.skipBlanks()
    if scanner.text[name].elementsEqual("export".utf8), scanner.next.map(Self.isNamePart) == true {
      name = scanner.skip(while: Self.isNamePart)
      scanner.skipBlanks()
    }
    guard !name.isEmpty else { throw scanner.expected("a name") }
    let key = scanner.storage.scalar(.string, at: name)
    guard scanner.take("=") else {
      guard scanner.isAtLineEnd || scanner.next == "#" else {
        throw scanner.expected("'=' after the name")
      }
      return [key, scanner.storage.scalar(.null, at: name.upperBound..<name.upperBound)]
    }
    let afterSign = scanner.offset
    scanner.skipBlanks()
    var start = scanner.offset
    let value: [UInt8]
    if scanner.next?.isAny(of: "\"'") == true {
      value = try readQuotedParts(&scanner)
    } else {
      while !scanner.isAtLineEnd, scanner.next != "#" || scanner.peek(-1)?.isSpaceOrTab != true {
        scanner.offset += 1
      }
      value = Array(scanner.text[start..<scanner.offset].trimmed)
      if value.isEmpty, scanner.next == "#" { start = afterSign }
      scanner.offset = start + value.count
    }
    // Whether `$HOME` is expanded by others depends on its quotes.
    let form: Node.Form = value.contains { $0 == "$" } ? .exact : .plain
    return [key, scanner.storage.scalar(.string, value, at: start..<scanner.offset, form: form)]
  }

  /// A shell writes `it's` as `'it'\''s'`.
  private func readQuotedParts(_ scanner: inout Scanner) throws(FormatError) -> [UInt8] {
    var value: [UInt8] = []
    while let quote = scanner.next, quote.isAny(of: "\"'") {
      value += try readQuoted(&scanner, quote: quote)
      while scanner.take(word: "\\'") { value += "'".utf8 }
    }
    return value
  }

  private func readQuoted(_ scanner: inout Scanner, quote: UInt8) throws(FormatError) -> [UInt8] {
    let start = scanner.offset
    scanner.offset += 1
    var value: [UInt8] = []
    while let byte = scanner.next {
      scanner.offset += 1
      if byte == quote { return value }
      guard byte == "\\", quote == "\"", let letter = scanner.next, letter.isAny(of: "nrt\"\\$`")
      else {
        value.append(byte)
        continue
      }
      scanner.offset += 1
      value.append(
        letter == "n" ? .lineFeed : letter == "r" ? .carriageReturn : letter == "t" ? .tab : letter)
    }
    throw scanner.failure("The quote is never closed", at: start)
  }
}
