import DocwatchSystem

/// An isolated handle's edit, which is yet to be merged with what that handle has not shown.
struct QueuedEdit<Value> {
  let owner: UInt64
  let ancestor: Value
  var value: Value
  /// Whether its owner's turn is still going on. Half of a move must not be merged as a deletion.
  var mayGoOn: Bool = true
  var isBeingMerged: Bool = false
}

/// Edits that wait for a merge, so that the thread which made them need not.
extension Memory {
  /// An edit that follows the same owner's last one takes its place, so typing costs one merge a pass.
  func enqueue(_ value: Value, madeFrom ancestor: Value, by owner: UInt64) {
    change(.app) { state in
      let extras = makeExtras()
      if let last = extras.queue.last, last.owner == owner, !last.isBeingMerged {
        extras.queue[extras.queue.count - 1].value = value
        extras.queue[extras.queue.count - 1].mayGoOn = true
      } else {
        extras.queue.append(.init(owner: owner, ancestor: ancestor, value: value))
      }
      state.hasQueuedEdits = true
    }
  }

  /// Returns whether that has let any of the owner's edits be merged.
  func endTurn(of owner: UInt64) -> Bool {
    state.withLock { _ in
      guard let extras else { return false }
      let open = extras.queue.indices.filter {
        extras.queue[$0].owner == owner && extras.queue[$0].mayGoOn
      }
      for index in open { extras.queue[index].mayGoOn = false }
      return !open.isEmpty
    }
  }

  /// Merges those that are waiting now, in order. A save cannot wait for the end of a turn, which may never come.
  package func mergeQueuedEdits(at path: BytePath, waitingForTurns: Bool = false) {
    guard state.withLock({ $0.hasQueuedEdits }) else { return }
    editing {
      for _ in 0..<state.withLock({ _ in makeExtras().queue.count }) {
        guard let edit = takeQueuedEdit(waitingForTurns: waitingForTurns) else { return }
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
  private func takeQueuedEdit(waitingForTurns: Bool) -> QueuedEdit<Value>? {
    state.withLock { _ in
      let extras = makeExtras()
      guard let edit = extras.queue.first, !edit.isBeingMerged, !(waitingForTurns && edit.mayGoOn)
      else { return nil }
      extras.queue[0].isBeingMerged = true
      return edit
    }
  }
}
