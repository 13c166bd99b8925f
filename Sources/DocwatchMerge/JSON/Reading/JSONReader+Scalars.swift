extension JSONReader {
  private static let literals: [(spelling: [UInt8], content: JSONNode.Content)] = [
    (Array("true".utf8), .bool(true)), (Array("false".utf8), .bool(false)),
    (Array("null".utf8), .null),
  ]

  /// How other notations start a value, with what to say about it.
  private static let mistakes: KeyValuePairs<String, String> = [
    "NaN": "JSON has no NaN", "Infinity": "JSON has no infinity",
    "'": "A string must be in double quotes", "```": "A Markdown code fence is not JSON",
    "<<<<<<<": "A conflict marker is not JSON",
  ]

  mutating func readScalar() throws(JSONError) -> JSONNode.Content {
    if take("\"") { return .string(try readRestOfString()) }
    if next == UInt8(ascii: "-") || isAtDigit { return .number(try readNumber()) }
    for literal in Self.literals where text[offset...].starts(with: literal.spelling) {
      offset += literal.spelling.count
      return literal.content
    }
    let mistake = Self.mistakes.first { text[offset...].starts(with: $0.key.utf8) }
    throw mistake.map { failure($0.value) } ?? expected("a JSON value")
  }

  /// Reads a string whose opening quote has been taken.
  mutating func readRestOfString() throws(JSONError) -> [UInt8] {
    var bytes: [UInt8] = []
    while true {
      let start = offset
      while let byte = next, byte >= .space, byte != UInt8(ascii: "\""), byte != UInt8(ascii: "\\")
      {
        offset += 1
      }
      bytes += text[start..<offset]
      if take("\"") { return bytes }
      guard take("\\") else {
        throw next?.isLineEnd ?? true
          ? expected("a closing quote") : failure("A control character must be escaped")
      }
      bytes += try readEscape().utf8
    }
  }

  private mutating func readEscape() throws(JSONError) -> Unicode.Scalar {
    let escapes: KeyValuePairs<Unicode.Scalar, Unicode.Scalar> = [
      "\"": "\"", "\\": "\\", "/": "/", "n": "\n", "r": "\r", "t": "\t", "b": "\u{8}", "f": "\u{C}",
    ]
    for (letter, meaning) in escapes where take(letter) { return meaning }
    guard take("u") else { throw expected("an escape such as \\\\ or \\n") }
    let lead = try readCodeUnit()
    if let scalar = Unicode.Scalar(lead) { return scalar }
    guard take("\\"), take("u"),
      let scalar = String(validating: [lead, try readCodeUnit()], as: UTF16.self)?.unicodeScalars
        .first
    else { throw failure("Half of a surrogate pair is missing") }
    return scalar
  }

  private mutating func readCodeUnit() throws(JSONError) -> UInt16 {
    var unit: UInt16 = 0
    for _ in 0..<4 {
      guard let digit = next.flatMap({ Character(Unicode.Scalar($0)).hexDigitValue }) else {
        throw expected("four hexadecimal digits")
      }
      unit = unit * 16 + UInt16(digit)
      offset += 1
    }
    return unit
  }

  private mutating func readNumber() throws(JSONError) -> JSONNumber {
    let start = offset
    _ = take("-")
    if take("0") {
      if isAtDigit { throw failure("A number cannot have a leading zero") }
    } else {
      try readDigits()
    }
    if take(".") { try readDigits() }
    if take("e") || take("E") {
      _ = take("+") || take("-")
      try readDigits()
    }
    return JSONNumber(String(decoding: text[start..<offset], as: UTF8.self))
  }

  private var isAtDigit: Bool { next?.isDigit ?? false }

  private mutating func readDigits() throws(JSONError) {
    guard isAtDigit else { throw expected("a digit") }
    while isAtDigit { offset += 1 }
  }
}
