import DocwatchSystem

/// Finding versions.
extension HistoryTransaction {
  /// What is known of a file that history takes to be there.
  package struct KnownFile {
    package let path: BytePath
    private let stamp: Int?
    package let identity: Int?
    private let sizeLimit: Int

    fileprivate init(_ row: Database.Row, sizeLimit: Int) {
      (path, stamp, identity) = (row.path(0), row.optionalInt(1), row.optionalInt(2))
      self.sizeLimit = sizeLimit
    }

    /// Whether the newest version must be what a file with this stamp holds, and has the content if
    /// the size limit allows that.
    package func isCurrent(_ found: FileStamp) -> Bool {
      stamp == found.digest()
        || (found.size > sizeLimit && stamp == found.digest(countingStatus: false))
    }
  }

  package func version(_ number: Int) throws -> DocumentVersion? {
    try versions(where: "v.id = ?", number).first
  }

  package func newest(at path: BytePath) throws -> DocumentVersion? {
    try versions(where: "p.name = ? AND v.id = p.head", path).first
  }

  /// The last thing that had happened at the path by that time.
  package func version(of path: BytePath, at time: Timestamp) throws -> DocumentVersion? {
    try versions(where: "p.name = ?1 AND v.time <= ?2 ORDER BY v.time DESC LIMIT 1", path, time)
      .first
  }

  /// The first thing that happened at the path after that time.
  package func version(of path: BytePath, after time: Timestamp) throws -> DocumentVersion? {
    try versions(where: "p.name = ?1 AND v.time > ?2 ORDER BY v.time LIMIT 1", path, time).first
  }

  /// Where the file that was at a path at that time is now, or was last.
  package func currentPath(ofFileAt path: BytePath, at time: Timestamp) throws -> BytePath {
    var (path, time) = (path, time)
    while let move = try versions(
      where: "p.name = ?1 AND v.time > ?2 AND v.event = 'moved' ORDER BY v.time LIMIT 1", path, time
    ).first, let next = move.otherPath {
      (path, time) = (next, move.timestamp)
    }
    return path
  }

  /// The same for a version's file, even if the version is its leaving.
  package func currentPath(of version: DocumentVersion) throws -> BytePath {
    try currentPath(ofFileAt: version.bytePath, at: version.timestamp - Self.tick)
  }

  /// The newest versions of the paths in a folder that have changed after a time.
  package func newest(in folder: BytePath, after time: Timestamp) throws -> [DocumentVersion] {
    try versions(
      where: "\(Self.isWithin) AND v.id = p.head AND v.time > ?2 ORDER BY p.name", folder, time)
  }

  /// Up to `limit` files, by path, from the first after `path` on.
  package func knownFiles(after path: BytePath, limit: Int) throws -> [KnownFile] {
    try database.rows(
      "SELECT name, stamp, identity FROM paths WHERE name > ? AND size IS NOT NULL ORDER BY name LIMIT ?",
      path, limit
    ) { KnownFile($0, sizeLimit: record.limits.fileSize) }
  }

  /// Up to `limit` of the paths that have ever had a file, in order, from `path` on.
  package func paths(from path: BytePath, limit: Int) throws -> [BytePath] {
    try database.rows("SELECT name FROM paths WHERE name >= ? ORDER BY name LIMIT ?", path, limit) {
      $0.path(0)
    }
  }

  package func conflictCopies() throws -> [BytePath] {
    try database.rows("SELECT name FROM paths WHERE is_conflict AND size IS NOT NULL") {
      $0.path(0)
    } + unrecorded().filter { record.currentStamp(of: $0) != nil }
  }

  /// How many files there are in a folder, and their bytes.
  package func totals(in folder: BytePath) throws -> (files: Int, bytes: Int) {
    let place = folder.isEmpty ? "?1 = x''" : Self.isWithin
    return try database.rows("SELECT count(size), sum(size) FROM paths p WHERE \(place)", folder) {
      ($0.int(0), $0.int(1))
    }.first ?? (0, 0)
  }

  /// Later versions get higher numbers.
  package func lastVersionNumber() throws -> Int {
    try database.int("SELECT seq FROM sqlite_sequence WHERE name = 'versions'") ?? 0
  }

  package func versionCount() throws -> Int {
    try database.int("SELECT count(*) FROM versions") ?? 0
  }
}
