/// What is to become of a value in a document. It names only what changes.
indirect enum TreeEdit {
  /// Entries are counted as they are written.
  enum Piece {
    case kept(Range<Int>)
    case edited(Int, TreeEdit)
    case added(key: Node?, value: Node)

    /// The entries of the old container that it stands for.
    var positions: Range<Int>? {
      switch self {
      case .kept(let range): range
      case .edited(let position, _): position..<position + 1
      case .added: nil
      }
    }
  }

  case replace(Node)
  /// A container's new entries, in order. Those that no piece names are removed.
  case entries([Piece])

  /// Makes the differences between `old` and `new` in `node`; nil if there is nothing to do.
  ///
  /// `old` is what the caller understood of the node. It may lack keys that the node has, which then
  /// stay, and have keys that the node lacks, which are added only if they change.
  init?(_ node: Node, from old: Node, to new: Node) {
    if old == new || node == new { return nil }
    if let members = node.members, let target = new.members {
      self = .entries(Self.pieces(of: node, members, from: old.members ?? members, to: target))
    } else if let elements = node.elements, let target = new.elements {
      self = .entries(
        Self.pieces(ofUnordered: elements, from: old, to: new)
          ?? Self.pieces(of: elements, from: old.elements ?? elements, to: target))
    } else {
      self = .replace((node.isLeftBlank ? Self.changedPart(of: new, since: old) : nil) ?? new)
    }
  }

  private static func pieces(of node: Node, _ members: Members, from old: Members, to new: Members)
    -> [Piece]
  {
    // By the position of the member that they follow.
    var added: [Int?: [Piece]] = [:]
    var previous: Int?
    for (key, value) in new {
      if let position = members.position(of: key.bytes) {
        previous = position
      } else if let part = changedPart(of: value, since: old[key.bytes]) {
        added[previous, default: []].append(.added(key: key, value: part))
      }
    }
    var pieces = added[nil] ?? []
    let children = node.children
    for position in 0..<node.entryCount {
      let (key, value) = (children[2 * position].bytes, children[2 * position + 1])
      let (before, after) = (old[key], new[key])
      if before != nil, after == nil { continue }
      let counts = members.count == node.entryCount || members.position(of: key) == position
      pieces.keep(
        position, counts ? after.flatMap { TreeEdit(value, from: before ?? value, to: $0) } : nil)
      pieces += added[position] ?? []
    }
    return pieces
  }

  /// What must be written of a value that the text lacked: of a struct, only the changed fields.
  static func changedPart(of new: Node, since old: Node?) -> Node? {
    guard new != old else { return nil }
    guard new.form == .record, let members = new.members, let before = old?.members
    else { return new }
    return Node(
      members: members.compactMap { key, value in
        changedPart(of: value, since: before[key.bytes]).map { (key, $0) }
      })
  }

  private static func pieces(of elements: Children, from understood: Children, to new: Children)
    -> [Piece]
  {
    let positions = understood.count < elements.count ? elements.positions(of: understood) : nil
    let old = understood.count == elements.count || positions != nil ? understood : elements
    var pieces: [Piece] = []
    for match in ElementMatching.matches(of: new, in: old) {
      switch match {
      case .same(let range, _): pieces.append(.kept(range))
      case .added(let index): pieces.append(.added(key: nil, value: new[index]))
      case .edited(let origin, let index):
        let written = elements[positions?[origin] ?? origin]
        pieces.keep(origin, TreeEdit(written, from: old[origin], to: new[index]))
      }
    }
    return positions.map { keepingSkipped(pieces, at: $0, among: elements.count) } ?? pieces
  }

  /// `pieces` count only the elements that the type has read, which are written at `positions`. Each of
  /// the others stays after the one that it follows now.
  private static func keepingSkipped(_ pieces: [Piece], at positions: [Int], among count: Int)
    -> [Piece]
  {
    let read = Set(positions)
    var skipped = (0..<count).filter { !read.contains($0) }[...]
    var result: [Piece] = []
    func keepSkipped(before end: Int) {
      while let next = skipped.first, next < end { result.keep(skipped.removeFirst(), nil) }
    }
    keepSkipped(before: positions.first ?? count)
    for piece in pieces {
      guard let range = piece.positions else {
        result.append(piece)
        continue
      }
      for index in range {
        keepSkipped(before: positions[index])
        let edit: TreeEdit? = if case .edited(_, let edit) = piece { edit } else { nil }
        result.keep(positions[index], edit)
        keepSkipped(before: positions.dropFirst(index + 1).first ?? count)
      }
    }
    keepSkipped(before: count)
    return result
  }

  /// Edits a set or a list of pairs in the order of the text, adding new entries at the end.
  private static func pieces(ofUnordered elements: Children, from old: Node, to new: Node)
    -> [Piece]?
  {
    guard let (width, readKey) = new.unordered else { return nil }
    func table(of node: Node) -> [Node: Node] {
      Dictionary(node.entries(of: width).map { ($0.key, $0.value) }) { _, last in last }
    }
    let (before, after) = (table(of: old), table(of: new))
    // An element of a set that has been edited is found by its identity.
    let edited = Dictionary(
      after.keys.filter { width == 1 && before[$0] == nil }.compactMap { key in
        key.id.map { ($0, key) }
      }
    ) { first, _ in first }
    var pieces: [Piece] = []
    var present: Set<Node> = []
    for last in stride(from: width - 1, to: elements.count, by: width) {
      guard let key = readKey(elements[last + 1 - width]),
        let value = after[key] ?? key.id.flatMap({ edited[$0] })
      else { continue }
      present.insert(width == 1 ? value : key)
      if width == 2 { pieces.keep(last - 1, nil) }
      pieces.keep(last, TreeEdit(elements[last], from: before[key] ?? elements[last], to: value))
    }
    for entry in new.entries(of: width) where !present.contains(entry.key) {
      pieces += [entry.key, entry.value].prefix(width).map { .added(key: nil, value: $0) }
    }
    return pieces
  }
}

extension TreeEdit {
  func applied(to node: Node) -> Node {
    switch self {
    case .replace(let value): return value
    case .entries(let pieces):
      let (old, width) = (node.children, node.kind == .object ? 2 : 1)
      var children: [Node] = []
      for piece in pieces {
        switch piece {
        case .kept(let range): children += old[width * range.lowerBound..<width * range.upperBound]
        case .added(let key, let value): children += [key, value].compactMap { $0 }
        case .edited(let position, let edit):
          let (key, value) = node.entry(at: position)
          children += [key, edit.applied(to: value)].compactMap { $0 }
        }
      }
      return Node(node.kind, children: children)
    }
  }
}

extension [TreeEdit.Piece] {
  fileprivate mutating func keep(_ position: Int, _ edit: TreeEdit?) {
    if let edit {
      append(.edited(position, edit))
    } else if case .kept(let range) = last, range.upperBound == position {
      self[count - 1] = .kept(range.lowerBound..<position + 1)
    } else {
      append(.kept(position..<position + 1))
    }
  }
}
