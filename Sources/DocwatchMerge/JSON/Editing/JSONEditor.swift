extension JSONDocument {
  /// The text with the differences between `old` and `new` applied, and all else as it is.
  ///
  /// `old` is what the caller understood of the document. It may lack keys that the text has,
  /// which then stay, and have keys that the text lacks, which are added only if they change.
  package func text(changing old: JSONNode?, to new: JSONNode) -> [UInt8] {
    guard let root else {
      let isAtLineStart = text.last?.isLineEnd ?? true
      return text + (isAtLineStart ? [] : [.lineFeed]) + new.prettyText
    }
    let edited = JSONEditor(text: text).edit(root, from: old ?? root, to: new, style: .pretty)
    return Array(text[..<root.range.lowerBound]) + edited + text[root.range.upperBound...]
  }
}

private struct JSONEditor {
  typealias Item = ContainerLayout.Item

  let text: [UInt8]

  func edit(
    _ node: JSONNode, from old: JSONNode, to new: JSONNode, style: JSONStyle
  ) -> ArraySlice<UInt8> {
    if old == new || node == new { return text[node.range] }
    if let object = node.object, let target = new.object {
      let layout = ContainerLayout(of: node, in: text, outer: style)
      return edit(object, from: old.object ?? object, to: target, layout: layout)[...]
    }
    guard let elements = node.elements, let target = new.elements else {
      return style.text(of: new)[...]
    }
    let layout = ContainerLayout(of: node, in: text, outer: style)
    let items =
      editUnordered(elements, from: old, to: new, layout: layout)
      ?? edit(elements, from: old.elements ?? elements, to: target, layout: layout)
    return layout.text(with: items)[...]
  }

  private func edit(
    _ object: JSONObject, from old: JSONObject, to new: JSONObject, layout: ContainerLayout
  ) -> [UInt8] {
    let added = additions(to: object, from: old, to: new, layout: layout)
    var items = added[nil] ?? []
    // Comments on lines of their own outlive a member: they may head a whole section.
    var orphans: [UInt8] = []
    for (member, var item) in zip(object.written, layout.items) {
      let (before, after) = (old[member.key], new[member.key])
      let lead = item.lead ?? []
      if before != nil, after == nil {
        if lead.indentation != nil, let last = lead.lastIndex(where: { !$0.isWhitespace }) {
          if !orphans.isEmpty, lead.first?.isLineEnd != true { orphans.append(.lineFeed) }
          orphans += lead[...last]
        }
        continue
      }
      if !orphans.isEmpty {
        item.lead = (orphans + (lead.first?.isLineEnd == true ? [] : [.lineFeed]) + lead)[...]
        orphans = []
      }
      guard let after, object[member.key] === member.value else {
        items.append(item)
        continue
      }
      item.value = edit(member.value, from: before ?? member.value, to: after, style: layout.style)
      items.append(item)
      items += added[member.key] ?? []
    }
    return layout.text(with: items, orphans: orphans)
  }

  /// The members to add, by the key of the member that they follow.
  private func additions(
    to object: JSONObject, from old: JSONObject, to new: JSONObject, layout: ContainerLayout
  ) -> [[UInt8]?: [Item]] {
    var added: [[UInt8]?: [Item]] = [:]
    var previous: [UInt8]?
    for member in new.members {
      if object[member.key] != nil {
        previous = member.key
      } else if let value = changedPart(of: member.value, since: old[member.key]) {
        let item = layout.newItem(key: member.key, value: layout.style.text(of: value))
        added[previous, default: []].append(item)
      }
    }
    return added
  }

  /// What must be written of a value that the text lacked: of a struct, only the changed fields.
  private func changedPart(of new: JSONNode, since old: JSONNode?) -> JSONNode? {
    guard new != old else { return nil }
    guard new.isRecord, let object = new.object, let before = old?.object else { return new }
    let members = object.members.compactMap { member in
      changedPart(of: member.value, since: before[member.key]).map {
        JSONObject.Member(key: member.key, value: $0)
      }
    }
    return JSONNode(.object(JSONObject(members)))
  }

  private func edit(
    _ elements: [JSONNode], from understood: [JSONNode], to new: [JSONNode], layout: ContainerLayout
  ) -> [Item] {
    let old = understood.count == elements.count ? understood : elements
    return zip(new, ElementMatching.origins(of: new, in: old)).map { value, origin in
      guard let origin else { return layout.newItem(value: layout.style.text(of: value)) }
      var item = layout.items[origin]
      item.value = edit(elements[origin], from: old[origin], to: value, style: layout.style)
      return item
    }
  }

  /// Edits a set or a list of pairs in the order of the text, adding new entries at the end.
  private func editUnordered(
    _ elements: [JSONNode], from old: JSONNode, to new: JSONNode, layout: ContainerLayout
  ) -> [Item]? {
    guard case .unordered(let width, let canonicalKey) = new.shape else { return nil }
    func table(of node: JSONNode) -> [JSONNode: JSONNode] {
      Dictionary(node.entries(of: width).map { ($0.key, $0.value) }) { _, last in last }
    }
    let (before, after) = (table(of: old), table(of: new))
    var items: [Item] = []
    var present: Set<JSONNode> = []
    for last in stride(from: width - 1, to: elements.count, by: width) {
      guard let key = canonicalKey(elements[last + 1 - width]), let value = after[key]
      else { continue }
      present.insert(key)
      items += layout.items[last + 1 - width...last]
      items[items.count - 1].value = edit(
        elements[last], from: before[key] ?? elements[last], to: value, style: layout.style)
    }
    for entry in new.entries(of: width) where !present.contains(entry.key) {
      let values = [entry.key, entry.value].prefix(width)
      items += values.map { layout.newItem(value: layout.style.text(of: $0)) }
    }
    return items
  }
}

extension JSONNode {
  /// The entries of an unordered array. An element of a set is both key and value.
  package func entries(of width: Int) -> [(key: JSONNode, value: JSONNode)] {
    let elements = elements ?? []
    return stride(from: width - 1, to: elements.count, by: width).map {
      (elements[$0 + 1 - width], elements[$0])
    }
  }
}
