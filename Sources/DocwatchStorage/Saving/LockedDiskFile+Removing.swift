import DocwatchSystem
import FoundationEssentials

extension LockedDiskFile {
  /// See `FileStore.remove(_:ifHolding:)`.
  ///
  /// The file is moved aside and checked there, where no other program can find it any more.
  func remove(ifHolding seen: Data?) throws -> Bool {
    guard let stamp = try currentStatus()?.stamp else { return true }
    guard try isFinished(name, holding: seen) else { return false }
    let folder = try lockedFolder()
    guard let aside = try unlessAbsent({ try moveAside(holding: seen ?? Data()) }) else {
      return true
    }
    // A program that wrote a moment ago may have found the file again, and be about to open it.
    if stamp.age < .seconds(1) { Threads.sleep(for: LateWriter.shortGrace) }
    guard (try? isFinished(aside, holding: seen)) == true else {
      if try !folder.rename(aside, toFree: name) {
        _ = try keepConflict(renaming: aside, in: folder)
      }
      return false
    }
    try folder.remove(aside)
    try folder.synchronize()
    return true
  }

  /// Returns the file's new name. Under that, a crash leaves it to recovery, which removes it only if it is unchanged.
  func moveAside(holding content: Data) throws(SystemError) -> BytePath {
    let (folder, fingerprint) = (try lockedFolder(), "\(Fingerprint(content))")
    var aside = TemporaryName(document: name, owner: folder.owner)
    aside.stage = .swap(new: fingerprint, old: fingerprint)
    try folder.rename(name, over: aside.name)
    return aside.name
  }

  private func isFinished(_ name: BytePath, holding seen: Data?) throws -> Bool {
    do {
      let file = try Descriptor.openFile(name, in: lockedFolder().descriptor)
      guard let seen else { return file.writer != .present }
      let reading = try file.readWhole(limit: settings.sizeLimit).reading
      return reading.writer != .present && reading.content == seen
    } catch let error as SystemError where seen == nil && error.code == .permissionDenied {
      return true
    }
  }
}
