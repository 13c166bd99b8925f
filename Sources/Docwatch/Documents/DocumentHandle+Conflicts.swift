import DocwatchEngine
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension DocumentHandle {
  /// The version in a conflict copy, to show it or to combine it by hand.
  public func value(of conflict: ConflictCopy) async throws -> Value {
    let (core, copy) = (try core.get(), try location(of: conflict, toDo: "read"))
    return try await core.host.withFiles { access in
      let content = try access.read(copy: copy).content
      core.host.shownCopies.withLock { $0[copy] = Fingerprint(content) }
      return try core.codec.decode(content, from: copy)
    }
  }

  /// Settles a conflict and removes its copy. To combine the versions by hand, edit the value and
  /// keep `.mine`. Where history is kept, both versions go into it first.
  ///
  /// - Throws: `DocwatchError`, and keeps both versions, if the copy is a link (`wrongKind`), or if
  ///   the version to be dropped holds something that the app cannot have shown (`busy`). That is so
  ///   if a program writes to it during the call, or has changed the copy since the app read it.
  public func resolve(_ conflict: ConflictCopy, keeping side: ConflictCopy.Side) async throws {
    let (core, copy) = (try core.get(), try location(of: conflict, toDo: "resolve"))
    if core.isClosed { throw core.closedError }
    let shown = memory.untrackedValue
    let seen = try await core.host.withFiles { try $0.read(copy: copy) }
    await barrier()
    if let failure = memory.readFailure { throw failure }
    try await save()
    let resolution: FileEditor.Resolution
    if side == .mine {
      let last = core.host.shownCopies.withLock { $0[copy] }
      guard !seen.hasChangedMeanwhile, last == nil || last == Fingerprint(seen.content) else {
        throw DocwatchError(cannot: "remove", copy, Refusal.changedMeanwhile)
      }
      resolution = .mine
    } else {
      // A file that the app cannot read must not take the document's place.
      _ = try core.codec.decode(seen.content, from: copy)
      resolution = .combined(seen.content, from: try await content(holding: shown))
    }
    _ = try await core.host.withFiles { access in
      try access.editor.resolve(
        Conflict(document: access.place(core.path), copy: access.place(copy)), seen: seen,
        as: resolution, undo: .ifRecorded)
    }
    core.host.shownCopies.withLock { $0[copy] = nil }
    await barrier()
  }

  /// The file's bytes. Throws unless they are finished, and the document still has this value.
  private func content(holding value: Value) async throws -> Data {
    let core = try core.get()
    let content = try await core.host.withFiles { try $0.readFinished(core.path, toDo: "replace") }
    await barrier()
    guard core.codec.isSame(memory.untrackedValue, value) else {
      throw DocwatchError(cannot: "replace", core.path, Refusal.changedMeanwhile)
    }
    return content ?? Data()
  }

  private func location(of conflict: ConflictCopy, toDo action: String) throws -> BytePath {
    guard conflicts.contains(conflict) else {
      throw DocwatchError(
        .notFound, cannot: action, conflict.location, "it is no conflict of \(try core.get().path)")
    }
    return conflict.location
  }
}
