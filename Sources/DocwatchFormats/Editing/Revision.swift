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
  /// From a path in the file to one in `new`.
  private var moves: [ValueMove] = []

  /// `understood` is what the type has read from the document, as it would write that.
  init(of document: KeyedDocument, from understood: Node?, to new: Node) {
    self.document = document
    self.understood = understood ?? document.resolved
    self.new = new
    guard let written = document.resolved, let old = self.understood else {
      // A YAML file of nothing but comments is often a template, which need not repeat each default.
      let isTemplate = document.layout != nil && !document.text.isEmpty
      edit = .replace((isTemplate ? TreeEdit.changedPart(of: new, since: understood) : nil) ?? new)
      return
    }
    edit = TreeEdit(written, from: old, to: new)
    guard edit?.addsEntries == true else { return }
    let roots = (old: Site(old), new: Site(new))
    var origins: [Site: (written: Node, understood: Node)] = [:]
    let paths = WrittenPaths(of: written, understoodAs: old)
    for (origin, move) in MoveSearch(from: roots.old, to: roots.new).moves
    where origin.key == nil || origin.node.kind == .object {
      guard move.isCertain || origin.node.id != nil, let found = paths.find(origin.path) else {
        continue
      }
      origins[move.destination] = (found.value, origin.node)
      moves.append(ValueMove(from: found.path, to: move.destination.path))
    }
    if moves.isEmpty { return }
    edit = TreeEdit(written, from: old, to: Self.grafting(origins, into: roots.new))
  }

  /// Whether the result reads as it should is for the caller to check.
  func text() throws(FormatError) -> [UInt8] {
    guard let edit else { return document.text }
    guard let written = document.resolved else { return try document.text(after: edit) }
    var inFile: [ValueMove] = []
    if !moves.isEmpty {
      let paths = WrittenPaths(of: edit.applied(to: written), understoodAs: new)
      inFile = moves.compactMap { move in
        paths.find(move.to).map { ValueMove(from: move.from, to: $0.path) }
      }
    }
    let possible =
      document.layout == nil ? edit : madePossible(edit, of: written, at: [], moves: &inFile)
    return try document.text(making: possible, moves: inFile)
  }

  /// The value that the file is meant to hold afterwards.
  var result: Node? { document.resolved.map { edit?.applied(to: $0) ?? $0 } }

  /// A command refuses what it cannot change in place, but an app has to save:
  /// - TOML's `{a.b = 1}` is written afresh if keys come or go;
  /// - the comments between the lines of an INI value that is replaced are moved above it.
  private func madePossible(
    _ edit: TreeEdit, of node: Node, at path: [PathStep], moves: inout [ValueMove]
  )
    -> TreeEdit
  {
    guard case .entries(let pieces) = edit else {
      if node.form == .multiline, document.syntax is INISyntax {
        moves.append(ValueMove(from: path, to: path))
      }
      return edit
    }
    if node.form == .block, document.syntax is TOMLSyntax, !edit.changesOnlyScalars(of: node) {
      return .replace(edit.applied(to: node))
    }
    return .entries(
      pieces.map { piece in
        guard case .edited(let position, let inner) = piece else { return piece }
        let (value, step) = (node.entry(at: position).value, node.step(at: position))
        return .edited(position, madePossible(inner, of: value, at: path + [step], moves: &moves))
      })
  }

  /// The values that go from the file, and have something in them that the type has not understood.
  var droppedUnknownValues: [(value: Node, container: Node)] {
    let moved = Set(moves.map(\.from))
    var dropped: [(value: Node, container: Node)] = []
    func search(
      _ edit: TreeEdit?, of written: Node, in container: Node, _ old: Node, at path: [PathStep]
    ) {
      guard case .entries(let pieces)? = edit else {
        if !moved.contains(path), written.hasMore(than: old) {
          dropped.append((written, container))
        }
        return
      }
      let kept = Set(pieces.compactMap(\.positions).joined())
      var edits: [Int: TreeEdit] = [:]
      for case .edited(let position, let edit) in pieces { edits[position] = edit }
      for (index, position) in written.positions(understoodAs: old)
      where edits[position] != nil || !kept.contains(position) {
        search(
          edits[position], of: written.entry(at: position).value, in: written,
          old.entry(at: index).value, at: path + [written.step(at: position)])
      }
    }
    if let edit, let written = document.resolved, let understood {
      search(edit, of: written, in: written, understood, at: [])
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
  fileprivate func changesOnlyScalars(of node: Node) -> Bool {
    guard case .entries(let pieces) = self else { return !node.isContainer }
    return pieces.keepEveryEntry(of: node)
      && pieces.allSatisfy { piece in
        guard case .edited(let position, let edit) = piece else { return true }
        return edit.changesOnlyScalars(of: node.entry(at: position).value)
      }
  }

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
