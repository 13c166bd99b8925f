/// The text of an array or object, cut into items that can be changed, moved and removed together
/// with their comments.
struct ContainerLayout {
  struct Item {
    /// The space and comments before the item; nil for a new item.
    var lead: ArraySlice<UInt8>?
    /// The key and the colon.
    var head: ArraySlice<UInt8> = []
    var value: ArraySlice<UInt8>
    var beforeComma: ArraySlice<UInt8> = []
    /// The rest of the line, if the item is the last on it.
    var tail: Tail = Tail()
    var wasFirst: Bool = false
  }

  struct Tail {
    var text: ArraySlice<UInt8> = []
    /// Whether it ends in a `//` comment, which would swallow anything put after it.
    var needsLineEnd: Bool = false
  }

  private(set) var items: [Item] = []
  /// The style of the items.
  private(set) var style: JSONStyle
  private let brackets: (open: UInt8, close: UInt8)
  private var opening: Tail = Tail()
  private var closing: ArraySlice<UInt8> = []
  private var hasTrailingComma: Bool = false

  /// Cuts up `node`, which was read from `text` and stands where `outer` applies.
  init(of node: JSONNode, in text: [UInt8], outer: JSONStyle) {
    let end = node.range.upperBound - 1
    brackets = (text[node.range.lowerBound], text[end])
    style = outer.nested
    let spans =
      node.object?.written.map { (start: $0.start, value: $0.value.range) }
      ?? (node.elements ?? []).map { (start: $0.range.lowerBound, value: $0.range) }

    opening = Self.tail(from: node.range.lowerBound + 1, in: text)
    var position = opening.text.endIndex
    for span in spans {
      var item = Item(
        lead: text[position..<span.start], head: text[span.start..<span.value.lowerBound],
        value: text[span.value], wasFirst: items.isEmpty)
      let comma = Self.endOfTrivia(from: span.value.upperBound, in: text)
      hasTrailingComma = text[comma] == UInt8(ascii: ",")
      if hasTrailingComma { item.beforeComma = text[span.value.upperBound..<comma] }
      item.tail = Self.tail(from: hasTrailingComma ? comma + 1 : span.value.upperBound, in: text)
      position = item.tail.text.endIndex
      items.append(item)
    }
    closing = text[position..<end]
    adoptStyleOfItems(outer: outer)
  }

  func newItem(key: [UInt8]? = nil, value: [UInt8]) -> Item {
    Item(head: key.map(style.head)?[...] ?? [], value: value[...])
  }

  /// The container's text with other items. `orphans` are comments to keep after the last.
  func text(with newItems: [Item], orphans: [UInt8] = []) -> [UInt8] {
    var text = [brackets.open] + opening.text
    var needsLineEnd = opening.needsLineEnd
    func append(lead: ArraySlice<UInt8>) {
      if needsLineEnd, lead.first?.isLineEnd != true { text.append(.lineFeed) }
      text += lead
    }
    for (index, item) in newItems.enumerated() {
      append(lead: lead(of: item, isFirst: index == 0))
      text += item.head
      text += item.value
      let hasComma = index + 1 < newItems.count || hasTrailingComma
      if hasComma || !item.beforeComma.isBlank { text += item.beforeComma }
      if hasComma { text.append(UInt8(ascii: ",")) }
      text += item.tail.text
      needsLineEnd = item.tail.needsLineEnd
    }
    if !orphans.isEmpty {
      append(lead: orphans[...])
      needsLineEnd = true
    }
    let collapses = newItems.isEmpty && text.count == 1 && closing.isBlank
    if !collapses { append(lead: closing) }
    return text + [brackets.close]
  }

  private func lead(of item: Item, isFirst: Bool) -> ArraySlice<UInt8> {
    if let lead = item.lead, item.wasFirst == isFirst || !lead.isBlank { return lead }
    if isFirst, let lead = items.first?.lead, lead.isBlank { return lead }
    return style.lead(isFirst: isFirst)[...]
  }

  private mutating func adoptStyleOfItems(outer: JSONStyle) {
    guard let last = items.last else {
      if closing.indentation == nil { closing = (closing.isBlank ? [] : closing) + outer.lineBreak }
      return
    }
    style.indent = (last.lead?.indentation ?? items[0].lead?.indentation).map(Array.init)
    if let inner = style.indent, let indent = outer.indent, inner.count > indent.count {
      style.indentStep = Array(inner.dropFirst(indent.count))
    }
    if let quote = last.head.lastIndex(of: UInt8(ascii: "\"")),
      last.head[(quote + 1)...].allSatisfy({ $0 == .space || $0 == UInt8(ascii: ":") })
    {
      style.colon = Array(last.head[(quote + 1)...])
      if style.colon.count == 1 { style.afterComma = [] }
    }
    if items.count > 1, let lead = last.lead, lead.isBlank, lead.indentation == nil {
      style.afterComma = Array(lead)
    }
  }

  private static func endOfTrivia(from start: Int, in text: [UInt8]) -> Int {
    var position = start
    while let end = text[position].isWhitespace ? position + 1 : text.endOfComment(at: position) {
      position = end
    }
    return position
  }

  private static func tail(from start: Int, in text: [UInt8]) -> Tail {
    var (position, needsLineEnd) = (start, false)
    while !text[position].isLineEnd {
      if text[position].isWhitespace {
        position += 1
      } else if let end = text.endOfComment(at: position) {
        needsLineEnd = text[position + 1] == UInt8(ascii: "/")
        position = end
      } else {
        return Tail(text: text[start..<start])
      }
    }
    return Tail(text: text[start..<position], needsLineEnd: needsLineEnd)
  }
}

extension ArraySlice<UInt8> {
  var isBlank: Bool { allSatisfy(\.isWhitespace) }

  /// The blanks that start the last line; nil if there is only one line.
  var indentation: ArraySlice<UInt8>? {
    lastIndex(where: \.isLineEnd).map { self[($0 + 1)...].prefix(while: \.isWhitespace) }
  }
}
