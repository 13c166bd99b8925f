import DocwatchStorage
import FoundationEssentials

/// A document's edits in the state folder. One is put there when it cannot be saved and the process
/// may end. The next open merges it, and removes it once that is saved.
struct SetAsideEdits {
  struct Step {
    /// Nil for no file.
    let base: Data?
    let content: Data
  }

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

  /// Sets aside the steps that lead to memory, in the place of the edits that it includes.
  mutating func supersede(with steps: [Step], in storage: any Storage) throws {
    let older = merged.count
    for step in steps where step.content != step.base {
      merged.append(try storage.setAside(step.content, base: step.base))
    }
    try? removeOldest(older)
  }

  /// For a document that is closing. It can be opened again before its last pass has let go of these.
  func release() {
    for edit in unmerged + merged { edit.release() }
  }

  /// For when memory has been saved.
  mutating func removeMerged() throws {
    try removeOldest(merged.count)
  }

  /// In order: an older edit that a crash left alone could bring back what a later one removed.
  private mutating func removeOldest(_ count: Int) throws {
    for _ in 0..<count {
      try merged[0].remove()
      merged.removeFirst()
    }
  }
}
