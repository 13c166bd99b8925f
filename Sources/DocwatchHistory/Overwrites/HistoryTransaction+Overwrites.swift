import DocwatchSystem
import FoundationEssentials

/// Versions that a program saved over with its own stale copy.
extension HistoryTransaction {
  /// The flagged versions, oldest first. `current` is where each one's file is now.
  package func overwritten() throws -> [(version: DocumentVersion, current: BytePath)] {
    let flagged = try versions(where: "v.stale_base IS NOT NULL").sorted {
      $0.timestamp < $1.timestamp
    }
    return try flagged.map { ($0, try currentPath(ofFileAt: $0.bytePath, at: $0.timestamp)) }
  }

  /// Just the numbers of the flagged versions, which is far quicker.
  package func overwrittenNumbers() throws -> [Int] {
    try database.rows("SELECT id FROM versions WHERE stale_base IS NOT NULL") { $0.int(0) }
  }

  package func dismissOverwrite(of version: Int) throws {
    try database.run(
      "UPDATE versions SET stale_base = NULL WHERE id = ? AND stale_base IS NOT NULL", version)
  }

  /// `base` is the version that the overwriter seems to have started from.
  package func flagOverwrite(of version: Int, base: Int) throws {
    try database.run("UPDATE versions SET stale_base = ? WHERE id = ?", base, version)
  }

  /// What a rescue needs: a version's content, and what that was an edit of. For a flagged version that is
  /// what the overwriter started from.
  package func sides(ofLost lost: DocumentVersion) throws -> (base: Data, lost: Data) {
    let base = try (lost.staleBase ?? lost.parent.flatMap(Int.init)).flatMap(version)
    return (
      try base.flatMap { $0.size == nil ? nil : try content(of: $0) } ?? Data(),
      try content(of: lost)
    )
  }
}
