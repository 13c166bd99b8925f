import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Who could read a version: its own rights, and those of the folders above it.
extension HistoryTransaction {
  /// What is at a path besides the content.
  struct Surroundings {
    let rights: AccessRights
    let link: BytePath?
  }

  /// A folder's rights at a time, or else the first that are known.
  package func rights(ofFolder folder: BytePath, at time: Timestamp) throws -> AccessRights? {
    let query = """
      SELECT mode, owner, owning_group, access_list FROM folders WHERE name = ?1
      ORDER BY time > ?2, iif(time > ?2, time, -time) LIMIT 1
      """
    return try database.rows(query, folder, time) { $0.rights(from: 0) }.first ?? nil
  }

  /// The last rights of each folder in which a file has been recorded.
  package func folderRights() throws -> [(folder: BytePath, rights: AccessRights?)] {
    let query =
      "SELECT name, mode, owner, owning_group, access_list, max(time) FROM folders GROUP BY name"
    return try database.rows(query) { ($0.path(0), $0.rights(from: 1)) }
  }

  /// Takes down the rights that a folder and those above it have now, where they have changed.
  package func noteRights(ofFolder folder: BytePath) throws {
    guard !folder.isAbsolute, notedFolders.insert(folder).inserted else { return }
    try noteRights(ofFolder: folder.parent)
    guard let found = AccessRights(of: record.root.appending(folder)),
      try found != rights(ofFolder: folder, at: .distantFuture)
    else { return }
    let last = try database.int("SELECT max(time) FROM folders WHERE name = ?", folder)
    try add(found, ofFolder: folder, at: max(.now, Timestamp(nanoseconds: last ?? 0) + Self.tick))
  }

  func add(_ rights: AccessRights, ofFolder folder: BytePath, at time: Timestamp) throws {
    try database.run(
      "INSERT OR IGNORE INTO folders VALUES (?, ?, ?, ?, ?, ?)", folder, time,
      Int(rights.permissions),
      rights.owner.map(Int.init), rights.group.map(Int.init), rights.accessList.map { Data($0) })
  }

  /// A folder's name is as private as the names of its files.
  func forgetFoldersWithoutFiles() throws {
    try database.run(
      """
      DELETE FROM folders WHERE name != x'' AND NOT EXISTS (SELECT 1 FROM paths p
        WHERE p.name > CAST(folders.name || '/' AS BLOB) AND p.name < CAST(folders.name || '0' AS BLOB))
      """)
  }

  /// Nil if the file that was observed is no longer at its path. Another's rights may be wider.
  func surroundings(of observation: ObservedVersion) -> Surroundings? {
    let path = record.root.appending(observation.path)
    guard observation.size != nil, let own = try? FileStatus(of: path),
      let status = own.kind == .link ? try? FileStatus(of: path, followLinks: true) : own,
      status.kind == .file, observation.stamp?.identity ?? status.identity == status.identity
    else { return nil }
    return Surroundings(
      rights: AccessRights(of: path, status: status),
      link: own.kind == .link ? try? path.linkTarget() : nil)
  }

  /// Without `found`, the version is taken to be like the one before it.
  func setSurroundings(_ found: Surroundings?, of version: Int) throws {
    guard let found else {
      try database.run(
        """
        UPDATE versions SET (mode, owner, owning_group, access_list, link) = (
          SELECT mode, owner, owning_group, access_list, link FROM versions earlier
          WHERE earlier.path = versions.path AND earlier.time < versions.time
          ORDER BY earlier.time DESC LIMIT 1)
        WHERE id = ?
        """, version)
      return
    }
    let rights = found.rights
    try database.run(
      "UPDATE versions SET mode = ?, owner = ?, owning_group = ?, access_list = ?, link = ? WHERE id = ?",
      Int(rights.permissions), rights.owner.map(Int.init), rights.group.map(Int.init),
      rights.accessList.map { Data($0) }, found.link, version)
  }

  /// Whether the same content in other surroundings is a version of its own. A `chmod` is only if a
  /// checkpoint needs the rights as they were.
  func isNewVersion(_ found: Surroundings, after head: DocumentVersion) throws -> Bool {
    guard let known = head.rights else { return false }
    // The first release has recorded nothing but the mode.
    let isComplete = known.owner != nil
    if isComplete, found.link != head.link { return true }
    return try (isComplete ? found.rights != known : found.rights.permissions != known.permissions)
      && head.timestamp <= lastCheckpointTime()
  }
}

extension Database.Row {
  /// From the columns `mode`, `owner`, `owning_group` and `access_list`, in that order.
  func rights(from first: Int32) -> AccessRights? {
    func number(_ offset: Int32) -> UInt32? {
      optionalInt(first + offset).map { UInt32(truncatingIfNeeded: $0) }
    }
    return number(0).map {
      AccessRights(
        permissions: $0, owner: number(1), group: number(2),
        accessList: isNull(first + 3) ? nil : [UInt8](data(first + 3)))
    }
  }
}
