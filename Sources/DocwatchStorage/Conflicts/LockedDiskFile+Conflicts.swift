import DocwatchSystem
import FoundationEssentials

extension LockedDiskFile {
  func keepConflict(_ content: Data) throws -> BytePath {
    let elsewhere = settings.conflictFolder(for: path.parent)
    try elsewhere?.createFolders(permissions: 0o700)
    let folder = try SharedFolder.at(elsewhere ?? path.parent)
    let temporary = try TemporaryFile(
      content, for: name, in: folder, like: live?.file, isPrivate: true)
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

  func recover(leftover: BytePath) throws -> BytePath? {
    let folder = try lockedFolder()
    guard let temporary = TemporaryName(leftover), !folder.isAlive(owner: temporary.owner),
      try unlessAbsent({ try FileStatus(of: leftover, in: folder.descriptor) }) != nil
    else { return nil }
    let isLitter =
      switch temporary.stage {
      case .writing: true
      case .swap(let new, let old): try holds(oneOf: [new, old], at: leftover)
      case .redo(let new, let old): try holds(oneOf: [new, old], at: name)
      }
    guard isLitter else { return try keepConflict(renaming: leftover, in: folder) }
    // The crash may have come between an exchange and its fsync.
    try folder.synchronize()
    try folder.remove(leftover)
    return nil
  }

  private func holds(oneOf fingerprints: [String], at name: BytePath) throws -> Bool {
    do {
      let file = try unlessAbsent { try Descriptor.openFile(name, in: lockedFolder().descriptor) }
      guard let reading = try file?.readWhole(limit: settings.sizeLimit).reading else {
        return false
      }
      return reading.writer != .present && fingerprints.contains("\(Fingerprint(reading.content))")
    } catch is Refusal {
      return false
    }
  }
}
