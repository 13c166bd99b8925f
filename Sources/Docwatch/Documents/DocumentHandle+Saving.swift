import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// Saves now. On return, the edits made before the call would survive a crash.
  public func save() async throws {
    let core = try core.get()
    try await showingLatest { try await completion { core.save(then: $0) } }
  }

  /// Returns once every change made to the file before the call has been published, or has shown
  /// in ``error``. Writes nothing.
  ///
  /// A handle that is isolated to an actor then shows those changes. One that is isolated to another
  /// executor does so from that executor's next turn.
  public func barrier() async {
    guard case .success(let core) = core else { return }
    isolation?.memory.endTurn()
    try? await completion { done in core.host.backend.catchUp { core.reach(.current, then: done) } }
    await showLatest()
  }

  /// Reads the file, changes the value and saves it, while other Docwatch processes wait.
  ///
  /// `change` runs once, on a background thread. If it throws, or the file cannot be read, nothing
  /// changes. If the save fails, the change stays as an unsaved edit.
  @discardableResult
  public func transact<Result: Sendable>(
    _ change: @escaping @Sendable (inout Value) throws -> Result
  ) async throws -> Result {
    let core = try core.get()
    return try await showingLatest {
      try await withCheckedThrowingContinuation { continuation in
        core.transact(change) { continuation.resume(with: $0) }
      }
    }
  }

  /// As ``transact(_:)``, but `change` runs on the caller's actor, and so may use its state.
  ///
  /// No lock is held while it runs. If the document has changed by the time of the save, it runs again on
  /// the new value, and only its last run counts. So it should have no other effect. Edits that never pause
  /// can keep it trying, until its task is cancelled.
  @discardableResult
  public nonisolated(nonsending) func transactOnCaller<Result>(
    _ change: (inout Value) throws -> Result
  ) async throws -> Result {
    let codec = memory.codec
    var start = try await transact { $0 }
    while true {
      var edited = start
      let result = try change(&edited)
      let newer: Value? = try await transact { [start, edited] value in
        guard codec.isSame(value, start) else { return .some(value) }
        value = edited
        return .none
      }
      guard let newer else { return result }
      try Task.checkCancellation()
      start = newer
    }
  }

  /// Saves the document and stops following its file. Later edits, through any handle or wrapper that has
  /// it open, are not saved, and say so in ``error``. Opening the path again gives a new document.
  ///
  /// An edit that cannot be saved goes to the state folder, to be merged by the next open, and the failure
  /// is thrown. The document is closed either way.
  public func close() async throws {
    guard case .success(let core) = core else { return }
    try await showingLatest {
      defer {
        DocumentRegistry.shared.remove(core)
        core.close()
      }
      try await core.host.finish([core])
    }
  }

  /// A call that throws may have changed the value too.
  private func showingLatest<Result>(_ operation: () async throws -> Result) async throws -> Result
  {
    do {
      let result = try await operation()
      await showLatest()
      return result
    } catch {
      await showLatest()
      throw error
    }
  }
}

extension DocumentHost {
  /// The last save of documents that are about to close, and its record in history.
  func finish(_ documents: [any OpenDocument]) async throws {
    try await completion { done in
      documents.reach(.finished) { [history = backend.history] failure in
        guard let history, history.journal.record != nil else { return done(failure) }
        history.journal.flush { done(failure) }
      }
    }
  }
}
