import DocwatchSystem

/// Dropping old versions. A version's age counts from when it was replaced.
extension HistoryStore {
  /// A version that was replaced less long ago than this is never thinned out.
  package static let unthinnedAge: Duration = .seconds(86400)
  private static let tidyInterval: Duration = .seconds(3600)

  /// Applies the limits if an hour has passed, or if the history has outgrown them.
  package func tidyIfDue() throws(DocwatchError) {
    let (now, limit) = (ClockReading.now, record.limits.size)
    let isDue = try read { transaction in
      let left = try transaction.fact(.tidiedSize) ?? 0
      // Where the newest versions alone are past the limit, each save must not bring a new search.
      let last = Timestamp(nanoseconds: try transaction.fact(.tidiedAt) ?? 0)
      return try max(now.time - last, last - now.time) > Self.tidyInterval
        || transaction.usedSize() > (left > limit ? left + limit / 10 : limit)
        || transaction.hasFutureTimes(at: now)
    }
    if isDue { try tidy(at: now) }
  }

  /// Mends the times of what was recorded by a clock that was ahead.
  package func recoverTimes() throws(DocwatchError) {
    if try read({ try $0.hasFutureTimes(at: .now) }) { try write { try $0.noteClock(.now) } }
  }

  package func tidy(at reading: ClockReading = .now) throws(DocwatchError) {
    try write { transaction in
      let now = try transaction.noteClock(reading)
      try transaction.forgetConflictsWithoutCopy()
      try transaction.forgetUnrecordedThatAreGone()
      try transaction.dropVersions(replacedBefore: now - record.limits.age)
      if !record.keepsAll { try transaction.thin(at: now) }
      try transaction.dropFlagsWithoutBase()
      try transaction.collectGarbage()
      try transaction.shrink(to: record.limits.size)
      try transaction.set(.tidiedAt, to: reading.time.nanoseconds)
      try transaction.set(.tidiedSize, to: transaction.usedSize())
    }
    try releaseFreePages()
  }
}

extension HistoryTransaction {
  /// A version that is not the newest of its file.
  struct Replaced {
    let id: Int
    /// The ids of its path and its content.
    let path: Int
    let content: Int?
    let from: Timestamp
    let until: Timestamp
    /// Whether it is just one save among others, which no rescue needs and thinning has not spared.
    let isPlain: Bool
    /// What dropping it would free.
    let storedSize: Int
  }

  /// About what a version takes up in its table and the indexes.
  static let rowSize: Int = 150

  /// Those that may be dropped, by path and then by time. A deleted file's last content is not among them,
  /// nor is what a checkpoint needs: the versions that stood then, and the renames and deletions since.
  func replacedVersions(where isWanted: (Replaced) -> Bool = { _ in true }) throws -> [Replaced] {
    let moments = try checkpoints().flatMap { [$0.start, $0.end] }.compactMap { $0 }.sorted()
    let query = """
      SELECT v.id, v.path, v.content, v.time, n.time,
        v.event = 'modified' AND n.event = 'modified' AND v.stale_base IS NULL AND v.is_spared IS NULL
          AND v.id NOT IN (SELECT stale_base FROM versions WHERE stale_base IS NOT NULL),
        (SELECT length(data) FROM contents WHERE id = v.content AND NOT EXISTS (
          SELECT 1 FROM versions o JOIN paths ON head = o.id WHERE o.content = v.content))
      FROM versions v JOIN paths p ON p.id = v.path AND p.head != v.id
      JOIN versions n ON n.id = (
        SELECT id FROM versions WHERE path = v.path AND time > v.time ORDER BY time LIMIT 1)
      WHERE NOT (n.id = p.head AND n.event = 'deleted') AND (v.event IN ('created', 'modified') OR v.time < ?)
      ORDER BY v.path, v.time
      """
    var wanted: [Replaced] = []
    try database.forEachRow(query, moments.first ?? .distantFuture) { row in
      let version = Replaced(
        id: row.int(0), path: row.int(1), content: row.optionalInt(2), from: row.timestamp(3),
        until: row.timestamp(4), isPlain: row.int(5) != 0, storedSize: row.int(6) + Self.rowSize)
      if isWanted(version), !moments.hasTime(from: version.from, before: version.until) {
        wanted.append(version)
      }
    }
    return wanted
  }

  func drop(_ versions: some Sequence<Replaced>) throws {
    for version in versions { try database.run("DELETE FROM versions WHERE id = ?", version.id) }
  }

  func dropFlagsWithoutBase() throws {
    try database.run(
      """
      UPDATE versions SET stale_base = NULL
      WHERE stale_base IS NOT NULL AND stale_base NOT IN (SELECT id FROM versions)
      """)
  }

  /// Checkpoints expire as versions do.
  fileprivate func dropVersions(replacedBefore expiry: Timestamp) throws {
    try database.run("DELETE FROM checkpoints WHERE coalesce(finish, start) < ?", expiry)
    knownCheckpointTime = nil
    try drop(replacedVersions { $0.until < expiry })
  }
}

extension [Timestamp] {
  /// For a sorted array.
  fileprivate func hasTime(from start: Timestamp, before end: Timestamp) -> Bool {
    var rest = indices
    while !rest.isEmpty {
      let middle = rest.lowerBound + rest.count / 2
      rest = self[middle] < start ? middle + 1..<rest.upperBound : rest.lowerBound..<middle
    }
    return rest.lowerBound < count && self[rest.lowerBound] < end
  }
}
