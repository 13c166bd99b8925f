import DocwatchMerge

extension KeyedDocument {
  /// The text after an edit of its resolved value. A value that others share through an alias changes
  /// or goes alone, so those get a value of their own.
  func text(afterEditOfResolved edit: TreeEdit) throws(FormatError) -> [UInt8] {
    guard hasAliases, let root, let resolved else { return try text(after: edit) }
    let target = edit.applied(to: resolved)
    var edited = try text(changing: resolved, to: target)
    if (try? syntax.read(edited)) == nil {
      let standing = root.writingOutAliases(as: resolved) { !edited.definesAnchor(of: $0) }
      let document = try syntax.read(text(changing: root, to: standing))
      edited = try document.text(changing: document.resolved, to: target)
    }
    // The change is taken back where an alias has spread it. If that is not enough, all are written out.
    for keepsAliases in [true, false] {
      let document = try syntax.read(edited)
      if document.resolved == target { break }
      edited = try document.text(
        changing: keepsAliases ? document.resolved : document.root, to: target)
    }
    return edited
  }
}

extension Node {
  /// With what they stand for in the place of the chosen aliases, and of a `<<` key that has one.
  fileprivate func writingOutAliases(as resolved: Node, where isChosen: (Node) -> Bool) -> Node {
    if kind == .alias { return isChosen(self) ? resolved : self }
    if let elements, let values = resolved.elements {
      return withChildren(
        zip(elements, values).map { $0.writingOutAliases(as: $1, where: isChosen) })
    }
    guard let members, let values = resolved.members else { return self }
    let sources = members["<<".utf8].map { [$0] + $0.children } ?? []
    let isInheritanceChosen = sources.contains { $0.kind == .alias && isChosen($0) }
    let own = mapMembers { key, value in
      values[key].map { value.writingOutAliases(as: $0, where: isChosen) }
        ?? (isInheritanceChosen ? nil : value)
    }
    guard isInheritanceChosen else { return own }
    let inherited = values.filter { members[$0.key.bytes] == nil }
    return own.withChildren(inherited.flatMap { [$0.key, $0.value] } + own.children)
  }
}

extension [UInt8] {
  /// Whether `&name` comes before the first `*name`.
  fileprivate func definesAnchor(of alias: Node) -> Bool {
    func start(of word: [UInt8]) -> Int? {
      ranges(of: word).first { range in
        dropFirst(range.upperBound).first.map { $0.isWhitespace || $0.isAny(of: ",]}") } ?? true
      }?.lowerBound
    }
    guard let use = start(of: Array(alias.bytes)) else { return true }
    return start(of: [UInt8(ascii: "&")] + alias.bytes.dropFirst()).map { $0 < use } ?? false
  }
}
