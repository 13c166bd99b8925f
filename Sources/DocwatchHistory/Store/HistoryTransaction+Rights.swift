import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Who could read a version, and whether it was a link.
extension HistoryTransaction {
  /// What is at a path besides the content.
  struct Metadata {
    let rights: AccessRights
    let link: BytePath?
  }

  /// Nil if the file that was observed is no longer at its path. Another's rights may be wider.
  func metadata(of observation: ObservedVersion) -> Metadata? {
    let path = record.root.appending(observation.path)
    guard observation.size != nil, let own = try? FileStatus(of: path),
      let status = own.kind == .link ? try? FileStatus(of: path, followLinks: true) : own,
      status.kind == .file, observation.stamp?.identity ?? status.identity == status.identity
    else { return nil }
    return Metadata(
      rights: AccessRights(of: path, status: status),
      link: own.kind == .link ? try? path.linkTarget() : nil)
  }

  /// Without `found`, the version is taken to be like the one before it.
  func setMetadata(_ found: Metadata?, of version: Int) throws {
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

  /// Whether the same content with other metadata is a version of its own. A `chmod` is only if a
  /// checkpoint needs the rights as they were.
  func isNewVersion(_ found: Metadata, after head: DocumentVersion) throws -> Bool {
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
