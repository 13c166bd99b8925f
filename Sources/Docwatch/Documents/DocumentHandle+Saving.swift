import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// Saves now. On return, the edits made before the call would survive a crash.
  public func save() async throws {
    let core = try core.get()
    try await completion { core.reach(.saved, then: $0) }
  }

  /// Returns once every change made to the file before the call has been published, or has shown
  /// in ``error``. Writes nothing.
  public func barrier() async {
    guard case .success(let core) = core else { return }
    try? await completion { done in core.host.backend.catchUp { core.reach(.current, then: done) } }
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
    return try await withCheckedThrowingContinuation { continuation in
      core.transact(change) { continuation.resume(with: $0) }
    }
  }
}

/// Awaits an operation that calls back with its failure, if any.
func completion(_ operation: (@escaping @Sendable (DocwatchError?) -> Void) -> Void) async throws {
  let failure = await withCheckedContinuation { continuation in
    operation { continuation.resume(returning: $0) }
  }
  if let failure { throw failure }
}
