import DocwatchSystem
import FoundationEssentials

/// For a program that does not keep the file open as a document. These may block.
extension FileStorage {
  /// Reads the file as a document would, without the step in the middle of another's save.
  /// Nil if there is no file.
  package func read(waitingUntil deadline: Instant = .now + .seconds(5)) throws -> Reading? {
    let locked =
      try waitForLock(.shared, until: deadline)
      ?? LockedDiskFile(path: path.followingLinks(), access: .unlocked, settings: settings)
    defer { locked?.unlock() }
    return try locked?.read(known: nil)
  }

  /// Removes the file if it holds `seen`, and returns whether it is gone. What another program
  /// writes to it at the last moment is kept, under its name or as a conflict copy.
  package func remove(ifHolding seen: Data) throws -> Bool {
    if try path.linkTarget() != nil { throw Refusal(.wrongKind, "it is a link") }
    return try exclusively { try $0.remove(ifHolding: seen) }
  }

  /// Keeps a version as a conflict copy, and returns that path.
  package func keepConflict(_ content: Data) throws -> BytePath {
    try settings.createFolder(of: path)
    return try exclusively { locked in
      // The copy takes the document's mode.
      _ = try? locked.read(known: nil)
      return try locked.keepConflict(content)
    }
  }

  private func exclusively<Result>(_ body: (LockedDiskFile) throws -> Result) throws -> Result {
    guard let locked = try waitForLock(.exclusive, until: .now + .seconds(5)) else {
      throw Refusal(.busy, "another process has held the lock on its folder for too long")
    }
    defer { locked.unlock() }
    return try body(locked)
  }

  private func waitForLock(_ access: LockMode, until deadline: Instant) throws -> LockedDiskFile? {
    let (target, start) = (try path.followingLinks(), Instant.now)
    while true {
      if let locked = try LockedDiskFile(path: target, access: access, settings: settings) {
        return locked
      }
      guard .now < deadline else { return nil }
      Threads.sleep(for: min(max((.now - start) / 8, .microseconds(100)), .milliseconds(20)))
    }
  }
}

extension LockedDiskFile {
  fileprivate func remove(ifHolding seen: Data) throws -> Bool {
    guard let reading = try read(known: nil) else { return true }
    guard reading.content == seen, reading.writer != .present else { return false }
    // Under this name a crash leaves it to the next open, which removes it only if it is unchanged.
    let folder = try lockedFolder()
    var aside = TemporaryName(document: name, owner: folder.owner)
    aside.stage = .swap(new: "\(Fingerprint(seen))", old: "\(Fingerprint(seen))")
    try folder.rename(name, over: aside.name)
    let last = try? DisplacedInode(named: aside.name, in: folder, of: self).read()
    guard last?.content == seen, last?.writer != .present else {
      if try !folder.rename(aside.name, toFree: name) {
        _ = try keepConflict(renaming: aside.name, in: folder)
      }
      return false
    }
    try folder.remove(aside.name)
    try folder.synchronize()
    return true
  }
}
