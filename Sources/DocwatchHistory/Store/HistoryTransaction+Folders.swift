import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// What history knows of a folder that has files in it.
package struct FolderState: Equatable, Sendable {
  package let rights: AccessRights
  /// Stays the same when the folder is renamed.
  package let identity: Int

  /// Nil unless a folder is there, and no link to one.
  package init?(of path: BytePath) {
    guard let status = try? FileStatus(of: path), status.kind == .folder else { return nil }
    rights = AccessRights(of: path, status: status)
    identity = status.lastingIdentity.stored
  }

  /// From the `columns`.
  init?(_ row: Database.Row) {
    guard let rights = row.rights(from: 0) else { return nil }
    self.rights = rights
    identity = row.int(4)
  }

  static let columns: String = "mode, owner, owning_group, access_list, identity"
}

extension HistoryTransaction {
  /// As it was at a time, or else when it was first seen.
  package func folder(_ folder: BytePath, at time: Timestamp) throws -> FolderState? {
    let query = """
      SELECT \(FolderState.columns) FROM folders WHERE name = ?1
      ORDER BY time > ?2, iif(time > ?2, time, -time) LIMIT 1
      """
    return try database.rows(query, folder, time, as: FolderState.init).first ?? nil
  }

  /// The last state of each.
  package func folders() throws -> [BytePath: FolderState] {
    let query = "SELECT \(FolderState.columns), name, max(time) FROM folders GROUP BY name"
    return Dictionary(
      uniqueKeysWithValues: try database.rows(query) { ($0.path(5), FolderState($0)) }
    ).compactMapValues(\.self)
  }

  /// Takes down the state that a folder and those above it have now, where that has changed.
  package func noteFolder(_ name: BytePath) throws {
    guard !name.isAbsolute, notedFolders.insert(name).inserted else { return }
    try noteFolder(name.parent)
    guard let found = FolderState(of: record.root.appending(name)),
      try found != folder(name, at: .distantFuture)
    else { return }
    let last = try database.int("SELECT max(time) FROM folders WHERE name = ?", name)
    try add(found, ofFolder: name, at: max(.now, Timestamp(nanoseconds: last ?? 0) + Self.tick))
  }

  func add(_ state: FolderState, ofFolder name: BytePath, at time: Timestamp) throws {
    let rights = state.rights
    try database.run(
      "INSERT OR IGNORE INTO folders VALUES (?, ?, ?, ?, ?, ?, ?)", name, time,
      Int(rights.permissions),
      rights.owner.map(Int.init), rights.group.map(Int.init), rights.accessList.map { Data($0) },
      state.identity)
  }

  /// A folder's name is as private as the names of its files.
  func forgetFoldersWithoutFiles() throws {
    try database.run(
      """
      DELETE FROM folders WHERE name != x'' AND NOT EXISTS (SELECT 1 FROM paths p
        WHERE p.name > CAST(folders.name || '/' AS BLOB) AND p.name < CAST(folders.name || '0' AS BLOB))
      """)
  }
}
