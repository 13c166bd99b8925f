import DocwatchMerge

/// TOML 1.1. What is written is also TOML 1.0.
package struct TOMLSyntax: KeyedSyntax {
  package init() {}

  package var name: String { "TOML" }
  package var hasNull: Bool { false }
  package var hasLiterals: Bool { true }
  package var bracketStyle: BracketStyle {
    BracketStyle(colon: Array(" = ".utf8), padding: [.space], keepsObjectsOnOneLine: true)
  }

  package func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    var reader = TOMLReader(text)
    let root = try reader.readDocument()
    var document = reader.scanner.document(self, root: root)
    document.layout = TOMLLayout(text: text, statements: reader.statements)
    return document
  }

  package func text(ofScalar scalar: Node, replacing old: Node?) throws(FormatError) -> [UInt8] {
    if let spelling = scalar.spelling(in: self) { return Array(spelling) }
    let value = scalar.bytes
    switch scalar.kind {
    case .null, .alias: throw FormatError("TOML has no null")
    case .string: return text(ofString: value, like: old?.spelling(in: self) ?? [])
    case .number where scalar.isInteger && Number.integer(value) == Int64?.none:
      throw FormatError("TOML's integers have at most 64 bits")
    default: return Array(value)
    }
  }

  package func text(ofKey key: Node) -> [UInt8] {
    !key.bytes.isEmpty && key.bytes.allSatisfy(\.isBareKeyPart)
      ? Array(key.bytes) : key.bytes.doubleQuoted { $0 == "\u{7F}" }
  }

  package func value(typed string: Node, replacing old: Node?) -> Node {
    guard old?.kind == .literal || old?.kind == .number,
      let read = try? parse(Array("a=".utf8) + string.bytes), read.notes.isEmpty,
      read.root?.entryCount == 1, let value = read.root?.entry(at: 0).value,
      value.kind == .literal || value.kind == .number
    else { return string }
    return value
  }

  private func text(ofString value: ArraySlice<UInt8>, like old: ArraySlice<UInt8>) -> [UInt8] {
    let quotes = Array(old.prefix(3))
    let isMultiline = quotes.count == 3 && Set(quotes).count == 1
    let isPrintable = value.allSatisfy { !$0.isControl || isMultiline && $0 == .lineFeed }
    let lead: [UInt8] =
      old.dropFirst(3).first == .lineFeed || value.first == .lineFeed ? [.lineFeed] : []
    if isPrintable, let quote = old.first, quote.isAny(of: "'\""), !value.contains(quote),
      quote == "'" || !value.contains(where: { $0 == "\\" })
    {
      return isMultiline ? quotes + lead + value + quotes : [quote] + value + [quote]
    }
    let lines =
      isMultiline ? value.split(separator: .lineFeed, omittingEmptySubsequences: false) : [value]
    let escaped = lines.map { $0.doubleQuoted { $0 == "\u{7F}" }.dropFirst().dropLast() }
    let mark = Array((isMultiline ? "\"\"\"" : "\"").utf8)
    return mark + (isMultiline ? lead : []) + escaped.joined(separator: [.lineFeed]) + mark
  }
}

extension UInt8 {
  var isBareKeyPart: Bool { isLetter || isDigit || self == "_" || self == "-" }

  /// A tab is none.
  var isControl: Bool { self < .space && self != .tab || self == 0x7F }
}

extension Node {
  /// Whether a number is written with neither a fraction nor an exponent.
  var isInteger: Bool { !bytes.contains { $0.isAny(of: ".eE") } }
}
