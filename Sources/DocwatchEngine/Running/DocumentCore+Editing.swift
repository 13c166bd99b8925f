import DocwatchSystem

extension DocumentCore {
  /// Records the app's edit and has it saved. Within `editing`.
  package func set(_ value: Value) {
    if codec.isReadOnly { return memory.noteSaveFailure(readOnlyFailure) }
    guard memory.set(value) else { return }
    host.unfinished.add(self)
    host.writer.noteEdit(of: self)
  }

  /// The same for an edit made from `ancestor`, a value that may be out of date. It is merged with
  /// what has happened since.
  package func set(_ value: Value, from ancestor: Value) {
    set(codec.isReadOnly ? value : memory.merging(value, madeFrom: ancestor, at: path))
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
      Waiter(goal: .saved, transaction: transaction) { failure in
        completion(failure.map { .failure($0) } ?? answer.withLock { $0 })
      })
  }

  private var readOnlyFailure: DocwatchError {
    DocwatchError(.readOnly, cannot: "change", path, "it was opened for reading only")
  }
}
