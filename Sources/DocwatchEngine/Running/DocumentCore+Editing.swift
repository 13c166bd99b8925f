import DocwatchSystem

extension DocumentCore {
  /// Records the app's edit and has it saved. Within `editing`. The flags are as for `Memory.set`.
  package func set(_ value: Value, isReported: Bool = false, mayBeCheckedLater: Bool = false) {
    if codec.isReadOnly { return memory.noteSaveFailure(readOnlyFailure) }
    // Without automatic saves, no pass would come to check it.
    let isLater = mayBeCheckedLater && host.writer.isOn
    if memory.set(value, isReported: isReported, mayBeCheckedLater: isLater) { scheduleSave() }
  }

  /// Has an edit saved after the debounce, and at the latest when the process ends.
  func scheduleSave() {
    host.unfinished.add(self)
    host.writer.noteEdit(of: self)
  }

  /// Has the queued edits merged in the background. If the document is closed, it does that itself.
  func mergeQueuedEditsSoon() {
    if plan({ $0.isPassDue = true }) { return }
    memory.mergeQueuedEdits(at: path)
    memory.publish()
  }

  /// Saves now, even a document that is saved only on request.
  package func save(then completion: @escaping @Sendable (DocwatchError?) -> Void) {
    if codec.isReadOnly, memory.hasSaveFailure { return completion(readOnlyFailure) }
    enqueue(Waiter(goal: .saved, isRequested: true, completion: completion))
  }

  /// Throws the one error that every write to a read-only document gets.
  package func requireWritable() throws(DocwatchError) {
    if codec.isReadOnly { throw readOnlyFailure }
  }

  package func transact<Answer: Sendable>(
    _ change: @escaping @Sendable (inout Value) throws -> Answer,
    then completion: @escaping @Sendable (Result<Answer, any Error>) -> Void
  ) {
    if codec.isReadOnly { return completion(.failure(readOnlyFailure)) }
    let answer = Guarded<Result<Answer, any Error>>(.failure(closedError))
    let transaction = Transaction<Value> { value in
      var value = value
      let result = Result { try change(&value) }
      answer.withLock { $0 = result }
      guard case .success = result else { return nil }
      return value
    }
    enqueue(
      Waiter(goal: .saved, transaction: transaction, isRequested: true) { failure in
        completion(failure.map { .failure($0) } ?? answer.withLock { $0 })
      })
  }

  private var readOnlyFailure: DocwatchError {
    DocwatchError(.readOnly, cannot: "change", path, "it was opened for reading only")
  }
}
