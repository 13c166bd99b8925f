/// How to write values that are new at some place in a document.
struct JSONStyle {
  static var pretty: JSONStyle { JSONStyle(indent: []) }
  static var compact: JSONStyle { JSONStyle(colon: [UInt8(ascii: ":")], afterComma: []) }

  /// The indentation of the current line; nil where items share a line.
  var indent: [UInt8]?
  var indentStep: [UInt8] = [.space, .space]
  var colon: [UInt8] = Array(": ".utf8)
  var afterComma: [UInt8] = [.space]

  /// The style for the items of a container that is written in this style.
  var nested: JSONStyle {
    var style = self
    style.indent = indent.map { $0 + indentStep }
    return style
  }

  var lineBreak: [UInt8] { indent.map { [.lineFeed] + $0 } ?? [] }

  /// The space before an item.
  func lead(isFirst: Bool) -> [UInt8] {
    indent == nil && !isFirst ? afterComma : lineBreak
  }

  func text(of node: JSONNode) -> [UInt8] {
    var text: [UInt8] = []
    write(node, to: &text)
    return text
  }

  /// A key and its colon.
  func head(for key: [UInt8]) -> [UInt8] {
    var text: [UInt8] = []
    Self.write(string: key, to: &text)
    return text + colon
  }

  private func write(_ node: JSONNode, to text: inout [UInt8]) {
    switch node.content {
    case .null: text += "null".utf8
    case .bool(let value): text += String(value).utf8
    case .number(let number): text += number.spelling.utf8
    case .string(let bytes): Self.write(string: bytes, to: &text)
    case .array(let elements): write(elements.map { ([], $0) }, in: ("[", "]"), to: &text)
    case .object(let object):
      write(object.members.map { (head(for: $0.key), $0.value) }, in: ("{", "}"), to: &text)
    }
  }

  private func write(
    _ items: [(head: [UInt8], value: JSONNode)], in brackets: (Unicode.Scalar, Unicode.Scalar),
    to text: inout [UInt8]
  ) {
    let inner = nested
    text += brackets.0.utf8
    for (index, item) in items.enumerated() {
      if index > 0 { text.append(UInt8(ascii: ",")) }
      text += inner.lead(isFirst: index == 0)
      text += item.head
      inner.write(item.value, to: &text)
    }
    if !items.isEmpty { text += lineBreak }
    text += brackets.1.utf8
  }

  private static func write(string: [UInt8], to text: inout [UInt8]) {
    text.append(UInt8(ascii: "\""))
    for byte in string {
      switch byte {
      case UInt8(ascii: "\""), UInt8(ascii: "\\"): text += [UInt8(ascii: "\\"), byte]
      case .lineFeed: text += "\\n".utf8
      case .carriageReturn: text += "\\r".utf8
      case .tab: text += "\\t".utf8
      case ..<0x20: text += ((byte < 0x10 ? "\\u000" : "\\u00") + String(byte, radix: 16)).utf8
      default: text.append(byte)
      }
    }
    text.append(UInt8(ascii: "\""))
  }
}

extension JSONNode {
  /// The value as a new file: indented, with a final newline.
  package var prettyText: [UInt8] { JSONStyle.pretty.text(of: self) + [.lineFeed] }

  /// The value on one line, with no spaces.
  package var compactText: [UInt8] { JSONStyle.compact.text(of: self) }
}
