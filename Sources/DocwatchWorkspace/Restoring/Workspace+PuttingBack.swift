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
  /// - A file that is there keeps its owner, and loses the permissions that the version did not have.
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
      if let present, let rights { try narrow(file, from: present, to: rights) }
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
      try $0.rights(ofFolder: name, at: time) ?? $0.rights(ofFolder: former.parent, at: time)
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
    let then = try store.read { transaction in
      try Self.folders(above: version.bytePath).map {
        try transaction.rights(ofFolder: $0, at: time)?.permissions
      }
    }
    let now = Self.folders(above: historyPath(of: path)).map {
      record.root.appending($0).permissions
    }
    // What each class of people may do with a file, and the bits of a folder that let them in.
    for (granted, entry) in [(0o070, 0o011), (0o007, 0o001)] as [(UInt32, UInt32)] {
      let (wasOpen, isOpen) = (
        then.allSatisfy { ($0 ?? entry) & entry != 0 },
        now.allSatisfy { ($0 ?? entry) & entry != 0 }
      )
      if isOpen, !wasOpen { rights.permissions &= ~granted }
    }
    return rights
  }

  private static func folders(above path: BytePath) -> [BytePath] {
    Array(sequence(first: path.parent) { $0 == $0.parent ? nil : $0.parent })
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

  /// Who may read the file may also run it if they could run the version.
  private func narrow(_ file: BytePath, from present: AccessRights, to wanted: AccessRights) throws
  {
    let isSameGroup = wanted.group ?? present.group == present.group
    let allowed =
      isSameGroup ? wanted.permissions : AccessRights.forAnotherGroup(wanted.permissions)
    let kept = present.permissions & (0o600 | allowed)
    let permissions = kept | (allowed & 0o111 & kept >> 2)
    guard permissions != present.permissions else { return }
    do {
      try file.setPermissions(permissions)
    } catch {
      guard present.permissions & ~permissions & 0o044 != 0 else { return }
      throw Refusal(
        .permissionDenied, "more people could read that version than could then, and \(error)")
    }
  }
}
