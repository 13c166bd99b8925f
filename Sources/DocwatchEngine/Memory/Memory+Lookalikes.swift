import DocwatchSystem

/// A lookalike is an assigned value that is `==` to the document's, but was built apart from it. It can still be an edit:
/// many types compare only their `id`. To tell, both have to be encoded, which costs thousands of times as much as `==`.
///
/// The first time, that is done at once. If `==` was right, later lookalikes are left to the next pass. Until then they
/// count as edits for all that merges and saves, so none is lost, and as none for the status and observers. If one
/// turns out to be an edit, that is told late, and all further ones are compared at once again.
extension Memory {
  /// Only for the keyed formats. Text and bytes compare cheaply, and an app's own format has its own rule.
  @inline(never) func noteThatEqualityHasHeld() {
    guard codec.partlyRead != nil else { return }
    state.withLock { if $0.equality == .untried { $0.equality = .hasHeld } }
  }

  /// Under the edit lock. Returns true, as there may be something to save.
  @inline(never) func takeLookalike(_ value: Value) -> Bool {
    state.withLock { state in
      if state.lookalikeCount == 0 { makeExtras().beforeLookalikes = current }
      current = value
      state.noteLookalike()
    }
    return true
  }

  /// Finds out whether the lookalikes so far are an edit. It takes no edit lock, so it neither waits for an edit nor
  /// holds one up.
  func checkLookalikes() {
    let found = state.withLock { state in
      extras?.beforeLookalikes.map { (before: $0, value: current, revision: state.revision) }
    }
    guard let (before, value, revision) = found else { return }
    let isEdit = !codec.isSame(before, value)
    // A save among them has left the later ones unsaved.
    if !isEdit, state.withLock({ $0.isSavedAmongLookalikes }) { dropEditsThatChangeNothing() }
    change(.app) { state in
      if isEdit { state.equality = .hasFailed }
      // A later edit has been told already. A later lookalike has asked for a pass of its own.
      guard state.lookalikeCount > 0, isEdit || state.revision == revision else { return }
      extras?.beforeLookalikes = nil
      if isEdit {
        state.noteEdit()
        if state.isObserved { post(state, origin: .app) }
      } else {
        state.dropLookalikes()
      }
    }
  }
}
