import DocwatchMerge

/// What a YAML scalar without quotes means.
struct PlainYAML {
  private static let words: [String: (Node.Kind, String)] = {
    let meanings: [(spellings: [String], kind: Node.Kind, value: String)] = [
      (["", "~", "null", "Null", "NULL"], .null, "null"),
      (["true", "True", "TRUE"], .bool, "true"),
      (["false", "False", "FALSE"], .bool, "false"), ([".nan", ".NaN", ".NAN"], .literal, "nan"),
      ([".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"], .literal, "inf"),
      (["-.inf", "-.Inf", "-.INF"], .literal, "-inf"),
    ]
    return Dictionary(
      uniqueKeysWithValues: meanings.flatMap { row in
        row.spellings.map { ($0, (row.kind, row.value)) }
      })
  }()

  private(set) var kind: Node.Kind = .string
  private(set) var value: ArraySlice<UInt8>
  /// Whether it is a string that YAML 1.1 would read as something else, such as `no` or `12:30`.
  private(set) var isAmbiguous: Bool = false

  init(_ text: ArraySlice<UInt8>) {
    value = text
    let word = text.count <= 5 ? String(decoding: text, as: UTF8.self) : nil
    if let (kind, meaning) = word.flatMap({ Self.words[$0] }) {
      (self.kind, value) = (kind, Array(meaning.utf8)[...])
    } else if text.first?.isAny(of: "0123456789+-.") == true {
      if let number = Self.number(text) {
        (kind, value) = (.number, number[...])
      } else {
        isAmbiguous =
          text.contains(where: \.isDigit) && text.count { $0 == "." } < 2
          && (text.allSatisfy { $0.isDigit || $0.isAny(of: "+-.:_ eEtTZ") }
            || ["0b", "0x"].contains { text.drop { $0.isAny(of: "+-") }.starts(with: $0.utf8) })
      }
    } else if let word {
      isAmbiguous = ["yes", "no", "on", "off", "<<", "="].contains(word.lowercased())
    }
  }

  /// In JSON's grammar.
  private static func number(_ text: ArraySlice<UInt8>) -> [UInt8]? {
    if let radix = [("0x", 16), ("0o", 8)].first(where: { text.starts(with: $0.0.utf8) })?.1 {
      guard text.dropFirst(2).allSatisfy(\.isWordPart) else { return nil }
      return UInt128(String(decoding: text.dropFirst(2), as: UTF8.self), radix: radix)
        .map { Array(String($0).utf8) }
    }
    var rest = text.dropFirst(text.first?.isAny(of: "+-") == true ? 1 : 0)
    let whole = rest.prefix(while: \.isDigit)
    rest = rest[whole.endIndex...]
    let fraction = rest.first == "." ? rest.dropFirst().prefix(while: \.isDigit) : nil
    rest = rest[(fraction?.endIndex ?? rest.startIndex)...]
    guard !whole.isEmpty || fraction?.isEmpty == false else { return nil }
    let (zero, significant) = ([UInt8(ascii: "0")], whole.drop { $0 == "0" })
    var number =
      (text.first == "-" ? [UInt8(ascii: "-")] : [])
      + (significant.isEmpty ? zero : Array(significant))
    if let fraction { number += ".".utf8 + (fraction.isEmpty ? zero : Array(fraction)) }
    return rest.isEmpty ? number : (number + rest).isJSONNumber ? number + rest : nil
  }
}
