import DocwatchSystem
import FoundationEssentials

/// A history's tables, for the length of one transaction.
package final class HistoryTransaction {
  /// A number that is kept about the whole history.
  package enum Fact: String {
    /// Tells this database from any that was in its place.
    case epoch
    /// Changes up to this version have been forgotten.
    case horizon
    /// When retention last ran, and the size that it left.
    case tidiedAt = "tidied_at"
    case tidiedSize = "tidied_size"
    /// When the size limit last dropped versions, and how many it has dropped in all.
    case limitedAt = "limited_at"
    case limitedVersions = "limited_versions"
    /// The state of `ClockTrust`.
    case believedTime = "believed_time"
    case believedUptime = "believed_uptime"
    case claimedTime = "claimed_time"
    case claimedFor = "claimed_for"
    /// When the whole container was first recorded.
    case scannedAt = "scanned_at"
    /// The container's folder, and whether that was a mount point.
    case rootIdentity = "root_identity"
    case rootIsMounted = "root_is_mounted"
  }

  let database: Database
  let record: ContainerRecord
  lazy var compressor: Compressor = Compressor()
  lazy var git: GitWork = GitWork()
  /// What `lastCheckpointTime()` has found.
  var knownCheckpointTime: Timestamp?
  /// The folders that have been looked at.
  var notedFolders: Set<BytePath> = []

  init(_ database: Database, of record: ContainerRecord) {
    self.database = database
    self.record = record
  }

  package func fact(_ fact: Fact) throws -> Int? {
    try database.int("SELECT value FROM stored_facts WHERE name = ?", fact.rawValue)
  }

  package func set(_ fact: Fact, to value: Int?) throws {
    try database.run("DELETE FROM stored_facts WHERE name = ?", fact.rawValue)
    if let value {
      try database.run("INSERT INTO stored_facts VALUES (?, ?)", fact.rawValue, value)
    }
  }

  /// The versions that a condition selects, in which `v` is the version and `p` its path. The
  /// condition can use five values.
  func versions(
    where condition: String, _ first: (any SQLValue)? = nil, _ second: (any SQLValue)? = nil,
    _ third: (any SQLValue)? = nil, _ fourth: (any SQLValue)? = nil, _ fifth: (any SQLValue)? = nil
  ) throws -> [DocumentVersion] {
    let query = """
      SELECT v.id, p.name, v.time, v.event, (SELECT name FROM paths WHERE id = v.other_path),
        (SELECT hash FROM contents WHERE id = v.content), v.stale_base, v.size, v.origin, v.app,
        (SELECT id FROM versions
          WHERE path = iif(v.event = 'renamed', v.other_path, v.path) AND time < v.time
            AND iif(v.event = 'renamed', size IS NOT NULL, event != 'moved')
          ORDER BY time DESC LIMIT 1),
        v.mtime, v.link, v.is_torn, v.mode, v.owner, v.owning_group, v.access_list,
        v.device, (SELECT name FROM devices WHERE id = v.device), v.is_inferred
      FROM versions v JOIN paths p ON p.id = v.path WHERE \(condition)
      """
    return try database.rows(query, first, second, third, fourth, fifth) { row in
      DocumentVersion(
        number: row.int(0), bytePath: row.path(1), timestamp: row.timestamp(2),
        event: DocumentVersion.Event(rawValue: row.text(3)) ?? .modified,
        otherPath: row.optionalPath(4),
        hash: row.isNull(5) ? nil : ContentHash(stored: row.data(5)), staleBase: row.optionalInt(6),
        rights: row.rights(from: 14), link: row.optionalPath(12), isTorn: row.int(13) != 0,
        modified: row.isNull(11) ? nil : row.timestamp(11),
        device: row.optionalText(18).map { SyncDevice($0, name: row.optionalText(19)) },
        isInferred: row.int(20) != 0, size: row.optionalInt(7),
        origin: DocumentVersion.Origin(description: row.text(8)),
        app: row.optionalText(9), parent: row.optionalInt(10).map(String.init))
    }
  }

  /// A condition for the paths that are `?1` or lie below it. All lie below the empty path.
  static let isWithin: String = """
    (p.name >= ?1 AND p.name < CAST(iif(?1 = x'', x'FFFF', ?1 || '0') AS BLOB)
      AND (?1 = x'' OR p.name = ?1 OR p.name > CAST(?1 || '/' AS BLOB)))
    """
}
