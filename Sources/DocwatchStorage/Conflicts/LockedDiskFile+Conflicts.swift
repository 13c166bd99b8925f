import DocwatchSystem
import FoundationEssentials

extension LockedDiskFile {
  func keepConflict(_ content: Data) throws -> BytePath {
    let elsewhere = settings.conflictFolder(for: path.parent)
    try elsewhere?.createFolders(permissions: 0o700)
    let folder = try SharedFolder.at(elsewhere ?? path.parent)
    let temporary = try TemporaryFile(
      content, for: name, in: folder, like: live?.file, permissions: 0o600)
    let copy = try nameConflict(in: folder, moving: temporary.move(toFree:))
    return (elsewhere ?? path.parent).appending(copy)
  }

  /// Renames a file beside the document to a conflict copy. A program that still writes to it
  /// goes on writing to the copy.
  func keepConflict(renaming old: BytePath, in folder: SharedFolder) throws -> BytePath {
    path.parent.appending(try nameConflict(in: folder) { try folder.rename(old, toFree: $0) })
  }

  private func nameConflict(in folder: SharedFolder, moving: (BytePath) throws -> Bool) throws
    -> BytePath
  {
    let copy = try ConflictName.firstFree(for: name, take: moving)
    try folder.synchronize()
    return copy
  }

}
