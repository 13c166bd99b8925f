import DocwatchMerge

/// JSON, which may have comments and trailing commas.
package struct JSONSyntax: KeyedSyntax {
  let maximumDepth: Int

  package init(maximumDepth: Int = KeyedDocument.defaultDepth) {
    self.maximumDepth = min(maximumDepth, KeyedDocument.greatestDepth)
  }

  package var name: String { "JSON" }
  package var bracketStyle: BracketStyle { BracketStyle(indent: []) }

  package func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    var reader = JSONReader(scanner: Scanner(text), syntax: self)
    let root = try reader.readDocument()
    return reader.scanner.document(self, root: root)
  }

  package func text(ofScalar scalar: Node, replacing old: Node?) -> [UInt8] {
    switch scalar.kind {
    case .null: Array("null".utf8)
    case .bool, .number: Array(scalar.bytes)
    default: scalar.bytes.doubleQuoted
    }
  }

  package func text(ofKey key: Node) -> [UInt8] { key.bytes.doubleQuoted }

  package func endOfComment(at start: Int, in text: [UInt8]) -> Int? {
    guard start + 1 < text.count, text[start] == "/" else { return nil }
    if text[start + 1] == "/" { return text[start...].firstIndex(where: \.isLineEnd) ?? text.count }
    guard text[start + 1] == "*" else { return nil }
    return text.indices.dropFirst(start + 3).first { text[$0] == "/" && text[$0 - 1] == "*" }
      .map { $0 + 1 }
  }
}

extension Node {
  /// The value as JSON on one line, with no spaces.
  package var compactJSON: [UInt8] {
    let style = BracketStyle(colon: [UInt8(ascii: ":")], afterComma: [])
    return (try? style.text(of: self, in: JSONSyntax())) ?? []
  }
}

extension ArraySlice<UInt8> {
  /// With the escapes that JSON, TOML and YAML have in common. `isSpecial` names further characters
  /// that must be escaped.
  func doubleQuoted(escaping isSpecial: (Unicode.Scalar) -> Bool) -> [UInt8] {
    var text = [UInt8(ascii: "\"")]
    text.reserveCapacity(count + 2)
    for scalar in String(decoding: self, as: UTF8.self).unicodeScalars {
      switch scalar {
      case "\"", "\\": text += [UInt8(ascii: "\\"), UInt8(ascii: scalar)]
      case "\n": text += "\\n".utf8
      case "\r": text += "\\r".utf8
      case "\t": text += "\\t".utf8
      case _ where scalar < " " || isSpecial(scalar):
        let digits = String(scalar.value, radix: 16)
        text += ("\\u" + String(repeating: "0", count: 4 - digits.count) + digits).utf8
      default: text += scalar.utf8
      }
    }
    return text + [UInt8(ascii: "\"")]
  }

  fileprivate var doubleQuoted: [UInt8] {
    guard contains(where: { $0 < .space || $0 == "\"" || $0 == "\\" }) else {
      return enclosed(in: "\"")
    }
    return doubleQuoted { _ in false }
  }

  func enclosed(in quote: ASCII) -> [UInt8] {
    var text: [UInt8] = []
    text.reserveCapacity(count + 2)
    text.append(quote.byte)
    text += self
    text.append(quote.byte)
    return text
  }
}
