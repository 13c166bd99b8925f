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
    return try syntax.read(document.text(making: edit, moves: moves))
  }

  /// Nil if nothing changes.
  private func migration(of document: KeyedDocument) throws -> (value: Node, moves: [ValueMove])? {
    guard let migrate = options.migrate, let old = document.resolved else { return nil }
    func run(on node: Node) throws -> Branch {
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
    // Each save would convert a value once more.
    if let path = try run(on: value).node.paths(differingFrom: value).first {
      throw FormatError("The migration changes again what it has already changed", path: path)
    }
    return (value, result.moves())
  }
}
