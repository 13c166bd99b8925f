import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

extension FileEditor {
  /// What a removal has found.
  package enum Removed: Sendable {
    case nothing
    case file(Data)
    /// A file that is too large to read, or that this user may not read.
    case unreadFile
  }

  /// Removes a file once it has no writer and history has it. What another program writes up to the
  /// last moment is in the result, or stays on disk.
  @discardableResult
  package func remove(_ path: BytePath, undo: Undo, origin: DocumentVersion.Origin = .external)
    throws -> Removed
  {
    let deadline = files.clock.now + files.limits.writerTimeout
    do {
      while true {
        if let removed = try tryToRemove(path, undo: undo, origin: origin) { return removed }
        guard files.clock.now < deadline else { throw Refusal.stillBeingWritten }
        files.clock.nap(until: deadline)
      }
    } catch {
      throw DocwatchError(cannot: "remove", path, error)
    }
  }

  /// Nil if the file has changed meanwhile.
  private func tryToRemove(_ path: BytePath, undo: Undo, origin: DocumentVersion.Origin) throws
    -> Removed?
  {
    let reading: JudgedReading?
    do {
      reading = try files.read(path)
    } catch {
      let code = DocwatchError(cannot: "read", path, error).code
      guard undo == .ifRecorded, [.tooLarge, .permissionDenied].contains(code) else { throw error }
      return try files.remove(path, ifHolding: nil) ? .unreadFile : nil
    }
    guard let reading else { return .nothing }
    return try remove(path, holding: reading, undo: undo, origin: origin)
      ? .file(reading.content) : nil
  }

  /// Returns false, and leaves the file, if it no longer is as it was read. `standIn` is the document
  /// that history takes a copy for, if that lies elsewhere.
  package func remove(
    _ path: BytePath, holding reading: JudgedReading, undo: Undo,
    recordingAs standIn: BytePath? = nil, origin: DocumentVersion.Origin = .external
  )
    throws -> Bool
  {
    try reading.requireFinished()
    let isRecorded = keepsHistory(of: standIn ?? path, undo)
    if isRecorded {
      if undo == .required { try requireRoom(for: reading.content, at: path) }
      var last = ObservedVersion(standIn ?? path, .content(reading.content), stamp: reading.stamp)
      last.isDisplaced = standIn != nil
      try record([.version(last)], as: .external, undo: undo)
    }
    guard try files.remove(path, ifHolding: reading.content) else { return false }
    if isRecorded, standIn == nil {
      try recordRemoval(of: path, as: origin, undo: undo)
    }
    return true
  }

  /// Removes a link if it holds `target`, even one that leads nowhere. Returns whether it did.
  func removeLink(_ path: BytePath, to target: BytePath) throws -> Bool {
    guard try path.linkTarget() == target else { return false }
    try path.remove()
    try recordRemoval(of: path, as: .restore, undo: .required)
    return true
  }

  private func recordRemoval(of path: BytePath, as origin: DocumentVersion.Origin, undo: Undo)
    throws
  {
    var absence = ObservedVersion(path, .nothing, stamp: nil)
    absence.origin = origin
    try record([.version(absence)], as: origin, undo: undo)
  }
}
