import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// From disk to memory.
///
/// | memory | disk        | action                                  |
/// |--------|-------------|-----------------------------------------|
/// | any    | = base      | nothing                                 |
/// | = base | changed     | reload                                  |
/// | dirty  | changed     | merge                                   |
/// | = base | gone        | the default, or the last value          |
/// | dirty  | gone        | nothing, so that the save brings it back |
/// | any    | undecodable | nothing, and no save until it decodes   |
extension Reconciler {
  /// Afterwards, base is what is on disk, or as much of that as a writer has finished.
  func catchUp(in locked: any LockedFile) throws -> Disk {
    let disk = try look(in: locked)
    switch disk {
    case .gone:
      if let destination = identity.take().flatMap(locate) { throw Moved(destination: destination) }
      tell(read: nil, stamp: nil)
      guard let defaultValue = codec.defaultValue else {
        throw Unreadable(
          error: DocwatchError(.notFound, cannot: "read", path, "there is no such file"))
      }
      memory.editing {
        if !memory.isDirty { (base, needsRewrite, durableBase) = (nil, false, nil) }
        memory.noteMissing(showing: codec.whenMissing == .useDefault ? defaultValue : nil)
      }
    case .whole(let content):
      try absorb(content, in: locked)
    case .open(let content):
      try absorbUnfinished(content, in: locked)
    }
    return disk
  }

  /// The part of a file with a writer that is safe to merge.
  func finishedPart(of content: Data) -> Data {
    let base = base ?? Data()
    return clock() < judge.growthDeadline
      ? base : codec.finishedPart(of: content, growingFrom: base)
  }

  private func absorbUnfinished(_ content: Data, in locked: any LockedFile) throws {
    let finished = finishedPart(of: content)
    let isGrowth = content.hasPrefix(finished)
    // Shown half a line, the app might append to it.
    let lineDeadline = codec.isAppendable(finished) ? judge.lastLineDeadline : .zero
    let showsAt = isGrowth ? max(judge.growthDeadline, lineDeadline) : judge.rewriteDeadline
    let isHeldBack = clock() < showsAt
    if isHeldBack { recheckAt = recheckAt.map { min($0, showsAt) } }
    // Leaving out the unfinished part must not let a save go over a file that does not decode.
    if memory.readFailure != nil || (!isGrowth && !isHeldBack) { _ = try decode(content) }
    try absorb(isHeldBack ? finished : content, orIfDirty: finished, in: locked)
  }

  /// Makes `content` the base, and brings what is new in it into memory.
  ///
  /// - Parameters:
  ///   - content: What is on disk.
  ///   - finished: The part of it that is safe to merge with an edit, if not all of it is.
  ///   - locked: For a conflict copy.
  func absorb(_ content: Data, orIfDirty finished: Data? = nil, in locked: any LockedFile) throws {
    let isDirty = memory.isDirty
    let taken = isDirty ? finished ?? content : content
    if taken == base || (taken.isEmpty && base == nil && finished != nil) {
      return memory.noteUnchanged()
    }
    let theirs = try decode(taken)
    // The copy is written with no lock held, since an edit must never wait for the disk.
    var isKept = false
    while true {
      let isDone = memory.editing {
        let state = memory.snapshot
        if state.isDirty, taken != finished ?? taken { return true }
        let merged =
          state.isDirty
          ? codec.merge(base: state.base, mine: state.value, theirs: theirs) : MergeResult(theirs)
        if merged.hasConflict, !isKept { return false }
        base = taken
        if state.isDirty { lastRecorded.hasMerged = true }
        memory.rebase(onto: theirs, showing: merged.value)
        return true
      }
      if isDone { break }
      try keepConflict(taken, in: locked)
      isKept = true
    }
    // An edit arrived just now, so the unfinished content will not do after all.
    if base != taken { try absorb(content, orIfDirty: finished, in: locked) }
  }

  private func decode(_ content: Data) throws(Unreadable) -> Value {
    do {
      return try codec.decode(content, from: path)
    } catch {
      throw Unreadable(error: error)
    }
  }

  func keepConflict(_ content: Data, in locked: any LockedFile) throws {
    let fingerprint = Fingerprint(content)
    if let lastKept, lastKept.content == fingerprint, storage.conflictExists(lastKept.copy) {
      return
    }
    let copy = try locked.keepConflict(content)
    lastKept = (fingerprint, copy)
    memory.noteConflict(copy)
  }
}
