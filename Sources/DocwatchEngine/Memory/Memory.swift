import DocwatchFormats
import DocwatchHistory
import DocwatchSystem

/// A document's value and status, safe to use from any thread, and those who observe them.
///
/// Changes are recorded under a lock and told to observers by a later `publish()`, which its caller
/// makes with no lock held.
///
/// The lock of `state` guards the variables too, which makes it `Sendable`. They stand outside it
/// because each use of a generic struct would look up its layout, at several times the cost of a read.
package final class Memory<Value: Equatable & Sendable>: @unchecked Sendable {
  /// A value that an out-of-date edit has overridden, what that edit was made from, and their merge.
  typealias Loser = (ancestor: Value, value: Value, merged: Value)

  package struct Snapshot {
    package let value: Value
    let base: Value
    package let revision: Int
    let isDirty: Bool
    let losers: [Loser]
  }

  let state: Guarded<MemoryState> = Guarded(MemoryState())
  @exclusivity(unchecked) var current: Value
  /// The last value known to be both on disk and in memory.
  var base: Value
  var former: Value?
  /// Those that are yet to be kept as copies.
  var losers: [Loser] = []
  /// Nil until the document has an isolated handle's queued edit, or an undo stack.
  var extras: MemoryExtras<Value>?
  @exclusivity(unchecked) private var observers: [ChangeObserver<Value>] = []

  let editLock: EditLock = EditLock()
  private let valueSignal: ObservationSignal = ObservationSignal()
  package let codec: Codec<Value>

  package init(_ value: Value, codec: Codec<Value>) {
    (current, base) = (value, value)
    self.codec = codec
  }

  package var value: Value {
    valueSignal.noteRead()
    return untrackedValue
  }

  /// The value, without Observation hearing of the read.
  package var untrackedValue: Value { state.withLock { _ in current } }

  package var status: DocumentStatus { trackedStatus { $0.status } }
  package var error: DocwatchError? { trackedStatus { $0.error } }
  package var conflicts: [ConflictCopy] { trackedStatus { $0.condition.conflicts } }
  package var warnings: [DocwatchError] { trackedStatus { $0.condition.warnings } }
  package var overwritten: [DocumentVersion] { trackedStatus { $0.condition.overwritten } }

  private func trackedStatus<Part>(_ part: (MemoryState) -> Part) -> Part {
    let signal = state.withLock { state in
      let signal = state.statusSignal ?? ObservationSignal()
      state.statusSignal = signal
      return signal
    }
    signal.noteRead()
    return state.withLock { part($0) }
  }

  /// Keeps other edits, merges and reloads out until `endEdit()`.
  package func beginEdit() {
    editLock.lock()
  }

  package func endEdit() {
    editLock.unlock()
  }

  /// The same around `body`, which finds no unchecked lookalike.
  package func editing<Result>(_ body: () -> Result) -> Result {
    beginEdit()
    defer { endEdit() }
    checkLookalikes()
    return body()
  }

  /// Records an edit, within `editing`. Returns whether there is anything new to save: not if the
  /// value is the same, or the document is closed.
  ///
  /// `isReported` is true for an edit that the listeners have already been told of. `mayBeCheckedLater` allows
  /// a lookalike to be left to the next pass: see `Memory+Lookalikes.swift`.
  @discardableResult
  package func set(
    _ value: Value, origin: ChangeOrigin = .app, isReported: Bool = false,
    mayBeCheckedLater: Bool = false
  ) -> Bool {
    editLock.assertIsLocked()
    var takesLookalikes = false
    // Holding the old value here also keeps it from being freed under the lock.
    let old = state.withLock { state in
      // An isolated handle, which follows the status, would take a lookalike for a change.
      takesLookalikes =
        mayBeCheckedLater && state.takesLookalikes
        && !(state.isObserved && observers.contains { $0.followsStatus })
      return current
    }
    defer { extendLifetime(old) }
    if areCopies(value, old) { return false }
    if takesLookalikes {
      if value == old { return takeLookalike(value) }
    } else if codec.isSame(value, old) {
      noteThatEqualityHasHeld()
      return false
    }
    var unheld: Any?
    defer { extendLifetime(unheld) }
    let (isOpen, hasListeners) = state.withLock { state in
      if state.lookalikeCount > 0 { unheld = extras?.beforeLookalikes.take() }
      current = value
      state.noteEdit()
      if origin != .app { state.noteOutsideChange(isMerge: true) }
      if state.isObserved { post(state, origin: origin) }
      return (!state.isClosed, state.hasListeners)
    }
    if hasListeners, origin == .app, !isReported { report(editFrom: old, to: value) }
    return isOpen
  }

  /// An edit that was made from `ancestor`, merged with all that has happened since. Where the two
  /// overlap the edit stands, and the next save keeps the other value as a copy. Within `editing`.
  ///
  /// `shown` is the value to merge with, if that is not this memory's own.
  package func merging(
    _ edited: Value, madeFrom ancestor: Value, into shown: Value? = nil, at path: BytePath
  ) -> Value {
    let (current, isMissing) = state.withLock { (self.current, $0.isDeleted) }
    // The default that stands in for a deleted file is nobody's edit.
    if isMissing { return edited }
    let theirs = shown ?? current
    // An edit never waits for the disk, so the container's rules are not read.
    let merged = codec.merge(
      base: ancestor, mine: edited, theirs: theirs, as: FileSyntax(fileName: path.text))
    if merged.hasConflict {
      state.withLock { _ in losers.append((ancestor, theirs, merged.value)) }
    }
    return merged.value
  }

  /// The same for a value that the app's code has made from `start`. That code can itself have
  /// edited this document, or have waited for a thread that did.
  func including(editsSince start: Snapshot, in edited: Value, at path: BytePath) -> Value {
    revision == start.revision ? edited : merging(edited, madeFrom: start.value, at: path)
  }

  /// The value before the last change that came from the disk, if a binding may need it.
  package var formerValue: Value? { state.withLock { _ in former } }

  package func revert() {
    editing {
      let before = snapshot
      let isNewValue = before.isDirty && !codec.isSame(before.value, before.base)
      change(.app, isNewValue: isNewValue) { state in
        state.condition.saveFailure = nil
        guard before.isDirty else { return }
        current = base
        // A save under way now ends with the document dirty, so its effect is undone too.
        state.revision += 1
        state.savedRevision = state.revision
      }
      if isNewValue { report(editFrom: before.value, to: before.base) }
    }
  }

  /// Delivers the current state before it returns. `handler` gets nil once the document is closed.
  /// Returns the way to stop.
  ///
  /// With `followsStatus`, it also hears of a change of nothing but the status.
  package func observe(
    followsStatus: Bool = false, _ handler: @escaping @Sendable (DocumentChange<Value>?) -> Void
  ) -> @Sendable () -> Void {
    let observer = ChangeObserver(followsStatus: followsStatus, handler)
    state.withLock { state in
      observer.post(change(to: state, origin: .initial))
      if !state.isClosed { observers.append(observer) } else { observer.end() }
      state.isObserved = !observers.isEmpty
    }
    observer.deliver()
    return { [self] in
      observer.cancel()
      state.withLock { state in
        observers.removeAll { $0 === observer }
        state.isObserved = !observers.isEmpty
      }
    }
  }

  /// Has `call` made after each new value, on any thread and perhaps on several at once. That costs far less than an
  /// observer, which is told what has changed.
  package func follow(as owner: ObjectIdentifier, _ call: @escaping @Sendable () -> Void) {
    state.withLock { $0.followers.append((owner, call)) }
  }

  package func stopFollowing(as owner: ObjectIdentifier) {
    state.withLock { $0.followers.removeAll { $0.owner == owner } }
  }

  package func publish() {
    let (isNewValue, statusSignal, followers, isObserved, hasListeners) = state.withLock { state in
      defer { state.unannounced = (false, false) }
      return (
        state.unannounced.value, state.unannounced.status ? state.statusSignal : nil,
        state.followers, state.isObserved, state.hasListeners
      )
    }
    if isNewValue {
      for follower in followers { follower.call() }
      valueSignal.announce()
    }
    statusSignal?.announce()
    if hasListeners { publishToListeners() }
    if isObserved { deliver() }
  }

  /// From now on edits cannot be saved, and show `reason` as their error.
  package func close(_ reason: DocwatchError) {
    change(.app) { $0.closedError = reason }
    for observer in state.withLock({ _ in observers }) { observer.end() }
    publish()
    _ = state.withLock { state in
      defer { (observers, state.isObserved) = ([], false) }
      return observers
    }
  }

  package var snapshot: Snapshot {
    state.withLock { state in
      Snapshot(
        value: current, base: base, revision: state.revision, isDirty: state.isDirty, losers: losers
      )
    }
  }

  package var revision: Int { state.withLock { $0.revision } }
  /// Wraps around.
  package var valueChangeCount: UInt32 { state.withLock { $0.valueChangeCount } }
  package var isDirty: Bool { state.withLock { $0.isDirty } }
  /// As `isDirty`, counting queued edits too.
  package var hasUnsavedEdits: Bool { state.withLock { $0.hasUnsavedEdits } }
  /// The status and the error, without Observation hearing of the read.
  package var statusAndError: (status: DocumentStatus, error: DocwatchError?) {
    state.withLock { ($0.status, $0.error) }
  }
  package var readFailure: DocwatchError? { state.withLock { $0.condition.readFailure } }
  var isStatusFollowed: Bool { state.withLock { _ in observers.contains { $0.followsStatus } } }
  var hasSaveFailure: Bool { state.withLock { $0.condition.saveFailure != nil } }
  /// Whether the first look at the file has come to an end.
  var isLoaded: Bool { state.withLock { $0.isLoaded } }

  func change(_ origin: ChangeOrigin, isNewValue: Bool = false, _ body: (inout MemoryState) -> Void)
  {
    state.withLock { state in
      let (condition, status) = (state.condition, state.status)
      body(&state)
      let isNewCondition = state.condition != condition
      if isNewValue { state.noteNewValue() }
      if isNewCondition || state.status != status { state.unannounced.status = true }
      let isNews = isNewValue || isNewCondition
      if isNews, origin != .app { state.noteOutsideChange(isMerge: origin == .merge) }
      if state.isObserved, isNews || state.status != status {
        post(state, origin: origin, isStatusOnly: !isNews)
      }
    }
  }

  // These two are not inlined, so that only observed documents look up the generic types in them.
  @inline(never) func post(
    _ state: MemoryState, origin: ChangeOrigin, isStatusOnly: Bool = false
  ) {
    let change = change(to: state, origin: origin)
    for observer in observers where observer.followsStatus || !isStatusOnly {
      observer.post(change)
    }
  }

  @inline(never) private func deliver() {
    for observer in state.withLock({ _ in observers }) { observer.deliver() }
  }

  private func change(to state: MemoryState, origin: ChangeOrigin) -> DocumentChange<Value> {
    DocumentChange(
      value: extras?.beforeLookalikes ?? current, origin: origin, status: state.status,
      error: state.error)
  }
}
