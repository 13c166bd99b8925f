import DocwatchSystem
import FoundationEssentials

extension LockedDiskFile {
  /// See `FileStore.remove(_:ifHolding:)`.
  ///
  /// The file is moved aside and checked there, where no other program can find it any more.
  func remove(ifHolding seen: Data?) throws -> Bool {
    guard let stamp = try currentStatus()?.stamp else { return true }
    guard try isFinished(name, holding: seen) else { return false }
    // Under this name a crash leaves it to recovery, which removes it only if it is unchanged.
    let folder = try lockedFolder()
    let content = "\(Fingerprint(seen ?? Data()))"
    var aside = TemporaryName(document: name, owner: folder.owner)
    aside.stage = .swap(new: content, old: content)
    guard try unlessAbsent({ try folder.rename(name, over: aside.name) }) != nil else {
      return true
    }
    // A program that wrote a moment ago may have found the file again, and be about to open it.
    if stamp.age < .seconds(1) { Threads.sleep(for: LateWriter.shortGrace) }
    guard (try? isFinished(aside.name, holding: seen)) == true else {
      if try !folder.rename(aside.name, toFree: name) {
        _ = try keepConflict(renaming: aside.name, in: folder)
      }
      return false
    }
    try folder.remove(aside.name)
    try folder.synchronize()
    return true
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
