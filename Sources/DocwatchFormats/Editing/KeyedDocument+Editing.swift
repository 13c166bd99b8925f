import DocwatchMerge

extension KeyedDocument {
  /// The text with the differences between `old` and `new` made, and all else as it is. `old` is as
  /// for `TreeEdit`. Whether the result reads as `new` is for the caller to check.
  package func text(changing old: Node?, to new: Node) throws(FormatError) -> [UInt8] {
    guard let root else { return try text(after: .replace(new)) }
    guard let edit = TreeEdit(root, from: old ?? root, to: new) else { return text }
    return try text(after: edit)
  }

  func text(after edit: TreeEdit) throws(FormatError) -> [UInt8] {
    guard let root else {
      guard case .replace(let value) = edit else { return text }
      let first =
        if let layout { try layout.text(ofRoot: value) } else {
          try syntax.bracketStyle.text(of: value, in: syntax) + [.lineFeed]
        }
      return text + (text.last?.isLineEnd ?? true ? [] : [.lineFeed]) + first
    }
    return text(with: try splices(for: edit, at: Place(root: root), style: syntax.bracketStyle))
  }

  /// The splices may take the last line to have a line feed.
  func text(with splices: [Splice]) -> [UInt8] {
    guard text.isUnterminated else { return text.applying(splices, in: text.indices) }
    var edited = text.applying(splices, in: 0..<text.count + 1)
    if edited.last == .lineFeed { edited.removeLast() }
    return edited
  }

  /// `style` is for a value in brackets at this place.
  private func splices(for edit: TreeEdit, at place: Place, style: BracketStyle)
    throws(FormatError) -> [Splice]
  {
    let node = place.node
    switch edit {
    case .replace(let value):
      if let layout, !(place.parent?.isInBrackets ?? false) {
        return try layout.splices(replacing: place, with: value)
      }
      guard !value.isContainer else {
        return [Splice(node.range, try style.text(of: value, in: syntax))]
      }
      return [Splice(node.range, try syntax.text(ofScalar: value, replacing: node))]
    case .entries(let pieces):
      // An empty list can only be written in brackets, which says nothing of how a full one should be.
      if let layout, node.form == .plain, node.range.count == 2, place.parent?.isInBrackets != true,
        case let filled = edit.applied(to: node),
        place.parent == nil || filled.children.contains(where: { $0.members?.isEmpty == false })
      {
        return try layout.splices(replacing: place, with: filled)
      }
      let brackets = node.form == .plain ? BracketLayout(of: node, in: self, outer: style) : nil
      var nested: [Int: [Splice]] = [:]
      for case .edited(let position, let edit) in pieces {
        nested[position] = try splices(
          for: edit, at: Place(position, in: place), style: brackets?.style ?? style)
      }
      if pieces.keepEveryEntry(of: node) {
        return nested.sorted { $0.key < $1.key }.flatMap(\.value)
      }
      if let brackets { return [Splice(node.range, try brackets.text(of: pieces, nested: nested))] }
      guard let layout, !place.isInBrackets else {
        throw FormatError.notEditable(at: node.range.lowerBound, in: text)
      }
      if pieces.isEmpty, !layout.canBeEmpty(place) {
        return try layout.splices(replacing: place, with: Node(node.kind, children: []))
      }
      return try splices(rearranging: place, as: pieces, nested: nested, in: layout)
    }
  }

  /// Cuts the lines of entries that go, and pastes those of entries that move or are new.
  private func splices(
    rearranging place: Place, as pieces: [TreeEdit.Piece], nested: [Int: [Splice]],
    in layout: any LineLayout
  ) throws(FormatError) -> [Splice] {
    let count = place.node.entryCount
    let order = pieces.compactMap(\.positions).flatMap { $0 }
    let staying = Set(longestIncreasingRun(in: order).map { order[$0] })
    var nested = nested
    let start = count > 0 ? layout.extents(of: Place(0, in: place)).first?.lowerBound : nil
    // In `- a: 1`, the first entry has a dash where the others have blanks. It is given blanks while
    // the lines are moved about, and whichever line then comes first loses them.
    let column = start.map { $0 - text.startOfLine(holding: $0) } ?? 0
    if let start, column > 0 {
      let blanks = [UInt8](repeating: .space, count: column)
      nested[0, default: []].append(Splice(start..<start + 1, blanks + [text[start]]))
    }

    var splices: [Splice] = []
    var previous: Place?
    var additions: [NewEntry] = []

    for piece in pieces {
      if case .added(let key, let value) = piece {
        additions.append(NewEntry(key: key, value: value, previous: previous))
      }
      for position in piece.positions ?? 0..<0 {
        // An array's new elements keep their turn among those that move.
        if place.node.kind == .array, !additions.isEmpty {
          splices += try layout.splices(adding: additions, to: place)
          additions = []
        }
        let (entry, edits) = (Place(position, in: place), nested[position] ?? [])
        guard !staying.contains(position) else {
          splices += edits
          previous = entry
          continue
        }
        guard case let own = layout.extents(of: entry), own.count == 1,
          let target = previous.map({ layout.extents(of: $0).last?.upperBound }) ?? start
        else { throw FormatError.notEditable(at: entry.node.range.lowerBound, in: text) }
        splices.append(Splice(at: target, text.applying(edits, in: own[0])))
      }
    }
    if !additions.isEmpty { splices += try layout.splices(adding: additions, to: place) }
    for position in 0..<count where !staying.contains(position) {
      splices += layout.extents(of: Place(position, in: place)).map { Splice($0) }
    }
    guard let start, column > 0, let end = layout.extents(of: Place(count - 1, in: place)).last
    else { return splices }
    let whole = start..<max(start, end.upperBound)
    return [Splice(whole, Array(text.applying(splices, in: whole).drop { $0 == .space }))]
  }
}

extension Place {
  fileprivate var isInBrackets: Bool { node.form == .plain || parent?.isInBrackets == true }
}

extension [TreeEdit.Piece] {
  /// Whether nothing is added, removed or moved.
  func keepEveryEntry(of container: Node) -> Bool {
    var next = 0
    for piece in self {
      guard let positions = piece.positions, positions.lowerBound == next else { return false }
      next = positions.upperBound
    }
    return next == container.entryCount
  }
}
