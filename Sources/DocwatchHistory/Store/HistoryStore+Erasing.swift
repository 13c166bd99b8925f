import DocwatchStorage
import DocwatchSystem

/// Erasing for good.
extension HistoryStore {
  /// Erases every version of a file, with its conflict copies and under its earlier names, or of all
  /// files in a folder. Returns how many versions that were, and their paths.
  package func forget(_ path: BytePath) throws(DocwatchError) -> (versions: Int, paths: [BytePath])
  {
    let erased = try write { try $0.erase(path) }
    // Deleted rows are overwritten with zeros, but a page can keep stale copies of rows that moved.
    try use("erase from") { database in
      try database.execute("VACUUM")
      guard try database.int("PRAGMA wal_checkpoint(TRUNCATE)") == 0 else {
        throw Refusal(.busy, "a reader keeps its log from being emptied; run this again")
      }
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
  fileprivate func erase(_ path: BytePath) throws -> (versions: Int, paths: [BytePath]) {
    let names = try database.rows("SELECT name FROM paths p WHERE \(Self.isWithin)", path) {
      $0.path(0)
    }
    var (count, paths) = (0, Set(names + (try conflictCopies(everOf: path))))
    for version in try paths.flatMap(log(ofFile:)) {
      count += try database.run("DELETE FROM versions WHERE id = ?", version.number)
      paths.insert(version.bytePath)
    }
    for name in paths { try erasePathIfEmpty(name) }
    try dropFlagsWithoutBase()
    try collectGarbage()
    // A file that stays brings no event, so it takes a scan to find it again.
    if paths.contains(where: { record.currentStamp(of: $0) != nil }) {
      try set(.scannedAt, to: nil)
    }
    // A cursor from before this would miss that the files have changed or gone.
    if count > 0 {
      try database.run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'versions'")
      let last = try database.int("SELECT seq FROM sqlite_sequence WHERE name = 'versions'")
      try set(.horizon, to: last ?? 0)
    }
    return (count, paths.sorted())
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
    guard let id = try database.int("SELECT id FROM paths WHERE name = ?", name),
      try database.int("SELECT count(*) FROM versions WHERE path = ? AND event != 'moved'", id) == 0
    else { return }
    try database.run("DELETE FROM versions WHERE path = ?", id)
    try database.run("DELETE FROM paths WHERE id = ?", id)
  }
}
