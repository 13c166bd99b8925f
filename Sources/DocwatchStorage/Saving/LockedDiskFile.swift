import DocwatchSystem
import FoundationEssentials
import Glibc

/// Reads and safe writes of one real file, under its folder's lock.
final class LockedDiskFile: LockedFile {
  /// What the last read found.
  struct Live {
    let file: Descriptor
    let status: FileStatus
    let reading: Reading
  }

  /// With any last link followed.
  let path: BytePath
  private let storage: FileStorage
  private(set) var live: Live?
  private var folder: SharedFolder?
  /// A file written in place, which has yet to be made durable.
  private var appended: Descriptor?

  var name: BytePath { path.name }
  var settings: FileStorage.Settings { storage.settings }

  /// Nil if the lock is held by another.
  init?(path: BytePath, mode: LockMode, of storage: FileStorage) throws {
    self.path = path
    self.storage = storage
    if mode == .unlocked { return }
    do {
      let folder = try SharedFolder.at(path.parent)
      guard folder.lock(path.name, exclusively: mode == .exclusive) else { return nil }
      self.folder = folder
    } catch {
      // A file can be read in a folder that cannot.
      guard error.isAbsent || (mode == .shared && error.number == EACCES) else { throw error }
    }
  }

  func unlock() {
    folder?.unlock(name)
    folder = nil
  }

  func lockedFolder() throws(SystemError) -> SharedFolder {
    guard let folder else { throw SystemError(ENOENT) }
    return folder
  }

  func read(known: Data?) throws -> Reading? {
    live = nil
    if settings.refusesLinks { try unlessAbsent { try FileStatus(of: path) }?.require(.file) }
    let file = try unlessAbsent {
      try Descriptor.openFile(folder == nil ? path : name, in: folder?.descriptor)
    }
    guard let file else { return nil }
    // Asked after the opening, so that a link which was there only meanwhile is noticed too.
    if settings.refusesLinks, let named = try? FileStatus(of: path),
      named.identity != (try file.status().identity)
    {
      throw Refusal(.wrongKind, "it has just been replaced")
    }
    var (reading, status) = try file.readWhole(limit: settings.sizeLimit, known: known)
    if reading.writer == .unknown, reading.age < settings.writerSearchAge,
      !file.writersFlags.isEmpty
    {
      reading.writer = .present
    }
    live = Live(file: file, status: status, reading: reading)
    return reading
  }

  /// By what vim, emacs, JetBrains editors and Syncthing have beside the file in that gap.
  var isInAnothersSave: Bool {
    [("", "~"), ("", "___jb_old___"), (".syncthing.", ".tmp")].contains { prefix, suffix in
      let sign = path.parent.appending(BytePath(prefix.utf8 + name.bytes + suffix.utf8))
      return (try? FileStatus(of: sign)).map { $0.stamp.age < .seconds(1) } ?? false
    }
  }

  var isOnlyAppendedTo: Bool {
    guard let live else { return false }
    return live.file.writersOnlyAppend && (try? live.file.status().stamp) == live.reading.stamp
  }

  func createFolder() throws -> Bool {
    guard folder == nil else { return false }
    try storage.createFolder(of: path)
    return true
  }

  func replace(with content: Data, seen: Data?, force: Bool) throws -> Replacement {
    if content.count > settings.sizeLimit { throw Refusal.tooLarge(limit: settings.sizeLimit) }
    let folder = try lockedFolder()
    guard let live else {
      // Another process may have removed the folder, which it had made for a save that failed.
      let temporary = try unlessAbsent {
        try TemporaryFile(
          content, for: name, in: folder, like: nil, permissions: storage.newFilePermissions)
      }
      guard let temporary else { return .lostRace }
      return try temporary.move(toFree: name)
        ? .done(identity: temporary.identity, displaced: nil) : .lostRace
    }
    try requireWritable(live)
    if live.status.linkCount > 1 || live.status.isMountPoint {
      return try rewrite(live, with: content)
    }

    let temporary = try TemporaryFile(content, for: name, in: folder, like: live.file)
    try temporary.enter(
      .swap(new: "\(Fingerprint(content))", old: "\(Fingerprint(seen ?? Data()))"))
    // The exchange would be safe all the same, but others would briefly see their edit undone.
    guard let now = try currentStatus(), now.kind == .file,
      force || now.stamp == live.status.stamp
    else { return .lostRace }
    do {
      try folder.exchange(temporary.name.name, name)
      temporary.handOver()
      return .done(
        identity: temporary.identity,
        displaced: DisplacedInode(named: temporary.name.name, in: folder, of: self))
    } catch {
      if error.isAbsent { return .lostRace }
      // Kernels before 5.8 do not mark a mount point.
      if error.number == EBUSY { return try rewrite(live, with: content) }
      guard error.isUnsupported else { throw error }
      // Writes to the old inode can still be read back. Only a rename from here on is missed.
      guard now.identity == live.status.identity else { return .lostRace }
      try folder.rename(temporary.name.name, over: name)
      temporary.handOver()
      return .done(
        identity: temporary.identity, displaced: DisplacedInode(unnamed: live.file, of: self))
    }
  }

  func append(_ tail: Data) throws -> Data? {
    guard let live, live.reading.writer == .absent || live.file.writersOnlyAppend else {
      return nil
    }
    if live.status.size + tail.count > settings.sizeLimit {
      throw Refusal.tooLarge(limit: settings.sizeLimit)
    }
    try requireWritable(live)
    guard let file = try reopen(live, to: .append) else { return nil }
    // One call, so that no other writer's bytes come between ours.
    let count = try systemCall("write") {
      tail.withUnsafeBytes { write(file.number, $0.baseAddress, $0.count) }
    }
    let end = Int(lseek(file.number, 0, SEEK_CUR))
    guard count == tail.count else {
      if try file.status().size == end { try file.truncate(to: end - count) }
      throw SystemError(ENOSPC)
    }
    appended = file
    // If the file was replaced meanwhile, the bytes went to one that nobody will read.
    if let now = try? currentStatus(), now.identity != live.status.identity { return nil }
    let expected = live.reading.content + tail
    return end == expected.count ? expected : (try? live.file.read(upTo: end)) ?? expected
  }

  func makeDurable() throws {
    defer { appended = nil }
    try appended?.synchronize()
    try lockedFolder().synchronize()
  }

  func currentStatus() throws -> FileStatus? {
    try unlessAbsent { try FileStatus(of: name, in: lockedFolder().descriptor) }
  }

  /// Nil if the name now stands for another file.
  func reopen(_ live: Live, to purpose: Descriptor.Purpose) throws -> Descriptor? {
    let file = try unlessAbsent { try Descriptor(name, in: lockedFolder().descriptor, to: purpose) }
    return try file?.status().identity == live.status.identity ? file : nil
  }

  /// Renaming needs only the folder's permission, and root needs none; but a file that somebody
  /// made read-only is meant to stay as it is.
  func requireWritable(_ live: Live) throws {
    let folder = try lockedFolder().descriptor
    let isRefused = name.withCString { faccessat(folder.number, $0, W_OK, AT_EACCESS) } != 0
    if (isRefused && errno == EACCES) || live.status.permissions & 0o222 == 0 {
      throw Refusal(.readOnly, "the file is read-only")
    }
  }
}
