import DocwatchSystem

/// How an undo stack hears of each of the app's edits. An observer will not do for that, as it skips values.
package struct EditListener<Value>: Sendable {
  /// Called inside each edit, on its thread, so it must not call the app's code.
  let record: @Sendable (_ before: Value, _ after: Value) -> Void
  /// Called afterwards, with no lock held.
  let publish: @Sendable () -> Void

  package init(
    record: @escaping @Sendable (Value, Value) -> Void, publish: @escaping @Sendable () -> Void
  ) {
    self.record = record
    self.publish = publish
  }
}

extension Memory {
  /// Nil removes the owner's listener.
  package func setListener(of owner: ObjectIdentifier, to listener: EditListener<Value>?) {
    state.withLock { state in
      let extras = makeExtras()
      extras.listeners[owner] = listener
      state.hasListeners = !extras.listeners.isEmpty
    }
  }

  @inline(never) func report(editFrom before: Value, to after: Value) {
    for listener in listeners.values { listener.record(before, after) }
  }

  @inline(never) func publishToListeners() {
    for listener in listeners.values { listener.publish() }
  }

  private var listeners: [ObjectIdentifier: EditListener<Value>] {
    state.withLock { _ in extras?.listeners ?? [:] }
  }
}
