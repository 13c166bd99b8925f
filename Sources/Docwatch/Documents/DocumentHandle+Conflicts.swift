import DocwatchEngine
import DocwatchSystem
import DocwatchWorkspace

extension DocumentHandle {
  /// The version in a conflict copy, to show it or to combine it by hand.
  public func value(of conflict: ConflictCopy) async throws -> Value {
    let (core, copy) = (try core.get(), try location(of: conflict, toDo: "read"))
    return try await core.host.withFiles { access in
      try core.codec.decode(access.read(copy: copy).content, from: copy)
    }
  }

  /// Settles a conflict and removes its copy. To combine the versions by hand, edit the value and
  /// keep `.mine`. Where history is kept, both versions go into it first.
  ///
  /// - Throws: `DocwatchError`, and changes nothing, if the copy is a link (`wrongKind`) or if a
  ///   program goes on writing to it (`busy`).
  public func resolve(_ conflict: ConflictCopy, keeping side: ConflictCopy.Side) async throws {
    let (core, copy) = (try core.get(), try location(of: conflict, toDo: "resolve"))
    if core.isClosed { throw core.closedError }
    await barrier()
    if let failure = memory.readFailure { throw failure }
    try await save()
    _ = try await core.host.withFiles { access in
      let seen = try access.read(copy: copy)
      // A file that the app cannot read must not take the document's place.
      if side == .theirs { _ = try core.codec.decode(seen.content, from: copy) }
      return try access.editor.resolve(
        Conflict(document: access.place(core.path), copy: access.place(copy)), seen: seen,
        as: side == .mine ? .mine : .theirs, undo: .ifRecorded)
    }
    await barrier()
  }

  private func location(of conflict: ConflictCopy, toDo action: String) throws -> BytePath {
    guard conflicts.contains(conflict) else {
      throw DocwatchError(
        .notFound, cannot: action, conflict.location, "it is no conflict of \(try core.get().path)")
    }
    return conflict.location
  }
}
