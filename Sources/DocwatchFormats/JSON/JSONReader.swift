import DocwatchMerge

/// Reads a JSON text in one pass.
struct JSONReader {
  /// How other notations start a value, with what to say about it.
  private static let mistakes: KeyValuePairs<String, String> = [
    "NaN": "JSON has no NaN", "Infinity": "JSON has no infinity",
    "'": "A string must be in double quotes", "```": "A Markdown code fence is not JSON",
    "<<<<<<<": "A conflict marker is not JSON",
  ]

  var scanner: Scanner
  let syntax: JSONSyntax

  mutating func readDocument() throws(FormatError) -> Slot? {
    try skipTrivia()
    guard scanner.next != nil else { return nil }
    let root = try readValue(depth: 0)
    try skipTrivia()
    guard scanner.next == nil else {
      throw scanner.failure("Expected nothing more after the JSON value")
    }
    return root
  }

  private mutating func readValue(depth: Int) throws(FormatError) -> Slot {
    let start = scanner.offset
    switch scanner.next {
    case "[", "{":
      try scanner.requireDepth(depth, below: syntax.maximumDepth)
      scanner.offset += 1
      return try scanner.text[start] == "["
        ? readArray(from: start, depth: depth + 1) : readObject(from: start, depth: depth + 1)
    case "\"":
      return try readString()
    case let byte? where byte.isDigit || byte == "-":
      try skipNumber()
      return scanner.storage.scalar(.number, at: start..<scanner.offset)
    default:
      guard scanner.take(word: "true") || scanner.take(word: "false") || scanner.take(word: "null")
      else {
        let mistake = Self.mistakes.first { scanner.isAt($0.key) }
        throw mistake.map { scanner.failure($0.value) } ?? scanner.expected("a JSON value")
      }
      return scanner.storage.scalar(
        scanner.text[start] == "n" ? .null : .bool, at: start..<scanner.offset)
    }
  }

  private mutating func readArray(from start: Int, depth: Int) throws(FormatError) -> Slot {
    var elements: [Slot] = []
    while try hasItem(before: "]", isFirst: elements.isEmpty) {
      do {
        elements.append(try readValue(depth: depth))
      } catch {
        throw error.within(.index(elements.count))
      }
    }
    return scanner.storage.container(.array, elements, at: start..<scanner.offset)
  }

  private mutating func readObject(from start: Int, depth: Int) throws(FormatError) -> Slot {
    var children: [Slot] = []
    children.reserveCapacity(16)
    while try hasItem(before: "}", isFirst: children.isEmpty) {
      guard scanner.next == "\"" else { throw scanner.expected("a key in double quotes or '}'") }
      let key = try readString()
      children.append(key)
      do throws(FormatError) {
        try skipTrivia()
        guard scanner.take(":") else { throw scanner.expected("':' after the key") }
        try skipTrivia()
        children.append(try readValue(depth: depth))
      } catch {
        throw error.within(.key(String(decoding: scanner.storage.bytes(of: key), as: UTF8.self)))
      }
    }
    return scanner.object(children, at: start..<scanner.offset)
  }

  /// Moves to the next item of a container, or else past its end.
  private mutating func hasItem(before end: ASCII, isFirst: Bool) throws(FormatError) -> Bool {
    try skipTrivia()
    if scanner.take(end) { return false }
    if isFirst { return true }
    guard scanner.take(",") else { throw scanner.expected("',' or '\(Unicode.Scalar(end.byte))'") }
    try skipTrivia()
    guard scanner.take(end) else { return true }
    scanner.liberties += 1
    return false
  }

  private mutating func skipTrivia() throws(FormatError) {
    scanner.skip { $0.isWhitespace }
    while scanner.next == "/" {
      guard let end = syntax.endOfComment(at: scanner.offset, in: scanner.text) else {
        throw scanner.failure("Expected a comment that starts with // or lies between /* and */")
      }
      scanner.notes.append(scanner.offset..<end)
      scanner.offset = end
      scanner.skip { $0.isWhitespace }
    }
  }

  private mutating func readString() throws(FormatError) -> Slot {
    let start = scanner.offset
    scanner.offset += 1
    var value: [UInt8] = []
    while true {
      let run = scanner.skip { $0 >= .space && $0 != "\"" && $0 != "\\" }
      if scanner.take("\"") {
        let range = start..<scanner.offset
        return value.isEmpty
          ? scanner.storage.scalar(.string, at: range, isQuoted: true)
          : scanner.storage.scalar(.string, value + scanner.text[run], at: range)
      }
      guard scanner.take("\\") else {
        throw scanner.next?.isLineEnd ?? true
          ? scanner.expected("a closing quote")
          : scanner.failure("A control character must be escaped")
      }
      value += scanner.text[run]
      value += try readEscape().utf8
    }
  }

  private mutating func readEscape() throws(FormatError) -> Unicode.Scalar {
    let escapes: KeyValuePairs<ASCII, Unicode.Scalar> = [
      "\"": "\"", "\\": "\\", "/": "/", "n": "\n", "r": "\r", "t": "\t", "b": "\u{8}", "f": "\u{C}",
    ]
    for (letter, meaning) in escapes where scanner.take(letter) { return meaning }
    guard scanner.take("u") else { throw scanner.expected("an escape such as \\\\ or \\n") }
    let lead = UInt16(try scanner.readHexadecimal(digits: 4))
    if let scalar = Unicode.Scalar(lead) { return scalar }
    guard scanner.take("\\"), scanner.take("u"),
      case let units = [lead, UInt16(try scanner.readHexadecimal(digits: 4))],
      let scalar = String(validating: units, as: UTF16.self)?.unicodeScalars.first
    else { throw scanner.failure("Half of a surrogate pair is missing") }
    return scalar
  }

  private mutating func skipNumber() throws(FormatError) {
    _ = scanner.take("-")
    if !scanner.take("0") {
      try skipDigits()
    } else if scanner.next?.isDigit == true {
      throw scanner.failure("A number cannot have a leading zero")
    }
    if scanner.take(".") { try skipDigits() }
    if scanner.take("e") || scanner.take("E") {
      _ = scanner.take("+") || scanner.take("-")
      try skipDigits()
    }
  }

  private mutating func skipDigits() throws(FormatError) {
    if scanner.skip(while: { $0.isDigit }).isEmpty { throw scanner.expected("a digit") }
  }
}
