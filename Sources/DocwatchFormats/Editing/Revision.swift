/// What a save does to a file whose type may understand only a part of it.
///
/// Say the file holds `todo: [{id: 1, colour: red}]`, and the type knows no `colour`. It has
/// understood `todo: [{id: 1}]`, and now wants `done: [{id: 1}]`. The difference between those two is
/// made in the file, and the element that has moved takes along what was written in it.
struct Revision {
  private let document: KeyedDocument
  private let understood: Node?
  private let new: Node
  /// Of the document's resolved value; nil if there is nothing to do.
  private var edit: TreeEdit?
  /// Both ends are counted as the type counts elements.
  private var moves: [ValueMove] = []

  /// `understood` is what the type has read from the document, as it would write that.
  init(of document: KeyedDocument, from understood: Node?, to new: Node) {
    self.document = document
    self.understood = understood ?? document.resolved
    self.new = new
    guard let written = document.resolved, let old = self.understood else {
      edit = .replace(new)
      return
    }
    edit = TreeEdit(written, from: old, to: new)
    guard edit?.addsEntries == true else { return }
    let roots = (old: Site(old), new: Site(new))
    var origins: [Site: (written: Node, understood: Node)] = [:]
    for (origin, move) in MoveSearch(from: roots.old, to: roots.new).moves
    where origin.key == nil || origin.node.kind == .object {
      guard move.isCertain || origin.node.id != nil,
        let found = written.path(of: origin.path, understoodAs: old).flatMap({ written[$0] })
      else { continue }
      origins[move.destination] = (found, origin.node)
      moves.append(ValueMove(from: origin.path, to: move.destination.path))
    }
    if moves.isEmpty { return }
    edit = TreeEdit(written, from: old, to: Self.grafting(origins, into: roots.new))
  }

  /// Whether the result reads as it should is for the caller to check.
  func text() throws(FormatError) -> [UInt8] {
    guard let edit else { return document.text }
    guard let written = document.resolved, let understood, !moves.isEmpty else {
      return try document.text(making: edit, moves: [])
    }
    let result = edit.applied(to: written)
    let inFile: [ValueMove] = moves.compactMap { move in
      guard let origin = written.path(of: move.from, understoodAs: understood),
        let destination = result.path(of: move.to, understoodAs: new)
      else { return nil }
      return ValueMove(from: origin, to: destination)
    }
    return try document.text(making: edit, moves: inFile)
  }

  /// The values that go from the file, and have something in them that the type has not understood.
  var droppedUnknownValues: [Node] {
    let moved = Set(moves.map(\.from))
    var dropped: [Node] = []
    func search(_ edit: TreeEdit?, of written: Node, _ old: Node, at path: [PathStep]) {
      guard case .entries(let pieces)? = edit else {
        if !moved.contains(path), written.hasMore(than: old) { dropped.append(written) }
        return
      }
      let kept = Set(pieces.compactMap(\.positions).joined())
      var edits: [Int: TreeEdit] = [:]
      for case .edited(let position, let edit) in pieces { edits[position] = edit }
      for (index, position) in written.positions(understoodAs: old)
      where edits[position] != nil || !kept.contains(position) {
        search(
          edits[position], of: written.entry(at: position).value, old.entry(at: index).value,
          at: path + [old.step(at: index)])
      }
    }
    if let edit, let written = document.resolved, let understood {
      search(edit, of: written, understood, at: [])
    }
    return dropped
  }

  /// The site's value, in which each value that has moved is as it was written, with the app's edits.
  private static func grafting(
    _ origins: [Site: (written: Node, understood: Node)], into site: Site
  )
    -> Node
  {
    var node = site.node
    if !site.children.isEmpty {
      let width = node.kind == .object ? 2 : 1
      var children = Array(node.children)
      for (position, child) in site.children {
        children[width * position + width - 1] = grafting(origins, into: child)
      }
      node = node.withChildren(children)
    }
    guard let (written, understood) = origins[site] else { return node }
    return TreeEdit(written, from: understood, to: node)?.applied(to: written) ?? written
  }
}

extension Site {
  fileprivate var path: [PathStep] { parent.map { $0.path + [$0.node.step(at: position)] } ?? [] }
}

extension TreeEdit {
  fileprivate var addsEntries: Bool {
    switch self {
    case .replace(let value): value.isContainer
    case .entries(let pieces):
      pieces.contains { piece in
        if case .edited(_, let edit) = piece { edit.addsEntries } else { piece.positions == nil }
      }
    }
  }
}
