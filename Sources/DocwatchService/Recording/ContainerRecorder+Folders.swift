import DocwatchHistory
import DocwatchSystem

/// What history keeps of folders: their rights, and which of them are links and so not followed.
extension ContainerRecorder {
  /// Looks at folders that may have changed, and at links that lead to no file. Returns the links to
  /// folders that were not known.
  func record(folders: Set<BytePath>) throws -> [BytePath] {
    if folders.isEmpty { return [] }
    // A folder is first taken down with a file in it.
    let changed = try store.read { transaction in
      try folders.filter {
        try hasChanged(root.appending($0), from: transaction.folder($0, at: .distantFuture))
      }
    }
    return try record(changed: Array(changed), links: folders.sorted())
  }

  /// The same for all folders, after a time in which nobody watched.
  func catchUpOnFolders(files: [BytePath], links: [BytePath]) throws -> [BytePath] {
    let known = try store.read { try $0.folders() }
    var unknown: Set<BytePath> = []
    for file in files where known[file.parent] == nil { unknown.insert(file.parent) }
    return try record(changed: changed(among: known) + unknown, links: links)
  }

  private func changed(among known: [BytePath: FolderState?]) -> [BytePath] {
    let shortcuts = PathShortcuts()
    return known.sorted { $0.key < $1.key }.filter {
      hasChanged(shortcuts.shortcut(to: root.appending($0.key)), from: $0.value)
    }.map(\.key)
  }

  /// Whether a file's folder, or one above it, has been replaced by a link since the file was recorded. The file
  /// is then gone, whatever lies behind the link. An app's document can lie behind one from the start.
  func isBehindNewLink(_ file: BytePath) throws -> Bool {
    let folders = file.folders.filter { !$0.isEmpty }
    guard let link = folders.last(where: { root.appending($0).isLinkToFolder }),
      let made = try? FileStatus(of: root.appending(link)).stamp.changed
    else { return false }
    return try store.read { transaction in
      // The link's time is coarse.
      try transaction.folder(link, at: .distantFuture) != nil
        && transaction.newest(at: file)?.timestamp ?? .distantFuture < made + FileStamp.clockLag
    }
  }

  private func record(changed: [BytePath], links: [BytePath]) throws -> [BytePath] {
    let known = Set(try store.read { try $0.unrecorded() })
    let new = links.filter { !known.contains($0) && root.appending($0).isLinkToFolder }
    if changed.isEmpty, new.isEmpty { return [] }
    try store.write { transaction in
      try changed.forEach(transaction.noteFolder)
      for link in new { try transaction.setUnrecorded(true, at: link) }
    }
    return new
  }

  private func hasChanged(_ folder: BytePath, from known: FolderState?) -> Bool {
    known != nil && FolderState(of: folder) ?? known != known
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
