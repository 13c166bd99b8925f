import DocwatchSystem

/// A lookalike is an assigned value that is `==` to the document's, but was built apart from it. It can still be an edit:
/// many types compare only their `id`. To tell, both have to be encoded, which costs thousands of times as much as `==`.
///
/// The first time, that is done at once. If `==` was right, later lookalikes are left to the next pass. Until then they
/// count as edits for all that merges and saves, so none is lost, and as none for the status and observers. If one
/// turns out to be an edit, that is told late, and all further ones are compared at once again.
extension Memory {
  /// Other formats compare by rules of their own, and text and bytes cheaply.
  @inline(never) func noteThatEqualityHasHeld() {
    guard state.withLock({ $0.equality == .untried }), codec.partlyRead != nil else { return }
    state.withLock { if $0.equality == .untried { $0.equality = .hasHeld } }
  }

  /// Within `editing`. Returns true, as there may be something to save.
  @inline(never) func takeLookalike(_ value: Value) -> Bool {
    state.withLock { state in
      if state.lookalikeCount == 0 { makeExtras().beforeLookalikes = current }
      current = value
      state.noteLookalike()
    }
    return true
  }

  /// It holds up no edit while it compares, unless the caller does.
  func checkLookalikes() {
    guard state.withLock({ $0.lookalikeCount > 0 }) else { return }
    let found = state.withLock { state in
      extras?.beforeLookalikes.map { (before: $0, value: current, revision: state.revision) }
    }
    guard let (before, value, revision) = found else { return }
    let isSame = codec.isSame(before, value)
    beginEdit()
    defer { endEdit() }
    state.withLock { state in
      if !isSame { state.equality = .hasFailed }
      // A later lookalike has asked for a pass of its own, and a later edit has been told.
      guard !isSame || state.revision == revision, extras?.beforeLookalikes.take() != nil else {
        return
      }
      guard !isSame else { return state.dropLookalikes() }
      state.noteEdit()
      if state.isObserved { post(state, origin: .app) }
    }
  }
}
