import DocwatchMerge

/// How to write containers in brackets that are new at some place in a document.
package struct BracketStyle {
  /// The indentation of the current line; nil where items share a line.
  var indent: [UInt8]?
  var indentStep: [UInt8] = [.space, .space]
  /// What stands between a key and its value.
  var colon: [UInt8] = Array(": ".utf8)
  var afterComma: [UInt8] = [.space]
  /// What stands inside an object's braces, if it is on one line.
  var padding: [UInt8] = []
  /// TOML 1.0 requires this.
  var keepsObjectsOnOneLine: Bool = false

  /// The style for the items of a container that is written in this style.
  var nested: BracketStyle {
    var style = self
    style.indent = indent.map { $0 + indentStep }
    return style
  }

  var lineBreak: [UInt8] { indent.map { [.lineFeed] + $0 } ?? [] }

  /// The space before an item.
  func lead(isFirst: Bool) -> [UInt8] {
    indent == nil && !isFirst ? afterComma : lineBreak
  }

  func text(of node: Node, in syntax: any KeyedSyntax) throws(FormatError) -> [UInt8] {
    var text: [UInt8] = []
    try write(node, in: syntax, to: &text)
    return text
  }

  private func write(_ node: Node, in syntax: any KeyedSyntax, to text: inout [UInt8])
    throws(FormatError)
  {
    guard node.isContainer else {
      text += try syntax.text(ofScalar: node, replacing: nil)
      return
    }
    if node.kind == .object, keepsObjectsOnOneLine, indent != nil {
      var style = self
      style.indent = nil
      return try style.write(node, in: syntax, to: &text)
    }
    let (inner, members, children) = (nested, node.members, node.children)
    let count = members?.count ?? children.count
    let margin = members != nil && indent == nil && count > 0 ? padding : []
    let leads = (first: margin + inner.lead(isFirst: true), later: inner.lead(isFirst: false))
    text.append(UInt8(ascii: members == nil ? "[" : "{"))
    for index in 0..<count {
      if index > 0 { text.append(UInt8(ascii: ",")) }
      text += index == 0 ? leads.first : leads.later
      if let key = members?[index].key {
        text += try syntax.text(ofKey: key)
        text += colon
      }
      try inner.write(members?[index].value ?? children[index], in: syntax, to: &text)
    }
    if count > 0 { text += margin + lineBreak }
    text.append(UInt8(ascii: members == nil ? "]" : "}"))
  }
}
