import DocwatchEngine
import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

extension DocumentHandle {
  /// The versions that another program seems to have saved over without having seen them, oldest
  /// first. ``rescue(_:)`` or ``dismiss(_:)`` each. Tracked by Observation, and observers are told
  /// when it changes.
  public var overwritten: [DocumentVersion] { memory.overwritten }

  /// The file's versions, newest first, with those under its earlier names.
  ///
  /// - Throws: `DocwatchError` with the code `noHistory` where history is off.
  public func versions() async throws -> [DocumentVersion] {
    try await withHistory { store, path in
      try store.read { try $0.log(ofFile: path) }.filter { $0.event != .moved }
    }
  }

  /// What one of the ``versions()`` holds.
  ///
  /// - Throws: `DocwatchError` with the code `notFound` if history does not have that content for
  ///   this document, or `undecodable`.
  public func value(of version: DocumentVersion) async throws -> Value {
    let core = try core.get()
    return try core.codec.decode(await content(of: version), from: core.path)
  }

  /// Puts one of the ``versions()`` back, byte for byte. Unsaved edits are saved first, so they stay
  /// in history like all else that this replaces.
  ///
  /// - Throws: `DocwatchError`, and leaves the file, if history cannot keep what is there now.
  public func restore(_ version: DocumentVersion) async throws {
    let (core, content) = (try core.get(), try await content(of: version))
    // A file that does not decode cannot be saved to, and is what one most wants to restore.
    if memory.readFailure == nil { try await save() }
    let app = core.host.backend.history?.app ?? ""
    try await withHistory { store, path in
      try RecordedSave(core.path, named: path, in: store, by: app).run(
        as: .restore, isUndoable: true, sizeLimit: core.host.options.sizeLimit,
        permissions: version.permissions
      ) { _ in content }
    }
    await barrier()
  }

  /// Merges the edit in an ``overwritten`` version back into the document, and saves. Where it
  /// overlaps with later edits, the document's conflict policy decides, with it as "mine".
  ///
  /// - Throws: `DocwatchError` with the code `notFound` if the version is not flagged.
  public func rescue(_ version: DocumentVersion) async throws {
    let core = try core.get()
    guard
      let sides = try await withTransaction(
        for: version, { try $0.sides(ofOverwritten: $1.number) })
    else {
      throw DocwatchError(
        .notFound, cannot: "rescue", core.path,
        "version \(version.id) is not flagged as overwritten")
    }
    let base = try core.codec.decode(sides.base, from: core.path)
    let lost = try core.codec.decode(sides.lost, from: core.path)
    await barrier()
    edit(to: lost, from: base)
    try await save()
    try await dismiss(version)
  }

  /// Takes a version out of ``overwritten``, and leaves the document as it is.
  public func dismiss(_ version: DocumentVersion) async throws {
    try await withTransaction(for: version, writing: true) {
      try $0.dismissOverwrite(of: $1.number)
    }
    let core = try core.get()
    core.noteOverwritten(memory.overwritten.filter { $0.number != version.number })
  }

  private func edit(to value: Value, from ancestor: Value) {
    memory.beginEdit()
    commit(value, from: ancestor)
  }

  private func content(of version: DocumentVersion) async throws -> Data {
    try await withTransaction(for: version) { try $0.content(of: $1) }
  }

  /// Throws unless the version is this document's. Its number alone could be another history's.
  private func withTransaction<Result: Sendable>(
    for version: DocumentVersion, writing: Bool = false,
    _ body: @escaping @Sendable (HistoryTransaction, DocumentVersion) throws -> Result
  ) async throws -> Result {
    let failure = DocwatchError(
      .notFound, cannot: "find version \(version.id) of", try core.get().path,
      "its history has no such version")
    return try await withHistory { store, path in
      func work(_ transaction: HistoryTransaction) throws -> Result {
        let own = try transaction.log(ofFile: path).first {
          $0.number == version.number && $0.timestamp == version.timestamp
        }
        guard let own else { throw failure }
        return try body(transaction, own)
      }
      return try writing ? store.write(work) : store.read(work)
    }
  }

  /// `body` gets the document's path within the history, which holds all that came before the call.
  private func withHistory<Result: Sendable>(
    _ body: @escaping @Sendable (HistoryStore, BytePath) throws -> Result
  ) async throws -> Result {
    let core = try core.get()
    let failure = DocwatchError(
      .noHistory, cannot: "use the history of", core.path, "history is off")
    guard let history = core.host.backend.history else { throw failure }
    await barrier()
    await withCheckedContinuation { continuation in history.journal.flush { continuation.resume() }
    }
    return try await inBackground {
      let result = try history.journal.use { store in
        try body(store, history.place(of: core.path).relative(to: store.record.root) ?? core.path)
      }
      guard let result else { throw failure }
      return result
    }
  }

  private func inBackground<Result: Sendable>(_ work: @escaping @Sendable () throws -> Result)
    async throws -> Result
  {
    let scheduler = try core.get().host.scheduler
    return try await withCheckedThrowingContinuation { continuation in
      scheduler.inBackground { continuation.resume(with: Swift.Result(catching: work)) }
    }
  }
}
