import DocwatchFormats
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// From disk to memory.
///
/// | memory | disk        | action                                   |
/// |--------|-------------|------------------------------------------|
/// | any    | = base      | nothing                                  |
/// | = base | changed     | reload                                   |
/// | dirty  | changed     | merge                                    |
/// | = base | gone        | the default, or the last value           |
/// | dirty  | gone        | nothing, so that the save brings it back |
/// | any    | undecodable | nothing, and no save until it decodes    |
extension Reconciler {
  /// Afterwards, base is what is on disk, or as much of that as a writer has finished.
  func catchUp(in locked: any LockedFile) throws -> Disk {
    let disk = try file.look(in: locked)
    switch disk {
    case .gone:
      try file.noteGone()
      note([])
      guard let defaultValue = codec.defaultValue else {
        throw Interruption.readFailed(
          DocwatchError(.notFound, cannot: "read", path, "there is no such file"))
      }
      memory.editing {
        if !memory.isDirty { file.dropBase() }
        memory.noteMissing(showing: codec.whenMissing == .useDefault ? defaultValue : nil)
      }
    case .whole(let content):
      try absorb(content, in: locked)
    case .unfinished(let open):
      // Leaving out the unfinished part must not let a save go over a file that does not decode.
      if memory.readFailure != nil || !open.showable.hasPrefix(file.base ?? Data()) {
        _ = try decode(open.content)
      }
      try absorb(open.showable, orIfDirty: open.mergeable, in: locked)
    }
    return disk
  }

  /// Makes `content` the base, and brings what is new in it into memory.
  ///
  /// - Parameters:
  ///   - content: What is on disk.
  ///   - mergeable: The part of it that is safe to merge with an edit, if not all of it is.
  ///   - locked: For a conflict copy.
  func absorb(_ content: Data, orIfDirty mergeable: Data? = nil, in locked: any LockedFile) throws {
    let taken = memory.isDirty ? mergeable ?? content : content
    if taken == file.base || (taken.isEmpty && file.base == nil && mergeable != nil) {
      return memory.noteUnchanged()
    }
    let theirs = try decode(taken)
    note(codec.warnings(for: taken, at: path))
    let syntax = context.sink() == nil ? context.syntax().keepingBoth : context.syntax()
    try waitIfBaseHasLost(to: theirs, as: syntax)
    // The copy is written between two tries, since an edit must never wait for the disk.
    var isKept = false
    while true {
      let overriding: Value? = memory.editing {
        let state = memory.snapshot
        if state.isDirty, taken != mergeable ?? taken { return nil }
        var value = theirs
        if state.isDirty {
          let merged = codec.merge(base: state.base, mine: state.value, theirs: theirs, as: syntax)
          if !isKept,
            merged.hasConflict
              || savingWouldErase(taken, holding: theirs, with: merged.value, from: file.base)
          {
            return merged.value
          }
          value = memory.including(editsSince: state, in: merged.value, at: path)
        }
        file.rebase(onto: taken, isMerge: state.isDirty)
        memory.rebase(onto: theirs, showing: value)
        return nil
      }
      guard let overriding else { break }
      let merged = try? codec.encode(overriding, over: taken, for: path)
      try file.keepConflict(taken, from: file.base, merged: merged, in: locked)
      isKept = true
    }
    // An edit arrived just now, so the unfinished content will not do after all.
    if file.base != taken { try absorb(content, orIfDirty: mergeable, in: locked) }
  }

  /// Brings an edit that an earlier run set aside into memory. Returns false if it has become a
  /// conflict copy instead.
  func merge(_ edit: any UnsavedEdit, isFileGone: Bool, in locked: any LockedFile) throws -> Bool {
    let mine: Value
    let ancestor: Value?
    do {
      mine = try codec.decode(edit.content, from: path)
      ancestor = try edit.base.map { try codec.decode($0, from: path) } ?? codec.defaultValue
    } catch {
      // The app's type has changed since. A person can still read the edit.
      try file.keepConflict(edit.content, from: edit.base, merged: file.base, by: .app, in: locked)
      return false
    }
    if isFileGone, let ancestor, let base = edit.base {
      // The file may yet come back, as in an editor's save, and is then merged against this base.
      memory.editing {
        guard !memory.isDirty else { return }
        file.rebase(onto: base, isMerge: false)
        memory.noteMissing(showing: ancestor)
      }
      // The app has edited its default, which is no deletion of what the base holds.
      if file.base == nil { try absorb(base, in: locked) }
    }
    let syntax = context.syntax().keepingBoth
    var keptRevision: Int?
    while true {
      let conflict: (loser: Memory<Value>.Snapshot, merged: Value)? = memory.editing {
        let state = memory.snapshot
        let merged =
          isFileGone && !state.isDirty
          ? MergeResult(mine)
          : codec.merge(base: ancestor ?? mine, mine: mine, theirs: state.value, as: syntax)
        let erases =
          !isFileGone
          && file.base.map {
            savingWouldErase($0, holding: state.base, with: merged.value, from: edit.base)
          } == true
        if merged.hasConflict || erases, keptRevision != state.revision {
          return (state, merged.value)
        }
        memory.set(memory.including(editsSince: state, in: merged.value, at: path), origin: .merge)
        return nil
      }
      guard let (loser, merged) = conflict else { return true }
      let content = try (loser.isDirty ? nil : file.base) ?? encode(loser.value)
      try file.keepConflict(content, from: edit.base, merged: try? encode(merged), in: locked)
      keptRevision = loser.revision
    }
  }

  /// Whether saving `merged` over another program's `content` would drop a part of its edit that is
  /// in no value, such as a comment.
  private func savingWouldErase(
    _ content: Data, holding value: Value, with merged: Value, from base: Data?
  )
    -> Bool
  {
    !codec.isSame(merged, value) && codec.cannotKeepEdit(from: base, to: content, saving: merged)
  }

  private func note(_ warnings: [DocwatchError]) {
    for warning in memory.replaceWarnings(with: warnings) { context.warn(warning) }
  }

  private func decode(_ content: Data) throws(Interruption) -> Value {
    do {
      return try codec.decode(content, from: path)
    } catch {
      throw .readFailed(error)
    }
  }
}
