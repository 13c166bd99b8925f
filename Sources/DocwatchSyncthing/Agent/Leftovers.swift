import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace

/// What Syncthing leaves behind of files that live only for a moment, as records and merged copies do.
struct Leftovers {
  private static let ends: (first: [UInt8], last: [UInt8]) = (
    Array(".syncthing.".utf8), Array(".tmp".utf8)
  )

  let syncthing: Syncthing
  let root: BytePath

  /// Clears them from the records' folders, and from these folders of the container.
  func clear(alsoIn folders: Set<BytePath>) throws {
    let records = root.appending(SyncLayout.folder).entries.compactMap { $0.relative(to: root) }
    for folder in folders.union(records)
    where root.appending(folder).canonical() == root.appending(folder) {
      for file in root.appending(folder).entries where try isAbandoned(file.name, in: folder) {
        try? file.remove()
      }
    }
    // With versioning on, each record that another device replaces is archived.
    if let archive = syncthing.versionsFolder?.appending(SyncLayout.folder),
      archive.canonical() == archive
    {
      try? archive.removeTree()
    }
  }

  /// Syncthing keeps a download for a day, even if its file was deleted while it was being fetched.
  private func isAbandoned(_ name: BytePath, in folder: BytePath) throws -> Bool {
    let (first, last) = Self.ends
    guard name.bytes.starts(with: first),
      name.bytes.dropFirst(first.count).suffix(last.count) == last[...]
    else { return false }
    let target = folder.appending(BytePath(name.bytes.dropFirst(first.count).dropLast(last.count)))
    guard let entry = try syncthing.entry(of: target) else { return false }
    return entry.global.deleted || !entry.isBehind
  }
}
