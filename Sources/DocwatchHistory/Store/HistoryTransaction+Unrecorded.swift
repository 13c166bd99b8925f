import DocwatchSystem

/// What history leaves out, but people have to be told of: links to folders, and the conflict copies of
/// ignored files. Only their names are kept.
extension HistoryTransaction {
  /// Some may be gone.
  package func unrecorded() throws -> [BytePath] {
    try database.rows("SELECT name FROM unrecorded") { $0.path(0) }
  }

  package func linkedFolders() throws -> [BytePath] {
    try unrecorded().filter { record.root.appending($0).isLinkToFolder }
  }

  package func setUnrecorded(_ isUnrecorded: Bool, at path: BytePath) throws {
    try database.run(
      isUnrecorded
        ? "INSERT OR IGNORE INTO unrecorded VALUES (?)" : "DELETE FROM unrecorded WHERE name = ?",
      path)
  }

  func forgetUnrecordedThatAreGone() throws {
    for path in try unrecorded() where (try? FileStatus(of: record.root.appending(path))) == nil {
      try setUnrecorded(false, at: path)
    }
  }
}
