import DocwatchEngine
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// Bringing back an edit that a stale writer has saved over.
extension Workspace {
  /// Gives the merge of two edits of `base`, or nil if they overlap.
  package typealias CleanMerge = (_ base: Data, _ current: Data, _ lost: Data) throws -> Data?

  /// The flagged versions of a file, or of all in a folder, oldest first. `file` is where each one's
  /// file is now.
  package func overwritten(in path: BytePath) throws -> [(version: DocumentVersion, file: BytePath)]
  {
    try store.read { try $0.overwritten() }.map { ($0.version, record.root.appending($0.current)) }
      .filter { $0.file.isWithin(path) }
  }

  /// Takes off the flags, and leaves the files.
  package func dismiss(_ versions: [DocumentVersion]) throws {
    try store.write { try versions.map(\.number).forEach($0.dismissOverwrite) }
  }

  /// Merges what a version changed back into its file, and takes off its flag. If it overlaps with later
  /// edits, the current text stands, and the version becomes a conflict copy.
  ///
  /// An app gives its format's `merge`; without one the file merges as its syntax says.
  package func rescue(_ version: DocumentVersion, into file: BytePath, merge: CleanMerge? = nil)
    throws
    -> SaveResult
  {
    // Rescuing an earlier one may have brought this one back too.
    if version.isOverwritten,
      try store.read({ try $0.version(version.number)?.isOverwritten }) != true
    {
      return .unchanged
    }
    let sides = try store.read { try $0.sides(ofLost: version) }
    if try editor.files.read(file) == nil {
      let result = try putBack(version, at: file, asOf: nil)
      try dismiss([version])
      return result
    }
    try narrow(file, toReadersOf: version)
    let merge = merge ?? editor.syntax(of: file).mergeCleanly
    var overlaps = false
    var result = try editor.save(
      file, as: .merge, undo: .required, permissions: 0o600
    ) { current in
      let merged =
        if let current { try merge(sides.base, current, sides.lost) } else { sides.lost } as Data?
      overlaps = merged == nil
      return merged
    }
    if overlaps {
      let current = try store.read { try $0.newest(at: historyPath(of: file)) }
      let copy = try editor.keepConflict(
        sides.lost, of: file, base: sides.base, mine: ConflictSide(current ?? version),
        theirs: ConflictSide(version))
      result.add(.conflicted(copies: [copy]))
    }
    try dismiss([version])
    return result
  }
}
