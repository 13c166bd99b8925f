import DocwatchSystem

/// Telling undo stacks of each of the app's edits. Observers will not do for that, as they skip values.
extension Memory {
  /// `listener` is called inside each edit, on its thread. Nil removes the owner's listener.
  package func setListener(
    of owner: ObjectIdentifier, to listener: (@Sendable (_ before: Value, _ after: Value) -> Void)?
  ) {
    state.withLock { state in
      let extras = makeExtras()
      extras.listeners[owner] = listener
      state.hasListeners = !extras.listeners.isEmpty
    }
  }

  @inline(never) func report(editFrom before: Value, to after: Value) {
    let listeners = state.withLock { _ in extras?.listeners ?? [:] }
    for listener in listeners.values { listener(before, after) }
  }
}
