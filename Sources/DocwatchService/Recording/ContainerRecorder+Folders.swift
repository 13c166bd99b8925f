import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// What history keeps of folders: their rights, and which of them are links and so not followed.
extension ContainerRecorder {
  /// Looks at folders that may have new rights, and at links that lead to no file. Returns the links to
  /// folders that were not known.
  @discardableResult
  func record(folders: some Collection<BytePath>) throws -> [BytePath] {
    if folders.isEmpty { return [] }
    let (known, changed) = try store.read { transaction in
      // A folder's rights are first taken down with a file in it.
      let changed = try folders.filter { folder in
        try transaction.rights(ofFolder: folder, at: .distantFuture).map {
          hasOtherRights(folder, than: $0)
        } ?? false
      }
      return (Set(try transaction.unrecorded()), changed)
    }
    let links = folders.filter { !known.contains($0) && root.appending($0).isLinkToFolder }
    if changed.isEmpty, links.isEmpty { return [] }
    try store.write { transaction in
      try changed.forEach(transaction.noteRights)
      for link in links { try transaction.setUnrecorded(true, at: link) }
    }
    return links
  }

  /// The same for all folders, after a time in which nobody watched.
  func catchUpOnFolders(links: [BytePath]) throws -> [BytePath] {
    let known = try store.read { try $0.folderRights() }
    return try record(
      folders: known.filter { hasOtherRights($0.folder, than: $0.rights) }.map(\.folder) + links)
  }

  private func hasOtherRights(_ folder: BytePath, than known: AccessRights?) -> Bool {
    let path = root.appending(folder)
    guard let status = try? FileStatus(of: path), status.kind == .folder else { return false }
    return AccessRights(of: path, status: status) != known
  }
}

extension DocwatchError {
  /// The warning that a link is not followed.
  package init(linkedFolder link: BytePath) {
    self.init(
      .wrongKind, about: link,
      "\(link) is a link to a folder. It is not followed, so what is in it is left out.")
  }
}
