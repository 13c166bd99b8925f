import DocwatchSystem
import FoundationEssentials

/// What history knows of how a conflict copy came about.
package struct ConflictOrigins: Hashable, Sendable {
  /// The content that both sides started from, which is kept for as long as the copy is there.
  package let base: ContentHash?
  /// The latest version of the document that holds it, unless retention has dropped that.
  package let baseVersion: DocumentVersion?
  package let mine: ConflictSide
  package let theirs: ConflictSide
}

/// The table `conflicts` has a row for each side of a conflict, one for its base, and one for their merge.
extension HistoryTransaction {
  private enum Role: String {
    case base, mine, theirs, merged
  }

  package func record(_ entry: HistoryEntry) throws {
    switch entry {
    case .version(let version): try record(version)
    case .conflict(let conflict): try record(conflict)
    }
  }

  /// Nil for a copy that was made where history did not hear of it.
  package func origins(ofCopy copy: BytePath) throws -> ConflictOrigins? {
    let query =
      """
      SELECT role, document, hash, origin, app, device, time, (SELECT name FROM devices WHERE id = device)
      FROM conflicts WHERE copy = ?
      """
    let rows = try database.rows(query, copy) { row in
      let side = ConflictSide(
        hash: row.isNull(2) ? nil : ContentHash(stored: row.data(2)),
        origin: DocumentVersion.Origin(description: row.text(3)), app: row.optionalText(4),
        device: row.optionalText(5).map { SyncDevice($0, name: row.optionalText(7)) },
        time: row.timestamp(6))
      return (role: Role(rawValue: row.text(0)), document: row.path(1), side: side)
    }
    func find(_ role: Role) throws -> (side: ConflictSide, version: DocumentVersion?)? {
      guard let row = rows.first(where: { $0.role == role }) else { return nil }
      var side = row.side
      let version = try side.hash.flatMap { try latestVersion(of: row.document, holding: $0) }
      // A document sees only that another program has written. That one may have told history since.
      if side.origin == .external, let version {
        (side.origin, side.app) = (version.origin, version.app)
      }
      return (side, version)
    }
    guard let mine = try find(.mine), let theirs = try find(.theirs) else { return nil }
    let base = try find(.base)
    // The first release does not know that a base is in use, and may have dropped it.
    let hash = try base?.side.hash.flatMap { try contentID($0) == nil ? nil : $0 }
    return ConflictOrigins(
      base: hash, baseVersion: base?.version, mine: mine.side, theirs: theirs.side)
  }

  /// Nil unless history has both contents.
  package func ancestry(ofCopy copy: BytePath) throws -> ConflictAncestry? {
    func content(of role: Role) throws -> Data? {
      let query = "SELECT hash FROM conflicts WHERE copy = ? AND role = ? AND hash IS NOT NULL"
      let hashes = try database.rows(query, copy, role.rawValue) { ContentHash(stored: $0.data(0)) }
      return try hashes.first.flatMap { $0 }.flatMap(self.content)
    }
    guard let base = try content(of: .base),
      let merged = try content(of: .merged) ?? content(of: .mine)
    else { return nil }
    return ConflictAncestry(base: base, merged: merged)
  }

  package func forgetConflict(_ copy: BytePath) throws {
    try database.run("DELETE FROM conflicts WHERE copy = ?", copy)
  }

  /// The copies whose origins are known. Some may be gone.
  package func rememberedCopies() throws -> [BytePath] {
    try database.rows("SELECT DISTINCT copy FROM conflicts") { $0.path(0) }
  }

  /// People also settle conflicts by deleting the copy.
  func forgetConflictsWithoutCopy() throws {
    for copy in try rememberedCopies() where record.currentStamp(of: copy) == nil {
      try forgetConflict(copy)
    }
  }

  private func record(_ conflict: ConflictRecord) throws {
    var sides: [(Role, ConflictSide)] = [(.mine, conflict.mine), (.theirs, conflict.theirs)]
    for (role, content) in [(Role.base, conflict.base), (.merged, conflict.merged)] {
      guard let content, content.count <= record.limits.fileSize else { continue }
      let hash = ContentHash(of: content)
      _ = try store(content, hash, after: newest(at: conflict.document)?.hash)
      sides.append((role, ConflictSide(hash: hash, origin: .external, time: conflict.theirs.time)))
    }
    try forgetConflict(conflict.copy)
    for (role, side) in sides {
      try database.run(
        "INSERT INTO conflicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", conflict.copy, role.rawValue,
        conflict.document, side.hash?.bytes, side.origin.description, side.app, side.device?.id,
        side.time)
    }
  }

  private func latestVersion(of path: BytePath, holding hash: ContentHash) throws
    -> DocumentVersion?
  {
    let condition = """
      p.name = ?1 AND v.content = (SELECT id FROM contents WHERE hash = ?2)
      ORDER BY v.time DESC LIMIT 1
      """
    return try versions(where: condition, path, hash.bytes).first
  }
}
