import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Edits that outlive their process in the state folder.
extension Reconciler {
  /// Returns the failure, saying what became of the edit.
  func setEditsAside(after failure: DocwatchError) -> DocwatchError {
    let state = memory.snapshot
    guard state.isDirty else { return failure }
    do {
      let content = try codec.encode(state.value, over: base, for: path)
      // From the older base, the next open finds the conflict whose copy could not be written.
      let ancestor = try state.losers.first.map {
        try codec.encode($0.ancestor, over: base, for: path)
      }
      let edit = try storage.setAside(content, base: ancestor ?? durableBase ?? base)
      try? removeMergedEdits()
      mergedEdits.append(edit)
      return failure.adding(
        "The edit is kept in the state folder, and the next open will merge it.")
    } catch {
      let reason = DocwatchError(cannot: "keep the edit of", path, error)
      return reason == failure ? failure : failure.adding(reason.description)
    }
  }

  func mergeUnsavedEdits(into disk: Disk, in locked: any LockedFile) throws {
    while let edit = unmergedEdits.first {
      do {
        let mine = try codec.decode(edit.content, from: path)
        let base = try edit.base.map { try codec.decode($0, from: path) } ?? codec.defaultValue
        try merge(mine, from: base ?? mine, isFileGone: disk.content == nil, in: locked)
        mergedEdits.append(edit)
      } catch let error as DocwatchError where error.code == .undecodable {
        // The app's type has changed since. The edit becomes a copy that a person can read.
        try keepConflict(edit.content, in: locked)
        try edit.remove()
      }
      unmergedEdits.removeFirst()
    }
  }

  private func merge(
    _ mine: Value, from ancestor: Value, isFileGone: Bool, in locked: any LockedFile
  )
    throws
  {
    var kept: Int?
    while true {
      let loser: Memory<Value>.Snapshot? = memory.editing {
        let state = memory.snapshot
        let merged =
          isFileGone && !state.isDirty
          ? MergeResult(mine) : codec.merge(base: ancestor, mine: mine, theirs: state.value)
        if merged.hasConflict, kept != state.revision { return state }
        memory.set(merged.value, origin: .merge)
        return nil
      }
      guard let loser else { return }
      try keepConflict(codec.encode(loser.value, over: base, for: path), in: locked)
      kept = loser.revision
    }
  }

  func removeMergedEdits() throws {
    while let edit = mergedEdits.last {
      try edit.remove()
      mergedEdits.removeLast()
    }
  }
}
