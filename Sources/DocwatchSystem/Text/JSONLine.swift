import FoundationEssentials

/// One JSON object on a line, with its keys in the order given.
package struct JSONLine {
  private static let quote: UInt8 = UInt8(ascii: "\"")

  /// All but the closing brace. Bytes, since appending to a `String` costs several times more.
  private var opening: [UInt8] = []

  package init() {
    opening.reserveCapacity(128)
    opening.append(UInt8(ascii: "{"))
  }

  package init(_ fill: (inout JSONLine) -> Void) {
    self.init()
    fill(&self)
  }

  package var text: String {
    var bytes: [UInt8] = []
    write(to: &bytes)
    return String(decoding: bytes, as: UTF8.self)
  }

  private var object: [UInt8] { opening + [UInt8(ascii: "}")] }

  /// Appends the bytes of `text`.
  package func write(to output: inout [UInt8]) {
    output += opening
    output.append(UInt8(ascii: "}"))
    output.append(UInt8(ascii: "\n"))
  }

  package mutating func add(_ key: String, _ flag: Bool) {
    add(key, json: Array(String(flag).utf8))
  }

  package mutating func add(_ key: String, _ inner: JSONLine?) {
    if let inner { add(key, json: inner.object) }
  }

  package mutating func add(_ key: String, _ list: [JSONLine]) {
    add(key, json: Array("[".utf8) + list.map(\.object).joined(separator: ",".utf8) + "]".utf8)
  }

  /// Adds a list of objects, each with its `path`.
  package mutating func add(_ key: String, paths: [BytePath]) {
    add(key, paths.map { path in JSONLine { $0.add("path", bytes: path.bytes) } })
  }

  /// Adds the fields of a message that is read as well as written, and so is `Codable`.
  package mutating func add(fieldsOf message: some Encodable) {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    guard let fields = try? encoder.encode(message).dropFirst().dropLast(), !fields.isEmpty else {
      return
    }
    if opening.count > 1 { opening.append(UInt8(ascii: ",")) }
    for scalar in String(decoding: fields, as: UTF8.self).unicodeScalars { append(scalar) }
  }

  /// Adds bytes that are JSON already.
  private mutating func add(_ key: String, json: [UInt8]) {
    begin(key)
    opening += json
  }

  package mutating func add(_ key: String, _ number: Int?) {
    guard let number else { return }
    begin(key)
    opening += String(number).utf8
  }

  package mutating func add(_ key: String, _ text: String?) {
    if let text { add(key, utf8: text.utf8) }
  }

  /// Adds `key`, and `key_base64` if the bytes are not UTF-8.
  package mutating func add(_ key: String, bytes: [UInt8]?) {
    guard let bytes else { return }
    add(key, utf8: bytes)
    if let exact = BytePath(bytes).base64UnlessUTF8 { add("\(key)_base64", exact) }
  }

  private mutating func begin(_ key: String) {
    if opening.count > 1 { opening.append(UInt8(ascii: ",")) }
    opening.append(Self.quote)
    opening += key.utf8
    opening.append(Self.quote)
    opening.append(UInt8(ascii: ":"))
  }

  private mutating func add(_ key: String, utf8: some Collection<UInt8>) {
    begin(key)
    opening.append(Self.quote)
    if utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7F && $0 != 0x22 && $0 != 0x5C }) {
      opening += utf8
    } else {
      append(escaping: String(decoding: utf8, as: UTF8.self))
    }
    opening.append(Self.quote)
  }

  private mutating func append(escaping text: String) {
    for scalar in text.unicodeScalars {
      if scalar == "\"" || scalar == "\\" { opening.append(UInt8(ascii: "\\")) }
      append(scalar)
    }
  }

  /// Escapes more than JSON asks for, since the line may be shown on a terminal.
  private mutating func append(_ scalar: Unicode.Scalar) {
    if scalar.isUnsafeToPrint {
      opening += ("\\u" + String(scalar.value, radix: 16).padded(toRight: 4, with: "0")).utf8
    } else {
      opening += scalar.utf8
    }
  }
}

extension BytePath {
  /// What JSON gives beside `text` where that is not the exact bytes.
  package var base64UnlessUTF8: String? {
    guard bytes.contains(where: { $0 >= 0x80 }), String(validating: bytes, as: UTF8.self) == nil
    else { return nil }
    return Data(bytes).base64EncodedString()
  }
}
