import DocwatchSystem

/// What few documents need, kept out of the memory of all others. The lock of its memory guards it.
final class MemoryExtras<Value> {
  /// An isolated handle's edit, which is yet to be merged with what that handle has not shown.
  struct QueuedEdit {
    let owner: UInt64
    let ancestor: Value
    var value: Value
    var isBeingMerged: Bool = false
  }

  typealias Listener = @Sendable (_ before: Value, _ after: Value) -> Void

  var queue: [QueuedEdit] = []
  var listeners: [ObjectIdentifier: Listener] = [:]
}

/// Edits that wait for a merge, so that the thread which made them need not.
extension Memory {
  /// An edit that follows the same owner's last one takes its place, so typing costs one merge a pass.
  func enqueue(_ value: Value, madeFrom ancestor: Value, by owner: UInt64) {
    change(.app) { state in
      let extras = makeExtras()
      if let last = extras.queue.last, last.owner == owner, !last.isBeingMerged {
        extras.queue[extras.queue.count - 1].value = value
      } else {
        extras.queue.append(.init(owner: owner, ancestor: ancestor, value: value))
      }
      state.hasQueuedEdits = true
    }
  }

  /// Merges those that are waiting now, in order.
  package func mergeQueuedEdits(at path: BytePath) {
    guard state.withLock({ $0.hasQueuedEdits }) else { return }
    editing {
      for _ in 0..<state.withLock({ _ in makeExtras().queue.count }) {
        guard let edit = takeQueuedEdit() else { return }
        let before = revision
        set(merging(edit.value, madeFrom: edit.ancestor, at: path), isReported: true)
        // Its owner waits to hear of this, even if the edit has changed nothing.
        change(.app, isNewValue: revision == before) { state in
          let extras = makeExtras()
          extras.queue.removeFirst()
          state.hasQueuedEdits = !extras.queue.isEmpty
        }
      }
    }
  }

  /// It stays in the queue until it is in the value. Nil inside the merge of that very edit.
  private func takeQueuedEdit() -> MemoryExtras<Value>.QueuedEdit? {
    state.withLock { _ in
      let extras = makeExtras()
      guard let edit = extras.queue.first, !edit.isBeingMerged else { return nil }
      extras.queue[0].isBeingMerged = true
      return edit
    }
  }

  /// Within the lock of `state`.
  func makeExtras() -> MemoryExtras<Value> {
    let made = extras ?? MemoryExtras()
    extras = made
    return made
  }
}
