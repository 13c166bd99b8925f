import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// Putting one version on disk as it was, and never for more people to read than could then.
extension Workspace {
  /// For a file whose rights are not known, and for any until it has its own.
  private static let ownerOnly: UInt32 = 0o600

  /// - A file that is gone comes back with its mode, owner and access list, and so do its folders.
  /// - A link comes back as a link.
  /// - A file that is there loses the permissions that the version did not have.
  ///
  /// `time` is the moment that a whole folder goes back to; nil for a file that is asked for by name.
  func putBack(_ version: DocumentVersion, at path: BytePath, asOf time: Timestamp?) throws
    -> SaveResult
  {
    let content = try content(of: version)
    let moment = try time ?? end(of: version)
    do {
      path.removeEmptyFolders()
      try createFolders(above: path, as: version.bytePath, at: moment)
      if let target = version.link, try path.linkTarget() != target {
        try replace(path, byLinkTo: target)
        // Whoever names the file wants its content, so a target that is gone is made.
        guard time == nil, record.currentStamp(of: path) == nil else { return .written }
      }
      let (file, rights) = (
        try path.followingLinks(), try rights(for: version, at: path, asOf: moment)
      )
      let present = AccessRights(of: file)
      if let present, let rights {
        try narrow(file, from: present, to: rights, takingRightToRun: true)
      }
      let result = try editor.save(path, as: .restore, undo: .required, permissions: Self.ownerOnly)
      { _ in content }
      if present == nil { try rights?.apply(to: file) }
      guard AccessRights(of: file) != present else { return result }
      try editor.recordAsItIs(path)
      return result == .unchanged ? .written : result
    } catch {
      throw DocwatchError(cannot: "restore", path, error)
    }
  }

  /// Makes the missing folders of a path. Each gets the rights that the one in its place above `former`, a
  /// path in history, had at that time.
  func createFolders(above path: BytePath, as former: BytePath, at time: Timestamp) throws {
    let (folder, name) = (path.parent, historyPath(of: path.parent))
    guard folder.isWithin(record.root), (try? FileStatus(of: folder)) == nil else { return }
    try createFolders(above: folder, as: former.parent, at: time)
    let rights = try store.read {
      try ($0.folder(name, at: time) ?? $0.folder(former.parent, at: time))?.rights
    }
    guard var rights else { return }
    try folder.parent.createFolders(permissions: 0o777)
    try folder.createFolders(permissions: 0o700)
    // Or its files could not be put into it.
    rights.permissions |= 0o700
    try rights.apply(to: folder)
  }

  /// The version's rights, less those of people whom its folders kept out and the folders of `path` do not.
  func rights(for version: DocumentVersion, at path: BytePath, asOf time: Timestamp) throws
    -> AccessRights?
  {
    guard var rights = version.rights else { return nil }
    rights.permissions &= try allowedPermissions(movingFrom: version.bytePath, asOf: time, to: path)
    return rights
  }

  /// All bits but those of people whom the folders of `former`, a path in history, kept out and those of `path` do not.
  func allowedPermissions(movingFrom former: BytePath, asOf time: Timestamp, to path: BytePath)
    throws -> UInt32
  {
    var allowed = UInt32.max
    let then = try store.read { transaction in
      try former.folders.map {
        try transaction.folder($0, at: time)?.rights.permissions
      }
    }
    let now = historyPath(of: path).folders.map {
      record.root.appending($0).permissions
    }
    // What each class of people may do with a file, and the bits of a folder that let them in.
    for (granted, entry) in [(0o070, 0o011), (0o007, 0o001)] as [(UInt32, UInt32)] {
      let (wasOpen, isOpen) = (
        then.allSatisfy { ($0 ?? entry) & entry != 0 },
        now.allSatisfy { ($0 ?? entry) & entry != 0 }
      )
      if isOpen, !wasOpen { allowed &= ~granted }
    }
    return allowed
  }

  /// The last moment at which it was on disk.
  private func end(of version: DocumentVersion) throws -> Timestamp {
    try store.read { try $0.version(of: version.bytePath, after: version.timestamp)?.timestamp }
      ?? .distantFuture
  }

  private func replace(_ path: BytePath, byLinkTo target: BytePath) throws {
    if let other = try path.linkTarget() {
      _ = try editor.removeLink(path, to: other)
    } else {
      try editor.remove(path, undo: .required, origin: .restore)
    }
    try path.createLink(to: target)
    try editor.recordAsItIs(path)
  }

  /// Before some of a version's text goes into a file: keeps out those who could not read that version. `path` is
  /// where the file is going to be, if it is about to move.
  func narrow(_ file: BytePath, toReadersOf version: DocumentVersion, at path: BytePath? = nil)
    throws
  {
    let target = try file.followingLinks()
    guard let present = AccessRights(of: target),
      let wanted = try rights(for: version, at: path ?? file, asOf: end(of: version))
    else { return }
    try narrow(target, from: present, to: wanted, takingRightToRun: false)
  }

  private func narrow(
    _ file: BytePath, from present: AccessRights, to wanted: AccessRights, takingRightToRun: Bool
  ) throws {
    // With an access list, the group's bits are the most that anybody in the list may do.
    let hasSamePeople =
      wanted.owner == nil
      || (wanted.group == present.group && wanted.accessList == present.accessList)
    let allowed =
      hasSamePeople ? wanted.permissions : AccessRights.forAnotherGroup(wanted.permissions)
    let kept = present.permissions & (0o600 | allowed)
    // Only those who may read it may run it.
    let permissions = kept | (takingRightToRun ? allowed : present.permissions) & 0o111 & kept >> 2
    let owner = (wanted.permissions & 0o004 == 0 ? wanted.owner : nil) ?? present.owner
    guard permissions != present.permissions || owner != present.owner else { return }
    try AccessRights(
      permissions: permissions, owner: owner, group: present.group, accessList: present.accessList
    ).apply(to: file)
    guard (file.permissions ?? 0) & ~permissions & 0o044 == 0 else {
      throw Refusal(
        .permissionDenied,
        "more people could read that text than could then, and you may not change the file's mode")
    }
  }
}
