import DocwatchFiles
import DocwatchHistory

/// A document's value and status, safe to use from any thread, and those who observe them.
///
/// Changes are recorded under a lock and told to observers by a later `publish()`, which its caller
/// makes with no lock held.
package final class Memory<Value: Equatable & Sendable>: Sendable {
  package struct Snapshot {
    package let value: Value
    let base: Value
    package let revision: Int
    let isDirty: Bool
    let losers: [MemoryState<Value>.Loser]
  }

  struct Shared {
    var state: MemoryState<Value>
    var mailboxes: [Mailbox<Value>] = []
    var unannounced: (value: Bool, status: Bool) = (false, false)
  }

  let shared: Guarded<Shared>
  private let editLock: EditLock = EditLock()
  private let valueBeacon: Beacon = Beacon()
  private let statusBeacon: Beacon = Beacon()
  let isSame: @Sendable (Value, Value) -> Bool

  package init(_ value: Value, codec: Codec<Value>) {
    shared = Guarded(Shared(state: MemoryState(value: value, base: value)))
    isSame = codec.isSame
  }

  package var value: Value {
    valueBeacon.noteRead()
    return shared.withLock { $0.state.value }
  }

  package var status: DocumentStatus { trackedStatus { $0.status } }
  package var error: DocwatchError? { trackedStatus { $0.error } }
  package var conflicts: [ConflictCopy] { trackedStatus { $0.condition.conflicts } }
  package var overwritten: [DocumentVersion] { trackedStatus { $0.condition.overwritten } }

  private func trackedStatus<Part>(_ part: (MemoryState<Value>) -> Part) -> Part {
    statusBeacon.noteRead()
    return shared.withLock { part($0.state) }
  }

  /// Keeps other edits, merges and reloads out until `endEdit()`.
  package func beginEdit() {
    editLock.lock()
  }

  package func endEdit() {
    editLock.unlock()
  }

  package func editing<Result>(_ body: () -> Result) -> Result {
    beginEdit()
    defer { endEdit() }
    return body()
  }

  /// Records an edit, within `editing`. Returns false if the value is the same.
  @discardableResult
  package func set(_ value: Value, origin: ChangeOrigin = .app) -> Bool {
    // Holding the old value here also keeps it from being freed under the lock.
    let old = snapshot.value
    guard !isSame(value, old) else { return false }
    change(origin, isNewValue: true) { state in
      state.value = value
      state.revision += 1
    }
    return withExtendedLifetime(old) { true }
  }

  /// Has `value` kept as a conflict copy before the edit that overrides it is saved.
  func addLoser(_ value: Value, from ancestor: Value) {
    shared.withLock { $0.state.losers.append((ancestor, value)) }
  }

  /// The value before the last change that came from the disk, if a binding may need it.
  package var formerValue: Value? { shared.withLock { $0.state.formerValue } }

  package func revert() {
    editing {
      let before = snapshot
      guard before.isDirty else { return }
      change(.app, isNewValue: !isSame(before.value, before.base)) { state in
        state.value = state.base
        // A save under way now ends with the document dirty, so its effect is undone too.
        state.revision += 1
        state.savedRevision = state.revision
        state.condition.saveFailure = nil
      }
    }
  }

  /// Delivers the current state before it returns. `handler` gets nil once the document is closed.
  /// Returns the way to stop.
  package func observe(_ handler: @escaping @Sendable (DocumentChange<Value>?) -> Void)
    -> @Sendable () -> Void
  {
    let mailbox = Mailbox(handler)
    shared.withLock { shared in
      mailbox.post(DocumentChange(shared.state, origin: .initial))
      if shared.state.closure == nil { shared.mailboxes.append(mailbox) } else { mailbox.end() }
    }
    mailbox.deliver()
    return {
      mailbox.cancel()
      self.shared.withLock { $0.mailboxes.removeAll { $0 === mailbox } }
    }
  }

  package func publish() {
    let (news, mailboxes) = shared.withLock { shared in
      defer { shared.unannounced = (false, false) }
      return (shared.unannounced, shared.mailboxes)
    }
    if news.value { valueBeacon.announce() }
    if news.status { statusBeacon.announce() }
    for mailbox in mailboxes { mailbox.deliver() }
  }

  /// From now on edits cannot be saved, and show `reason` as their error.
  package func close(_ reason: DocwatchError) {
    change(.app) { $0.closure = reason }
    for mailbox in shared.withLock({ $0.mailboxes }) { mailbox.end() }
    publish()
    _ = shared.withLock { shared in
      defer { shared.mailboxes = [] }
      return shared.mailboxes
    }
  }

  package var snapshot: Snapshot {
    shared.withLock { shared in
      let state = shared.state
      return Snapshot(
        value: state.value, base: state.base, revision: state.revision, isDirty: state.isDirty,
        losers: state.losers)
    }
  }

  package var isDirty: Bool { shared.withLock { $0.state.isDirty } }
  package var readFailure: DocwatchError? { shared.withLock { $0.state.condition.readFailure } }
  /// Whether the first look at the file has come to an end.
  var isLoaded: Bool { shared.withLock { $0.state.isLoaded } }

  func change(
    _ origin: ChangeOrigin, isNewValue: Bool = false, _ body: (inout MemoryState<Value>) -> Void
  ) {
    shared.withLock { shared in
      let (condition, status) = (shared.state.condition, shared.state.status)
      body(&shared.state)
      let isNewCondition = shared.state.condition != condition
      if isNewValue { shared.unannounced.value = true }
      if isNewCondition || shared.state.status != status { shared.unannounced.status = true }
      guard isNewValue || isNewCondition else { return }
      for mailbox in shared.mailboxes { mailbox.post(DocumentChange(shared.state, origin: origin)) }
    }
  }
}

extension DocumentChange {
  fileprivate init(_ state: MemoryState<Value>, origin: ChangeOrigin) {
    self.init(value: state.value, origin: origin, status: state.status, error: state.error)
  }
}
