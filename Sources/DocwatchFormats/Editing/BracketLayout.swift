import DocwatchMerge

/// The text of an array or object in brackets, cut into items that can be changed, moved and removed
/// together with their comments. A run of entries that stay together is one item.
struct BracketLayout {
  private struct Item {
    /// The space and comments before the item; nil for a new item.
    var lead: ArraySlice<UInt8>?
    var body: ArraySlice<UInt8>
    var beforeComma: ArraySlice<UInt8> = []
    /// The rest of the line, if the item is the last on it.
    var tail: Tail = Tail()
    var hasComma: Bool = false
    var wasFirst: Bool = false
  }

  private struct Tail {
    var text: ArraySlice<UInt8> = []
    /// Whether it ends in a comment that would swallow anything put after it.
    var needsLineEnd: Bool = false
  }

  /// The style of the items.
  private(set) var style: BracketStyle
  private let node: Node
  private let text: [UInt8]
  private let syntax: any KeyedSyntax
  private let outer: BracketStyle

  /// `node` stands where `outer` applies.
  init(of node: Node, in document: KeyedDocument, outer: BracketStyle) {
    self.node = node
    self.outer = outer
    text = document.text
    syntax = document.syntax
    style = outer.nested
    if node.entryCount > 0 { adoptStyleOfItems() }
  }

  /// The container's new text. `nested` are the splices within each entry.
  func text(of pieces: [TreeEdit.Piece], nested: [Int: [Splice]]) throws(FormatError) -> [UInt8] {
    var items: [Item] = []
    // Comments on lines of their own outlive a member: they may head a whole section.
    var orphans: [UInt8] = []
    var next = 0
    func adoptOrphans(before end: Int) {
      for position in next..<max(next, end) where node.kind == .object {
        guard let lead = item(position..<position + 1).lead, lead.indentation != nil,
          let last = lead.lastIndex(where: { !$0.isWhitespace })
        else { continue }
        if !orphans.isEmpty, lead.first?.isLineEnd != true { orphans.append(.lineFeed) }
        orphans += lead[...last]
      }
    }
    for piece in pieces {
      if case .added(let key, let value) = piece {
        var body = try style.text(of: value, in: syntax)
        if let key { body = try syntax.text(ofKey: key) + style.colon + body }
        items.append(Item(body: body[...]))
      }
      guard let positions = piece.positions, !positions.isEmpty else { continue }
      adoptOrphans(before: positions.lowerBound)
      next = positions.upperBound
      var item = item(positions)
      if case .edited = piece {
        item.body = text.applying(nested[positions.lowerBound] ?? [], in: item.body.indices)[...]
      }
      if !orphans.isEmpty, let lead = item.lead {
        item.lead = (orphans + (lead.first?.isLineEnd == true ? [] : [.lineFeed]) + lead)[...]
        orphans = []
      }
      items.append(item)
    }
    adoptOrphans(before: node.entryCount)
    return text(with: items, orphans: orphans)
  }

  private func text(with items: [Item], orphans: [UInt8]) -> [UInt8] {
    let (opening, count) = (tail(from: node.range.lowerBound + 1), node.entryCount)
    let last = count > 0 ? item(count - 1..<count) : nil
    var closing = text[(last?.tail ?? opening).text.endIndex..<node.range.upperBound - 1]
    if count == 0, closing.indentation == nil {
      closing = (closing.isBlank ? [] : closing) + outer.lineBreak
    }
    var result = [text[node.range.lowerBound]] + opening.text
    result.reserveCapacity(items.reduce(node.range.count / 64) { $0 + $1.body.count + 16 })
    var needsLineEnd = opening.needsLineEnd
    func append(lead: ArraySlice<UInt8>) {
      if needsLineEnd, lead.first?.isLineEnd != true { result.append(.lineFeed) }
      result += lead
    }
    for (index, item) in items.enumerated() {
      append(lead: lead(of: item, isFirst: index == 0))
      result += item.body
      let hasComma = index + 1 < items.count || last?.hasComma == true
      if hasComma || !item.beforeComma.isBlank { result += item.beforeComma }
      if hasComma { result.append(UInt8(ascii: ",")) }
      result += item.tail.text
      needsLineEnd = item.tail.needsLineEnd
    }
    if !orphans.isEmpty {
      append(lead: orphans[...])
      needsLineEnd = true
    }
    let collapses = items.isEmpty && result.count == 1 && closing.isBlank
    if !collapses { append(lead: closing) }
    result.append(text[node.range.upperBound - 1])
    return result
  }

