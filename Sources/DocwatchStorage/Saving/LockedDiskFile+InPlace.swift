import CLinux
import DocwatchSystem
import FoundationEssentials
import Glibc

extension LockedDiskFile {
  /// Writes into the file itself, for one that cannot be replaced: a mount point, or a file whose
  /// other hard links would be left behind.
  ///
  /// A write lease makes other programs' opens wait meanwhile, and a copy beside the file holds the
  /// new content in case of a crash.
  func rewrite(_ live: Live, with content: Data) throws -> Replacement {
    let old = live.reading.content
    guard live.reading.writer != .present else {
      throw Refusal(.busy, "another program is writing to it, and it can only be saved in place")
    }
    let copy = try redoCopy(of: content, for: live)
    guard let file = try reopen(live, to: .write) else { return .lostRace }
    // The lease is granted only if the file is open nowhere else, our own read included.
    dw_replace_descriptor(live.file.number, file.number)
    let isLeased = Self.leaseForWriting(file)
    defer { if isLeased { dw_lease(file.number, F_UNLCK) } }
    guard try file.read(upTo: old.count + 1) == old else { return .lostRace }

    do {
      // What needs new room goes first, so that a full disk stops us before anything is lost.
      try file.write(content.dropFirst(old.count), at: old.count)
      try file.write(content.prefix(old.count), at: 0)
      if content.count < old.count { try file.truncate(to: content.count) }
      try file.synchronize()
    } catch {
      do {
        try file.truncate(to: old.count)
        try file.write(old, at: 0)
      } catch {
        copy?.handOver()
      }
      throw error
    }
    withExtendedLifetime(copy) {}
    return .done(identity: live.status.identity, displaced: nil)
  }

  /// Nil for a file mounted into a folder that cannot be written.
  private func redoCopy(of content: Data, for live: Live) throws -> TemporaryFile? {
    let folder = try lockedFolder()
    do {
      let copy = try TemporaryFile(content, for: name, in: folder, like: live.file)
      try copy.enter(
        .redo(new: "\(Fingerprint(content))", old: "\(Fingerprint(live.reading.content))"))
      try folder.synchronize()
      return copy
    } catch let error as SystemError
      where live.status.isMountPoint && [.readOnly, .permissionDenied].contains(error.code)
    {
      return nil
    }
  }

  /// Gives passing readers and writers a moment to leave.
  private static func leaseForWriting(_ file: Descriptor) -> Bool {
    for _ in 0..<200 {
      if dw_lease(file.number, F_WRLCK) == 0 { return true }
      guard errno == EAGAIN, !file.isRemote else { break }
      Threads.sleep(for: .microseconds(50))
    }
    return false
  }
}
