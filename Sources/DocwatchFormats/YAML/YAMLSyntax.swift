import DocwatchMerge
import DocwatchSystem

package protocol YAMLParser: SendableMetatype {
  /// Tells a builder of all that is in its text.
  static func parse(into builder: inout YAMLBuilder) throws(FormatError)
}

/// YAML, by the core schema of 1.2. What is written means the same in 1.1.
package struct YAMLSyntax: KeyedSyntax {
  /// libyaml, in a program that links it. Without it, only what `SimpleYAMLParser` knows is read.
  package static let fullParser: Guarded<(any YAMLParser.Type)?> = Guarded(nil)

  private let isFrontMatter: Bool

  /// Front matter is always read without libyaml, so that an app and a command merge it alike.
  package init(isFrontMatter: Bool = false) {
    self.isFrontMatter = isFrontMatter
  }

  package var name: String { "YAML" }
  package var typing: Typing { .quotesOptional }
  package var hasLiterals: Bool { true }

  package func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    var builder = YAMLBuilder(text)
    let full = isFrontMatter ? nil : Self.fullParser.withLock { $0 }
    try (full ?? SimpleYAMLParser.self).parse(into: &builder)
    return builder.document(self)
  }

  /// On one line, and safe between brackets.
  package func text(ofScalar scalar: Node, replacing old: Node?) -> [UInt8] {
    text(ofScalar: scalar, replacing: old, isInBrackets: true)
  }

  package func text(ofKey key: Node) -> [UInt8] {
    if key.kind == .alias { return text(ofScalar: key, replacing: nil) + [.space] }
    return text(ofScalar: key, replacing: nil)
  }

  /// A date stays a date, and is one where front matter gets it anew.
  package func value(typed string: Node, replacing old: Node?) -> Node {
    let wasDate = old.map { $0.form == .exact && CalendarTime(iso8601: $0.bytes) != nil }
    guard wasDate ?? isFrontMatter, CalendarTime(iso8601: string.bytes) != nil,
      let date = try? parse(Array(string.bytes)).root
    else { return string }
    return date
  }

  func text(ofScalar scalar: Node, replacing old: Node?, isInBrackets: Bool) -> [UInt8] {
    let value = scalar.bytes
    if let spelling = scalar.spelling(in: self), let first = spelling.first,
      scalar.form != .multiline, !spelling.contains(.lineFeed),
      first.isAny(of: "\"'") || !isInBrackets
        || !spelling.contains(where: { $0.isAny(of: ",[]{}") })
    {
      return Array(spelling)
    }
    switch scalar.kind {
    case .null: return Array("null".utf8)
    case .string: break
    case .number:
      // To YAML 1.1 an exponent makes a number only after a point, and with a sign.
      guard let mark = value.firstIndex(where: { $0.isAny(of: "eE") }) else { return Array(value) }
      let (digits, power) = (value[..<mark], value[(mark + 1)...])
      let middle =
        (digits.contains { $0 == "." } ? "" : ".0") + (power.first?.isDigit == true ? "e+" : "e")
      return Array(digits) + middle.utf8 + power
    case .literal where value.last?.isAny(of: "fn") == true:
      return Array(value.dropLast(3) + ".".utf8 + value.suffix(3))
    default: return Array(value)
    }
    let quote = old?.kind == .string ? old?.spelling(in: self)?.first : nil
    guard value.isPrintableYAML, !value.contains(.lineFeed), quote != "\"" else {
      return value.doubleQuoted { !$0.isPrintableYAML }
    }
    if quote == "'" { return value.flatMap { $0 == "'" ? [$0, $0] : [$0] }[...].enclosed(in: "'") }
    return canBePlain(value, isInBrackets: isInBrackets)
      ? Array(value) : value.doubleQuoted { _ in false }
  }

  private func canBePlain(_ value: ArraySlice<UInt8>, isInBrackets: Bool) -> Bool {
    guard let first = value.first, value.count == value.trimmed.count, value.last != ":",
      !first.isAny(of: "?:,[]{}#&*!|>'\"%@`"), !value.contains(.tab)
    else { return false }
    let text = String(decoding: value, as: UTF8.self) + " "
    guard !["---", "...", "- "].contains(where: { value.starts(with: $0.utf8) }), text != "- ",
      ![": ", " #"].contains(where: { text.utf8.firstRange(of: $0.utf8) != nil }),
      !isInBrackets || !value.contains(where: { $0.isAny(of: ",[]{}?") })
    else { return false }
    return PlainYAML(value).kind == .string && !PlainYAML(value).isAmbiguous
  }
}

extension Unicode.Scalar {
  /// Without the line ends that only YAML 1.1 knows.
  fileprivate var isPrintableYAML: Bool {
    self == "\n" || self == "\t"
      || self >= " " && !(0x7F...0x9F).contains(value)
        && ![0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF].contains(value)
  }
}

extension ArraySlice<UInt8> {
  var isPrintableYAML: Bool {
    String(decoding: self, as: UTF8.self).unicodeScalars.allSatisfy(\.isPrintableYAML)
  }
}
