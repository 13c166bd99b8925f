import DocwatchStorage

/// A document's edits in the state folder. One is put there when it cannot be saved and the process
/// may end. The next open merges it, and removes it once that is saved.
struct SetAsideEdits {
  /// Those of an earlier run that memory does not include yet, oldest first.
  private var unmerged: [any UnsavedEdit]
  /// Those that memory includes.
  private var merged: [any UnsavedEdit] = []

  init(_ unmerged: [any UnsavedEdit] = []) {
    self.unmerged = unmerged
  }

  var isEmpty: Bool { unmerged.isEmpty && merged.isEmpty }
  var hasUnmerged: Bool { !unmerged.isEmpty }

  /// Hands each unmerged edit to `merge`, which returns false if it has made a conflict copy of it
  /// instead.
  mutating func mergeAll(_ merge: (any UnsavedEdit) throws -> Bool) throws {
    while let edit = unmerged.first {
      if try merge(edit) { merged.append(edit) } else { try edit.remove() }
      unmerged.removeFirst()
    }
  }

  /// Memory has just been set aside as `edit`, which takes the place of those that it includes.
  mutating func supersede(with edit: any UnsavedEdit) {
    try? removeMerged()
    merged.append(edit)
  }

  /// For when memory has been saved.
  mutating func removeMerged() throws {
    while let edit = merged.last {
      try edit.remove()
      merged.removeLast()
    }
  }
}
