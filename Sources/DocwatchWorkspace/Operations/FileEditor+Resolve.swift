import DocwatchEngine
import DocwatchHistory
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Settling a conflict. It needs no history, so it is the editor's and not the workspace's.
extension FileEditor {
  package enum Resolution: Sendable {
    /// The document stays as it is.
    case mine
    /// The copy takes its place, whole.
    case theirs
    /// A person has combined the two, starting from what the document held then.
    case combined(Data, from: Data)
  }

  /// Reads a conflict copy once it is whole. Nil if it is gone. Throws if it is a link, or if a
  /// program goes on writing to it.
  package func readCopy(_ copy: BytePath) throws(DocwatchError) -> JudgedReading? {
    do {
      let read = WholeRead(files.storage(forCopy: copy), limits: files.limits)
      let reading = try read.wait(on: files.clock)
      try reading?.requireFinished()
      return reading
    } catch {
      throw DocwatchError(cannot: "use the conflict copy", copy, error)
    }
  }

  /// Brings the document to the chosen state, durably, and only then removes the copy. `seen` is the
  /// copy as whoever chose has read it; if it holds more by now, nothing is changed.
  package func resolve(
    _ conflict: Conflict, seen: JudgedReading, as resolution: Resolution, undo: Undo
  )
    throws -> SaveResult
  {
    let result = try apply(resolution, to: conflict, seen: seen, undo: undo)
    try removeCopy(of: conflict, seen: seen, undo: undo)
    return result
  }

  /// The first half of `resolve`. If it throws, the document is as it was.
  func apply(_ resolution: Resolution, to conflict: Conflict, seen: JudgedReading, undo: Undo)
    throws -> SaveResult
  {
    let (document, copy) = (conflict.document, conflict.copy)
    guard try readCopy(copy)?.content == seen.content else {
      throw DocwatchError(cannot: "remove", copy, Refusal.changedMeanwhile)
    }
    if undo == .required { try requireRoom(for: seen.content, at: copy) }

    return try save(
      resolution, to: document, theirs: seen.content, undo: undo, permissions: copy.permissions)
  }

  /// `permissions` are for a document that is gone.
  func save(
    _ resolution: Resolution, to document: BytePath, theirs: Data, undo: Undo, permissions: UInt32?
  ) throws -> SaveResult {
    try save(document, as: .merge, undo: undo, permissions: permissions) { now in
      switch resolution {
      case .mine: return nil
      case .theirs: return theirs
      case .combined(let edited, let start):
        guard let now, now != start else { return edited }
        guard let merged = self.syntax(of: document).mergeCleanly(base: start, edited, now)
        else {
          throw Refusal.changedInTheSamePlace
        }
        return merged
      }
    }
  }

  /// The second half. If it throws, the document is saved and the copy is still there.
  func removeCopy(of conflict: Conflict, seen: JudgedReading, undo: Undo) throws {
    let (document, copy) = (conflict.document, conflict.copy)
    // The copy of an ignored document is as private as that document.
    let isRecorded = keepsHistory(of: document, undo)
    let isBeside = copy.parent == document.parent
    do {
      let isGone =
        try isRecorded
        ? remove(copy, holding: seen, undo: undo, recordingAs: isBeside ? nil : document)
        : files.remove(copy, ifHolding: seen.content)
      guard isGone else { throw Refusal.changedMeanwhile }
    } catch {
      throw DocwatchError(cannot: "remove", copy, error).adding("The document itself is settled.")
    }
    guard isRecorded else { return }
    try writeHistory(.ifRecorded) { transaction in
      try transaction.noteResolved(historyPath(of: copy))
      try transaction.forgetConflict(historyPath(of: copy))
    }
  }
}

extension Refusal {
  package static let changedMeanwhile: Refusal = Refusal(.busy, "it was changed meanwhile")
  static let changedInTheSamePlace: Refusal = Refusal(
    .busy, "it was changed in the same place meanwhile")
}
