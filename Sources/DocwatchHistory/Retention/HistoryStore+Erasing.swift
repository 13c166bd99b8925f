import DocwatchStorage
import DocwatchSystem

/// Erasing for good.
extension HistoryStore {
  /// Which of the files at or below a path to erase.
  package enum Selection {
    case all
    /// Those that have been deleted.
    case deleted
    /// Those whose paths are not to be recorded.
    case ignored(isWatched: (BytePath) -> Bool)
  }

  /// Erases every version of a file, with its conflict copies and under its earlier names, or of the
  /// files in a folder. Returns how many versions that were, and their paths.
  package func forget(
    _ path: BytePath, _ selection: Selection = .all, progress: WorkProgress.Handler = { _ in }
  ) throws(DocwatchError)
    -> (versions: Int, paths: [BytePath])
  {
    let erased = try makingRoom { () throws(DocwatchError) in
      let erased = try write { try $0.erase(path, selection, progress) }
      try releaseFreePages()
      return erased
    }
    // Deleted rows are overwritten with zeros, but a page can keep stale copies of rows that moved.
    progress(WorkProgress("Rewriting \(sizeOnDisk.asSize) of history"))
    do {
      try use("erase from") { database in
        try database.rewrite()
        guard try database.emptyLog() else {
          throw Refusal(.busy, "a reader keeps its log from being emptied; run this again")
        }
      }
    } catch  where error.code == .noSpace {
      _ = try use("erase from") { try $0.emptyLog() }
      warn(
        error.adding(
          "The versions are gone, but traces can remain. Run this again when there is room."))
    }
    return erased
  }

  /// Erases the whole history, damaged ones and the container's record too.
  package func purge() throws(DocwatchError) {
    // Another process may still have the files open, so they are emptied as well as unlinked.
    if exists { _ = try? forget("") }
    do {
      try record.folder.removeTree()
    } catch {
      throw DocwatchError(cannot: "erase", record.folder, error)
    }
  }
}

extension HistoryTransaction {
  fileprivate func erase(
    _ path: BytePath, _ selection: HistoryStore.Selection, _ progress: WorkProgress.Handler
  ) throws
    -> (versions: Int, paths: [BytePath])
  {
    let chosen = Set(try names(within: path, selection))
    var (paths, doomed): (Set<BytePath>, [Int]) = (chosen, [])
    for name in chosen {
      let versions =
        if case .all = selection { try log(ofFile: name) } else {
          try ownVersions(of: name, among: chosen)
        }
      doomed += versions.map(\.number)
      paths.formUnion(versions.map(\.bytePath))
    }
    var count = 0
    for number in doomed {
      progress(WorkProgress("Erasing versions", count: (count, doomed.count)))
      count += try database.run("DELETE FROM versions WHERE id = ?", number)
    }
    for name in paths { try erasePathIfEmpty(name) }
    try forgetFoldersWithoutFiles()
    try forgetUnrecordedThatAreGone()
    try dropFlagsWithoutBase()
    try collectGarbage()
    if count > 0, try usedSize() < record.limits.size / 10 * 8 { try noteLimit(dropping: nil) }
    try set(.tidiedSize, to: usedSize())
    // A file that stays brings no event, so it takes a scan to find it again.
    if paths.contains(where: { record.currentStamp(of: $0) != nil }) {
      try set(.scannedAt, to: nil)
    }
    // A cursor from before this would miss that the files have changed or gone.
    if count > 0 {
      try database.run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'versions'")
      try set(.horizon, to: lastVersionNumber())
    }
    return (count, paths.sorted())
  }

  /// Who asks for deleted or ignored files does not mean what the log of another file shows: one that had the name
  /// before and lives on under another, or one that has an earlier name now.
  private func ownVersions(of name: BytePath, among chosen: Set<BytePath>) throws
    -> [DocumentVersion]
  {
    let lastMove = try versions(
      where: "p.name = ? AND v.event = 'moved' ORDER BY v.time DESC LIMIT 1", name
    ).first
    return try log(ofFile: name, after: lastMove?.timestamp ?? .distantPast).filter {
      try chosen.contains($0.bytePath) || newest(at: $0.bytePath)?.size == nil
    }
  }

  private func names(within path: BytePath, _ selection: HistoryStore.Selection) throws
    -> [BytePath]
  {
    let query =
      "SELECT name, (SELECT event FROM versions WHERE id = head) FROM paths p WHERE \(Self.isWithin)"
    let files = try database.rows(query, path) { (name: $0.path(0), event: $0.text(1)) }
    switch selection {
    case .all: return try files.map(\.name) + conflictCopies(everOf: path)
    case .deleted: return files.filter { $0.event == "deleted" }.map(\.name)
    case .ignored(let isWatched):
      return files.filter { $0.event != "moved" && !isWatched($0.name) }.map(\.name)
    }
  }

  private func conflictCopies(everOf document: BytePath) throws -> [BytePath] {
    let key = ConflictName.key(ofDocument: document.name)
    return try database.rows("SELECT name FROM paths WHERE is_conflict") { $0.path(0) }
      .filter { $0.parent == document.parent && ConflictName.key(ofAnyCopy: $0.name) == key }
  }

  /// An earlier name stays if another file has had it too.
  private func erasePathIfEmpty(_ name: BytePath) throws {
    try setSyncState(nil, of: name)
    try database.run("DELETE FROM conflicts WHERE document = ?1 OR copy = ?1", name)
    guard let id = try database.int("SELECT id FROM paths WHERE name = ?", name) else { return }
    guard
      try database.int("SELECT count(*) FROM versions WHERE path = ? AND event != 'moved'", id) == 0
    else {
      try database.run(
        "UPDATE paths SET head = (SELECT id FROM versions WHERE path = ?1 ORDER BY time DESC LIMIT 1) WHERE id = ?1",
        id)
      return
    }
    try database.run("DELETE FROM versions WHERE path = ?", id)
    try database.run("DELETE FROM paths WHERE id = ?", id)
  }
}
