import DocwatchEngine
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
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
    try await withWorkspace { try $0.versions(of: $1).filter { $0.event != .moved } }
  }

  /// What one of the ``versions()`` holds.
  ///
  /// - Throws: `DocwatchError` with the code `notFound` if history does not have that content for
  ///   this document, or `undecodable`.
  public func value(of version: DocumentVersion) async throws -> Value {
    let core = try core.get()
    let content = try await withWorkspace(for: version) { workspace, _, own in
      try workspace.content(of: own)
    }
    return try core.codec.decode(content, from: core.path)
  }

  /// Puts one of the ``versions()`` back, byte for byte. Unsaved edits are saved first, so they stay
  /// in history like all else that this replaces. What another program writes in that instant is
  /// merged, or shows in ``conflicts``.
  ///
  /// - Throws: `DocwatchError`, and leaves the file, if history cannot keep what is there now.
  public func restore(_ version: DocumentVersion) async throws {
    try await changeFile(using: version) { workspace, file, own in
      try workspace.perform(RestoreStep(file, .restore(own)))
    }
  }

  /// Merges the edit in an ``overwritten`` version back into the document, and saves. If it overlaps
  /// with later edits, the current value stands, and the version becomes one of the ``conflicts``.
  ///
  /// - Throws: `DocwatchError` with the code `notFound` if the version is not flagged.
  public func rescue(_ version: DocumentVersion) async throws {
    let (codec, core) = (memory.codec, try core.get())
    try await changeFile(using: version) { workspace, file, own in
      guard own.isOverwritten else {
        throw DocwatchError(
          .notFound, cannot: "rescue", file, "version \(own.id) is not flagged as overwritten")
      }
      return try workspace.rescue(own, into: file) { base, current, lost in
        try codec.mergeCleanly(
          contents: current, and: lost, from: base, for: file,
          as: core.host.backend.syntax(of: core.path))
      }
    }
    try removeFlag(from: version)
  }

  /// Takes a version out of ``overwritten``, and leaves the document as it is.
  public func dismiss(_ version: DocumentVersion) async throws {
    try await withWorkspace(for: version) { workspace, _, own in try workspace.dismiss([own]) }
    try removeFlag(from: version)
  }

  private func removeFlag(from version: DocumentVersion) throws {
    try core.get().noteOverwritten(memory.overwritten.filter { $0.number != version.number })
  }

  /// Saves unsaved edits, has `change` work on the file, and returns once the value shows that.
  private func changeFile(
    using version: DocumentVersion,
    _ change: @escaping @Sendable (Workspace, BytePath, DocumentVersion) throws -> SaveResult
  ) async throws {
    try core.get().requireWritable()
    // A file that does not decode cannot be saved to, and is what one most wants to restore.
    if memory.readFailure == nil { try await save() }
    _ = try await withWorkspace(for: version, change)
    // The status and the conflicts are how the app learns what the save did.
    await barrier()
  }

  /// Throws unless the version is this document's. Its number alone could be another history's.
  /// `body` gets the version as history has it now.
  private func withWorkspace<Result: Sendable>(
    for version: DocumentVersion,
    _ body: @escaping @Sendable (Workspace, _ file: BytePath, DocumentVersion) throws -> Result
  ) async throws -> Result {
    try await withWorkspace { workspace, file in
      let own = try workspace.versions(of: file).first {
        $0.number == version.number && $0.timestamp == version.timestamp
      }
      guard let own else {
        throw DocwatchError(
          .notFound, cannot: "find version \(version.id) of", file,
          "its history has no such version")
      }
      return try body(workspace, file, own)
    }
  }

  /// History holds all that came before the call.
  private func withWorkspace<Result: Sendable>(
    _ body: @escaping @Sendable (Workspace, _ file: BytePath) throws -> Result
  ) async throws -> Result {
    let core = try core.get()
    await barrier()
    return try await core.host.withFiles { access in
      guard let workspace = access.workspace else {
        throw DocwatchError(.noHistory, cannot: "use the history of", core.path, "history is off")
      }
      return try body(workspace, access.place(core.path))
    }
  }
}
