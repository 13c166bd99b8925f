import DocwatchSystem
import FoundationEssentials

/// Replaces or removes many files by the steps of a single save, but waits for the disk twice for all of them, and not
/// twice for each.
///
/// 1. Each new content is written under a temporary name, and the filesystem is synced.
/// 2. Each takes its file's place, and the filesystem is synced again.
/// 3. Each old file is removed, unless somebody has written to it meanwhile.
///
/// It takes on only plain cases. A file that has a writer or another name, or is not as expected, is left as it is, and
/// so is any at which a step fails. A single save can deal with those, or say what is wrong.
package struct BatchSave {
  package struct Job {
    package let path: BytePath
    /// Nil removes the file.
    package let content: Data?
    /// Those that a new file gets, and that one which is replaced must have.
    let rights: AccessRights?
    /// Whether the file holds what it is known to hold; nil stands for no file.
    let isExpected: (Data?) -> Bool

    package init(
      _ path: BytePath, content: Data?, rights: AccessRights?, isExpected: @escaping (Data?) -> Bool
    ) {
      self.path = path
      self.content = content
      self.rights = rights
      self.isExpected = isExpected
    }
  }

  package struct Outcome {
    /// The conflict copy of the old file, if that was written to at the last moment.
    package var copy: BytePath?
    /// Why the change is not durable. The old file then waits under its temporary name for recovery.
    package var failure: (any Error)?
  }

  private struct Prepared {
    let index: Int
    let folder: SharedFolder
    let old: Reading?
    let new: TemporaryFile?
  }

  /// Each holds a descriptor until the end.
  package static let mostFolders: Int = 200

  private let jobs: [Job]
  private let files: DiskStore

  package init(_ jobs: [Job], in files: DiskStore) {
    self.jobs = jobs
    self.files = files
  }

  /// An outcome for each job; nil for those that it has left.
  /// `didSave` hears of each job in the instant after it, with the new file's identity.
  package func run(didSave: (Job, Fingerprint?) -> Void) -> [Outcome?] {
    var outcomes = [Outcome?](repeating: nil, count: jobs.count)
    let prepared = jobs.indices.compactMap { index in locked(index) { try prepare(index, in: $0) } }
    guard (try? synchronize(prepared)) != nil else { return outcomes }
    var displaced: [(save: Prepared, name: BytePath)] = []
    for save in prepared {
      _ = locked(save.index) { file in
        guard try file.currentStatus()?.stamp == save.old?.stamp else { return }
        if let old = save.old {
          displaced.append(
            (save, try file.displace(old.content, by: save.new, holding: jobs[save.index].content)))
        } else if try save.new?.move(toFree: file.name) != true {
          return
        }
        outcomes[save.index] = Outcome()
        didSave(jobs[save.index], save.new?.identity)
      }
    }
    let graceEnd = files.clock.now + LateWriter.shortGrace
    do {
      try synchronize(prepared)
    } catch {
      return outcomes.map { $0.map { _ in Outcome(failure: error) } }
    }
    files.clock.sleep(for: max(graceEnd - files.clock.now, .zero))
    for (save, name) in displaced {
      let reading = try? Descriptor.openFile(name, in: save.folder.descriptor).readWhole(
        limit: save.old?.content.count ?? 0
      ).reading
      // If either fails, recovery finds the file.
      if reading?.writer == .absent, reading?.content == save.old?.content {
        try? save.folder.remove(name)
      } else {
        outcomes[save.index]?.copy = locked(save.index) {
          try $0.keepConflict(renaming: name, in: save.folder)
        }
      }
    }
    return outcomes
  }

  private func prepare(_ index: Int, in file: LockedDiskFile) throws -> Prepared? {
    let (job, folder, old) = (jobs[index], try file.lockedFolder(), try file.read(known: nil))
    // FUSE, for one, does nothing when it is asked to sync a whole filesystem.
    guard job.isExpected(old?.content), !folder.descriptor.isRemote else { return nil }
    if let live = file.live {
      guard live.reading.writer == .absent, live.status.linkCount == 1, !live.status.isMountPoint,
        job.content == nil || AccessRights(of: job.path, status: live.status) == job.rights
      else { return nil }
      if job.content != nil { try file.requireWritable(live) }
    }
    let new = try job.content.map { content in
      try TemporaryFile(for: file.name, in: folder, permissions: 0o600) { new in
        try new.write(content)
        if let live = file.live {
          try new.copyMetadata(from: live.file)
        } else {
          try job.rights.map { try new.apply($0) }
        }
      }
    }
    return Prepared(index: index, folder: folder, old: old, new: new)
  }

  private func synchronize(_ saves: [Prepared]) throws {
    var (folders, devices): (Set<ObjectIdentifier>, Set<UInt64>) = ([], [])
    for save in saves where folders.insert(ObjectIdentifier(save.folder)).inserted {
      if try devices.insert(save.folder.descriptor.status().device).inserted {
        try save.folder.descriptor.synchronizeFilesystem()
      }
    }
  }

  /// Nil if it fails.
  private func locked<Result>(_ index: Int, _ body: (LockedDiskFile) throws -> Result?) -> Result? {
    try? files.storage(forCopy: jobs[index].path).whileLocked(
      limits: files.limits, clock: files.clock
    ) {
      try ($0 as? LockedDiskFile).flatMap(body)
    }
  }
}

extension LockedDiskFile {
  /// Puts `new` in the file's place, or else nothing. Returns the temporary name that the file has then.
  fileprivate func displace(_ old: Data, by new: TemporaryFile?, holding content: Data?) throws
    -> BytePath
  {
    guard let new, let content else { return try moveAside(holding: old) }
    try new.enter(.swap(new: "\(Fingerprint(content))", old: "\(Fingerprint(old))"))
    try lockedFolder().exchange(new.name.name, name)
    new.handOver()
    return new.name.name
  }
}
