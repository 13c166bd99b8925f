extension Coding {
  /// The document's value as the app's migration leaves it; nil if it has none.
  func migratedValue(of document: KeyedDocument) throws -> Node? {
    try migration(of: document)?.value ?? document.resolved
  }

  /// The document with the migration made in its text.
  func migrated(_ document: KeyedDocument) throws -> KeyedDocument {
    guard let (value, moves) = try migration(of: document), let old = document.resolved,
      let edit = TreeEdit(old, from: old, to: value)
    else { return document }
    let result = try syntax.read(document.text(making: edit, moves: moves))
    // Once it is written, YAML's number 2 can be read as a string too.
    if let again = try migration(of: result)?.value,
      again.compactJSON != result.resolved?.compactJSON
    {
      throw Self.repetition(from: result.resolved, to: again)
    }
    return result
  }

  /// Nil if nothing changes.
  private func migration(of document: KeyedDocument) throws -> (value: Node, moves: [ValueMove])? {
    guard let migrate = options.migrate, let old = document.resolved else { return nil }
    func run(on node: Node) throws -> EditableNode {
      var tree = DocumentTree(node, coding: self)
      do {
        try migrate(&tree)
      } catch let error as FormatError {
        throw error.located(in: document, root: old)
      }
      return tree.root
    }
    let result = try run(on: old)
    let value = result.node
    if value == old { return nil }
    let again = try run(on: value).node
    guard again == value else { throw Self.repetition(from: value, to: again) }
    return (value, result.moves())
  }

  /// Such a migration would convert a value once more with each save.
  private static func repetition(from migrated: Node?, to again: Node) -> FormatError {
    FormatError(
      "The migration changes again what it has already changed",
      path: again.paths(differingFrom: migrated).first ?? [])
  }
}
