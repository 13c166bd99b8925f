import DocwatchEngine
import DocwatchStorage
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
    let shown = shown.untrackedValue
    try await resolve(conflict) { core, copy, seen in
      if side == .mine {
        try requireUnchanged(copy, seen)
        return .mine
      }
      // A file that the app cannot read must not take the document's place.
      _ = try core.codec.decode(seen.content, from: copy)
      return .combined(seen.content, from: try await content(holding: shown))
    }
  }

  /// Settles only the part in which the two edits overlapped, and removes the copy. All that either side
  /// has changed elsewhere stays, and so do later edits of other parts.
  ///
  /// It has to know how the conflict came about: this container has made the copy, or history has recorded it.
  ///
  /// - Throws: `DocwatchError` with the code `noHistory` if neither is so, and else as
  ///   ``resolve(_:keeping:)`` does. Both versions are then kept.
  public func resolve(_ conflict: ConflictCopy, overlap side: ConflictCopy.Side) async throws {
    let shown = shown.untrackedValue
    try await resolve(conflict) { core, copy, seen in
      try requireUnchanged(copy, seen)
      // Their side replaces what is in the overlap now, so the app must have shown that.
      let current = try await content(holding: side == .theirs ? shown : memory.untrackedValue)
      return try await core.host.withFiles { access in
        let known = core.host.conflictAncestries.withLock { $0[copy] }
        guard let ancestry = try known ?? access.ancestry(ofCopy: copy) else {
          throw DocwatchError(
            .noHistory, cannot: "find the overlap with", copy,
            "what both versions started from is not known; keep one of them whole")
        }
        let path = core.path
        let settled = try core.codec.settleOverlap(
          in: current, with: seen.content, for: side, after: ancestry, at: path,
          as: core.host.backend.syntax(of: path))
        return .combined(settled, from: current)
      }
    }
  }

  /// `decide` gets the copy as it was read, once the document is saved.
  private func resolve(
    _ conflict: ConflictCopy,
    as decide: (DocumentCore<Value>, _ copy: BytePath, JudgedReading) async throws ->
      FileEditor.Resolution
  ) async throws {
    let core = try core.get()
    try core.requireWritable()
    let copy = try location(of: conflict, toDo: "resolve")
    if core.isClosed { throw core.closedError }
    let seen = try await core.host.withFiles { try $0.read(copy: copy) }
    await barrier()
    if let failure = memory.readFailure { throw failure }
    try await save()
    let resolution = try await decide(core, copy, seen)
    _ = try await core.host.withFiles { access in
      try access.editor.resolve(
        Conflict(document: access.place(core.path), copy: access.place(copy)), seen: seen,
        as: resolution, undo: .ifRecorded)
    }
    core.host.shownCopies.withLock { $0[copy] = nil }
    core.host.conflictAncestries.withLock { $0[copy] = nil }
    await barrier()
  }

  /// Throws if a copy that is about to be dropped holds what the app cannot have shown.
  private func requireUnchanged(_ copy: BytePath, _ seen: JudgedReading) throws {
    let last = try core.get().host.shownCopies.withLock { $0[copy] }
    guard !seen.hasChangedMeanwhile, last == nil || last == Fingerprint(seen.content) else {
      throw DocwatchError(cannot: "remove", copy, Refusal.changedMeanwhile)
    }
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
