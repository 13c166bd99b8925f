import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// What the reconciler has found on disk, or done to it.
extension Memory {
  /// Edits that cancel out need no write, and must not bring back a deleted file.
  func dropEditsThatChangeNothing() {
    guard isDirty else { return }
    let before = snapshot
    if before.isDirty, codec.isSame(before.value, before.base) { noteSaved(before) }
  }

  /// The file holds `base`, and memory `value`. Within `editing`.
  func rebase(onto base: Value, showing value: Value) {
    editLock.assertIsLocked()
    let before = snapshot
    let isSaved = !before.isDirty || codec.isSame(value, base)
    let isNewValue = !codec.isSame(value, before.value)
    change(before.isDirty ? .merge : .external, isNewValue: isNewValue) { state in
      if isNewValue, keepsFormerValue { former = current }
      (current, self.base) = (value, base)
      state.revision += 1
      if isSaved { state.savedRevision = state.revision }
      if codec.isReadOnly { state.condition.saveFailure = nil }
      state.noteRead(hasFile: true)
    }
  }

  /// Text and bytes have no elements to bind to, and can be large.
  var keepsFormerValue: Bool { Value.self != String.self && Value.self != Data.self }

  func removeFirstLoser() {
    state.withLock { _ in _ = losers.removeFirst() }
  }

  func noteMove() {
    state.withLock { $0.unannounced.status = true }
  }

  func noteUnchanged() {
    change(.external) { $0.noteRead(hasFile: true) }
  }

  /// Shows `value`, if one is given and there is no edit. Within `editing`.
  func noteMissing(showing value: Value?) {
    editLock.assertIsLocked()
    let before = snapshot
    let shown = before.isDirty ? nil : value
    let isNewValue = shown.map { !codec.isSame($0, before.value) } ?? false
    change(.external, isNewValue: isNewValue) { state in
      if isNewValue { state.hasShownDeletion = true }
      if shown != nil, state.condition.hasFile, keepsFormerValue { former = current }
      if let shown { (current, base) = (shown, shown) }
      state.noteRead(hasFile: false)
    }
  }

  /// The file holds `value`, though perhaps not yet durably. Observers hear nothing of that.
  func noteWritten(_ value: Value) {
    state.withLock { state in
      base = value
      state.condition.hasFile = true
      // A revert during the write went back to what is no longer the base.
      if !state.isDirty { state.revision += 1 }
    }
  }

  func noteSaved(_ saved: Snapshot) {
    change(.app) { state in
      if state.isDirty { state.savedRevision = saved.revision }
      state.condition.saveFailure = nil
    }
  }

  /// The value in `saved` has been written to another file, which is the document's from now on.
  func noteSavedElsewhere(_ saved: Snapshot) {
    editing {
      noteWritten(saved.value)
      noteSaved(saved)
      change(.app) { state in
        state.noteRead(hasFile: true)
        state.condition.conflicts = []
        state.condition.overwritten = []
      }
    }
  }

  package func noteReadFailure(_ failure: DocwatchError) {
    change(.external) { state in
      state.condition.readFailure = failure
      state.isLoaded = true
    }
  }

  func noteSaveFailure(_ failure: DocwatchError?) {
    change(.app) { $0.condition.saveFailure = failure }
  }

  /// Returns those that are new.
  func replaceWarnings(with warnings: [DocwatchError]) -> [DocwatchError] {
    let known = state.withLock { $0.condition.warnings }
    if warnings != known { change(.external) { $0.condition.warnings = warnings } }
    return warnings.filter { !known.contains($0) }
  }

  func noteOverwritten(_ versions: [DocumentVersion]) {
    change(.external) { $0.condition.overwritten = versions }
  }

  func noteConflict(_ copy: BytePath) {
    updateConflicts(adding: [copy]) { _ in true }
  }

  func updateConflicts(adding candidates: Set<BytePath>, where exists: (BytePath) -> Bool) {
    let known = state.withLock { $0.condition.conflicts }.map { $0.location }
    if known.isEmpty, candidates.isEmpty { return }
    let copies = candidates.union(known).filter(exists).sorted(by: ConflictName.isOlder).map(
      ConflictCopy.init)
    change(.external) { $0.condition.conflicts = copies }
  }
}

extension MemoryState {
  fileprivate mutating func noteRead(hasFile: Bool) {
    isLoaded = true
    condition.hasFile = hasFile
    condition.readFailure = nil
  }
}
