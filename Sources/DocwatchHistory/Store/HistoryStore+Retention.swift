import DocwatchSystem
import FoundationEssentials

/// Dropping old versions. A version's age counts from when it was replaced.
extension HistoryStore {
  private static let hour: Duration = .seconds(3600)
  /// A version that was replaced less long ago than this is never thinned out.
  package static let unthinnedAge: Duration = day
  private static let day: Duration = .seconds(86400)

  /// Applies the limits if an hour has passed, or if the history has outgrown them.
  package func tidyIfDue() throws(DocwatchError) {
    let (now, limit) = (Timestamp.now, record.limits.size)
    let isDue = try read { transaction in
      let left = try transaction.fact(.tidiedSize) ?? 0
      // Where the newest versions alone are past the limit, each save must not bring a new search.
      let last = Timestamp(nanoseconds: try transaction.fact(.tidiedAt) ?? 0)
      return try max(now - last, last - now) > Self.hour
        || transaction.usedSize() > (left > limit ? left + limit / 10 : limit)
    }
    if isDue { try tidy(at: now) }
  }

  package func tidy(at now: Timestamp = .now) throws(DocwatchError) {
    let expiry = now - record.limits.age
    try write { transaction in
      try transaction.forgetConflictsWithoutCopy()
      try transaction.drop(
        transaction.replacedVersions().filter { version in
          // After a day the last version of each hour stays, and after a week that of each day.
          let span = version.until < now - Self.day * 7 ? Self.day : Self.hour
          let isThinned =
            version.isPlain && version.until < now - Self.unthinnedAge
            && version.from.period(of: span) == version.until.period(of: span)
          return version.until < expiry || isThinned
        })
      try transaction.shrink(to: record.limits.size)
      try transaction.database.execute("PRAGMA incremental_vacuum")
      try transaction.set(.tidiedAt, to: now.nanoseconds)
      try transaction.set(.tidiedSize, to: transaction.usedSize())
    }
  }
}

extension Timestamp {
  /// Which hour or day since 1970 this falls in.
  fileprivate func period(of length: Duration) -> Int {
    nanoseconds / 1_000_000_000 / Int(length.components.seconds)
  }
}

extension HistoryTransaction {
  /// A version that is not the newest of its file.
  fileprivate struct Replaced {
    let id: Int
    let from: Timestamp
    let until: Timestamp
    /// Whether it is just one save among others, which no rescue needs.
    let isPlain: Bool
    let storedSize: Int
  }

  /// About what a version takes up in its table and the indexes.
  private static let rowSize: Int = 150

  fileprivate func usedSize() throws -> Int {
    try database.int(
      """
      SELECT (page_count - freelist_count) * page_size
      FROM pragma_page_count, pragma_freelist_count, pragma_page_size
      """) ?? 0
  }

  /// Those replaced longest ago come first. A deleted file's last content is not among them.
  fileprivate func replacedVersions() throws -> [Replaced] {
    let query = """
      SELECT v.id, v.time, n.time,
        v.event = 'modified' AND n.event = 'modified' AND v.stale_base IS NULL
          AND v.id NOT IN (SELECT stale_base FROM versions WHERE stale_base IS NOT NULL),
        (SELECT length(data) FROM contents WHERE id = v.content AND NOT EXISTS (
          SELECT 1 FROM versions o JOIN paths ON head = o.id WHERE o.content = v.content))
      FROM versions v JOIN paths p ON p.id = v.path AND p.head != v.id
      JOIN versions n ON n.id = (
        SELECT id FROM versions WHERE path = v.path AND time > v.time ORDER BY time LIMIT 1)
      WHERE NOT (n.id = p.head AND n.event = 'deleted') ORDER BY n.time
      """
    return try database.rows(query) { row in
      Replaced(
        id: row.int(0), from: row.timestamp(1), until: row.timestamp(2), isPlain: row.int(3) != 0,
        storedSize: row.int(4) + Self.rowSize)
    }
  }

  fileprivate func drop(_ versions: [Replaced]) throws {
    for version in versions { try database.run("DELETE FROM versions WHERE id = ?", version.id) }
    try dropFlagsWithoutBase()
    try collectGarbage()
  }

  func dropFlagsWithoutBase() throws {
    try database.run(
      """
      UPDATE versions SET stale_base = NULL
      WHERE stale_base IS NOT NULL AND stale_base NOT IN (SELECT id FROM versions)
      """)
  }

  /// Goes a tenth below the limit, so that it is a while until the next time. Older versions can
  /// always have a tenth, or a folder of large files would have no history at all.
  fileprivate func shrink(to limit: Int) throws {
    guard try usedSize() > limit else { return }
    while case let excess = try usedSize() - limit / 10 * 9, excess > 0 {
      let candidates = try replacedVersions()
      var toFree = min(excess, candidates.reduce(0) { $0 + $1.storedSize } - limit / 10)
      let chosen = candidates.prefix { version in
        defer { toFree -= version.storedSize }
        return toFree > 0
      }
      if chosen.isEmpty { return }
      try drop(Array(chosen))
    }
  }
}
