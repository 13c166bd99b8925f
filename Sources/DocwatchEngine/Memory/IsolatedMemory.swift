import DocwatchSystem

/// A copy of a document's value that changes only by its own edits, and by `update()`.
///
/// | At an edit, the document          | The edit is                                    |
/// |-----------------------------------|------------------------------------------------|
/// | has the value that the copy had   | made in the document too                       |
/// | has moved on, or is being merged  | queued, and merged by a pass after this turn   |
///
/// So an edit never waits. While one is queued, `update()` leaves the value, which would lack it.
package final class IsolatedMemory<Value: Equatable & Sendable>: Sendable {
  /// How the document stood when the copy last agreed with it.
  private struct Checkpoint: Equatable {
    var valueChangeCount: UInt32
    var outsideChangeCount: UInt32
    var error: DocwatchError?
    /// Nil unless an observer of the copy follows it.
    var status: DocumentStatus?
    var isClosed: Bool
  }

  private struct State {
    var checkpoint: Checkpoint
    var hasQueuedSinceUpdate: Bool = false
  }

  package let shown: Memory<Value>
  private let core: DocumentCore<Value>
  /// Tells its queued edits, which can outlive it, from those of others.
  private let id: UInt64 = .random(in: 0...UInt64.max)
  private let state: Guarded<State>

  package var shared: Memory<Value> { core.memory }

  package init(_ core: DocumentCore<Value>) {
    self.core = core
    var (value, checkpoint) = core.memory.state.withLock {
      (core.memory.current, Self.checkpoint(of: $0, withStatus: false))
    }
    // The first update is to end the copy's streams.
    checkpoint.isClosed = false
    shown = Memory(value, codec: core.codec)
    state = Guarded(State(checkpoint: checkpoint))
  }

  /// Whether `update()` may have something to do.
  package var isBehind: Bool {
    let withStatus = shown.isStatusFollowed
    return state.withLock { $0.hasQueuedSinceUpdate ? nil : $0.checkpoint }
      != shared.state.withLock { Self.checkpoint(of: $0, withStatus: withStatus) }
  }

  /// For an observer that has just been told the status, and is to hear when it changes.
  package func startFollowingStatus() {
    let status = shared.statusAndError.status
    state.withLock { $0.checkpoint.status = $0.checkpoint.status ?? status }
  }

  /// Records an edit, within `editing` of `shown`. The caller then publishes both memories.
  package func set(_ value: Value) {
    if core.codec.isReadOnly { return core.set(value) }
    let before = shown.snapshot
    shown.set(value)
    guard shown.revision != before.revision else { return }
    shared.report(editFrom: before.value, to: value)
    if setIfUnchanged(value) { return }
    shared.enqueue(value, madeFrom: before.value, by: id)
    state.withLock { $0.hasQueuedSinceUpdate = true }
    if !core.isClosed { core.scheduleSave() }
  }

  /// Lets its queued edits be merged.
  package func endTurn() {
    if shared.endTurn(of: id) { core.mergeQueuedEditsSoon() }
  }

  /// Takes over the document's value, and tells the copy's observers.
  package func update() {
    endTurn()
    let withStatus = shown.isStatusFollowed
    shown.editing {
      let now = shared.state.withLock { state in
        let waits = state.hasQueuedEdits && shared.extras?.queue.contains { $0.owner == id } == true
        let checkpoint = Self.checkpoint(of: state, withStatus: withStatus)
        return waits ? nil : (shared.current, checkpoint, state.wasLastOutsideChangeAMerge)
      }
      guard let (value, checkpoint, wasMerge) = now else { return }
      let old = state.withLock { state in
        defer {
          state.checkpoint = checkpoint
          state.hasQueuedSinceUpdate = false
        }
        return state
      }
      let isOutside = checkpoint.outsideChangeCount != old.checkpoint.outsideChangeCount
      let isMerge = wasMerge || old.hasQueuedSinceUpdate
      let isNewValue = checkpoint.valueChangeCount != old.checkpoint.valueChangeCount
      shown.show(
        isNewValue ? value : nil, from: !isOutside ? .app : isMerge ? .merge : .external,
        hasOtherNews: isOutside || checkpoint.error != old.checkpoint.error,
        hasNewStatus: checkpoint.status != old.checkpoint.status)
    }
    shown.publish()
    if state.withLock({ $0.checkpoint.isClosed }) { shown.close(core.closedError) }
  }

  private func setIfUnchanged(_ value: Value) -> Bool {
    guard shared.editLock.lockIfFree() else { return false }
    defer { shared.endEdit() }
    let known = state.withLock { $0.hasQueuedSinceUpdate ? nil : $0.checkpoint.valueChangeCount }
    guard shared.valueChangeCount == known else { return false }
    core.set(value, isReported: true)
    let count = shared.valueChangeCount
    state.withLock { $0.checkpoint.valueChangeCount = count }
    return true
  }

  private static func checkpoint(of state: MemoryState, withStatus: Bool) -> Checkpoint {
    Checkpoint(
      valueChangeCount: state.valueChangeCount, outsideChangeCount: state.outsideChangeCount,
      error: state.error,
      status: withStatus ? state.status : nil, isClosed: state.isClosed)
  }
}

extension Memory {
  /// For the copy of an isolated handle, within `editing`. `value` is nil if it has not changed. It is not
  /// compared, as that can take an encoding, on the thread that has to take keystrokes.
  fileprivate func show(
    _ value: Value?, from origin: ChangeOrigin, hasOtherNews: Bool, hasNewStatus: Bool
  ) {
    let old = untrackedValue
    let isNewValue = value.map { !areCopies($0, old) } ?? false
    state.withLock { state in
      if let value, isNewValue {
        if keepsFormerValue { former = old }
        current = value
        state.revision += 1
        state.noteNewValue()
      }
      let isNews = isNewValue || hasOtherNews
      if isNews || hasNewStatus { post(state, origin: origin, isStatusOnly: !isNews) }
    }
  }
}