  private func lead(of item: Item, isFirst: Bool) -> ArraySlice<UInt8> {
    if let lead = item.lead, item.wasFirst == isFirst || !lead.isBlank { return lead }
    if isFirst, node.entryCount > 0, let lead = self.item(0..<1).lead, lead.isBlank { return lead }
    return style.lead(isFirst: isFirst)[...]
  }

  private func item(_ positions: Range<Int>) -> Item {
    let first = positions.lowerBound
    let after = first == 0 ? tail(from: node.range.lowerBound + 1) : ending(of: first - 1).tail
    let start = endOfTrivia(from: after.text.endIndex)
    var item = ending(of: positions.upperBound - 1)
    item.lead = text[after.text.endIndex..<start]
    item.body = text[min(start, item.body.endIndex)..<item.body.endIndex]
    item.wasFirst = first == 0
    return item
  }

  /// An item with only what follows the entry's value.
  private func ending(of position: Int) -> Item {
    let end = min(node.entry(at: position).value.range.upperBound, node.range.upperBound - 1)
    let comma = endOfTrivia(from: end)
    var item = Item(body: text[end..<end], hasComma: text[comma] == ",")
    if item.hasComma { item.beforeComma = text[end..<comma] }
    item.tail = tail(from: item.hasComma ? comma + 1 : end)
    return item
  }

  private mutating func adoptStyleOfItems() {
    let count = node.entryCount
    let last = item(count - 1..<count)
    style.indent = (last.lead?.indentation ?? item(0..<1).lead?.indentation).map(Array.init)
    if let inner = style.indent, let indent = outer.indent, inner.count > indent.count {
      style.indentStep = Array(inner.dropFirst(indent.count))
    }
    if case (let key?, let value) = node.entry(at: count - 1),
      key.range.upperBound < value.range.lowerBound,
      case let colon = text[key.range.upperBound..<value.range.lowerBound],
      colon.allSatisfy({ $0.isAny(of: " :=") }), syntax is JSONSyntax || colon.last == .space
    {
      style.colon = Array(colon)
      if colon.count == 1 { style.afterComma = [] }
    }
    if count > 1, let lead = last.lead, lead.isBlank, lead.indentation == nil {
      style.afterComma = Array(lead)
    }
  }

  /// Never past the closing bracket.
  private func endOfTrivia(from start: Int) -> Int {
    var position = start
    while position < node.range.upperBound - 1,
      let end = text[position].isWhitespace
        ? position + 1 : syntax.endOfComment(at: position, in: text)
    {
      position = min(end, node.range.upperBound - 1)
    }
    return position
  }

  private func tail(from start: Int) -> Tail {
    var (position, needsLineEnd) = (start, false)
    while position < node.range.upperBound - 1 {
      if text[position].isLineEnd {
        return Tail(text: text[start..<position], needsLineEnd: needsLineEnd)
      }
      if text[position].isWhitespace {
        position += 1
      } else if let end = syntax.endOfComment(at: position, in: text) {
        needsLineEnd = !text[position...].starts(with: "/*".utf8)
        position = end
      } else {
        break
      }
    }
    return Tail(text: text[start..<start])
  }
}

extension ArraySlice<UInt8> {
  /// The blanks that start the last line; nil if there is only one line.
  fileprivate var indentation: ArraySlice<UInt8>? {
    lastIndex(where: \.isLineEnd).map { self[($0 + 1)...].prefix(while: \.isWhitespace) }
  }
}
