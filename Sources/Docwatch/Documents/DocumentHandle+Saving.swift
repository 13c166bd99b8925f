import DocwatchEngine
import DocwatchStorage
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
    try await transaction { value, _ in try change(&value) }
  }

  /// The version in a conflict copy, to show it or to combine it by hand.
  public func value(of conflict: ConflictCopy) async throws -> Value {
    try await use(conflict, to: "read") { _, theirs in try theirs() }
  }

  /// Settles a conflict and removes its copy. To combine the versions by hand, edit the value and
  /// keep `.mine`.
  public func resolve(_ conflict: ConflictCopy, keeping side: ConflictCopy.Side) async throws {
    try await use(conflict, to: "resolve") { value, theirs in
      if side == .theirs { value = try theirs() }
    }
    // Only now, when the version that was chosen is durable.
    try await transaction { _, storage in
      do {
        try storage.removeConflict(conflict.location)
      } catch {
        throw DocwatchError(cannot: "remove", conflict.location, error)
      }
    }
    await barrier()
  }

  private func use<Result: Sendable>(
    _ conflict: ConflictCopy, to action: String,
    _ body: @escaping @Sendable (inout Value, _ theirs: () throws -> Value) throws -> Result
  ) async throws -> Result {
    let (core, copy) = (try core.get(), conflict.location)
    do {
      guard conflicts.contains(conflict) else {
        throw Refusal(.notFound, "it is no conflict of \(core.path)")
      }
      return try await transaction { value, storage in
        try body(&value) { try core.codec.decode(storage.readConflict(copy), from: copy) }
      }
    } catch {
      throw DocwatchError(cannot: action, copy, error)
    }
  }

  private func transaction<Result: Sendable>(
    _ change: @escaping @Sendable (inout Value, any Storage) throws -> Result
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
