import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Reads a container's files into its history. For one thread at a time.
package final class ContainerRecorder {
  /// A path that may have changed.
  struct PendingRead {
    let path: BytePath
    var source: BytePath?
    /// Whether the file is known to have gone. Else its absence may be a step in a save.
    var isDeletion: Bool = false
    /// When a watcher reported it; nil if it changed while nobody watched.
    var seenAt: Date?
    /// Whether the watcher has waited for its writer in vain.
    var hasOverdueWriter: Bool = false
    /// Whether the first scan was over when it was first looked at, so that a file is a new one.
    var isAfterFirstScan: Bool?
    /// Set while its read has to wait.
    var waiting: (read: WholeRead, delay: WholeRead.Delay)?
  }

  /// A transaction ends after so many bytes or files, so that apps get their turn.
  private static let batchLimit: (bytes: Int, files: Int) = (4 << 20, 1000)

  /// How far apart a deletion and a creation can be reported, and still be taken for a rename.
  private static let renameWindow: Duration = .seconds(1)

  package let store: HistoryStore
  private let warn: (DocwatchError) -> Void
  private let limits: WaitLimits = WatchOptions().limits
  /// The files that could not be read yet. None of them holds up another.
  private var unfinished: [BytePath: PendingRead] = [:]
  private var growing: GrowingFiles = GrowingFiles()

  /// For each recent batch, the last version before it. The halves of a rename can come in two.
  private var recentBatches: [(lastVersion: Int, at: Instant)] = []

  var root: BytePath { store.record.root }
  /// When `record` has an unfinished file to try again.
  var nextTry: Instant? {
    (unfinished.values.map(\.waiting?.delay.until) + [growing.nextTry]).compactMap(\.self).min()
  }
  /// The unfinished files that wait only for a lock, or to stand still, and so are worth waiting for.
  var pathsThatHoldBarriers: Set<BytePath> {
    Set(unfinished.values.filter { $0.waiting?.delay.isForWriter == false }.map(\.path))
  }

  package init(_ store: HistoryStore, warn: @escaping (DocwatchError) -> Void) {
    self.store = store
    self.warn = warn
  }

  /// Records what a watcher has reported, and tries again what has had to wait. Returns the paths
  /// that it is done with. `isHurried` takes in even the `GrowingFiles` whose turn has not come.
  @discardableResult
  func record(reported: [PendingRead], isHurried: Bool = false) throws -> [BytePath] {
    let due = growing.due(reported, in: store.record, now: isHurried ? nil : .now)
    if !due.lastVersions.isEmpty { try store.write { try due.lastVersions.forEach($0.record) } }
    let fresh = due.looks.map { look in
      guard let earlier = unfinished.removeValue(forKey: look.path) else { return look }
      var look = look
      look.source = look.source ?? earlier.source
      look.isAfterFirstScan = earlier.isAfterFirstScan
      look.waiting = earlier.waiting
      return look
    }
    let looks = unfinished.values + fresh
    unfinished = [:]
    try record(looks) { _ in }
    return looks.filter { unfinished[$0.path] == nil }.flatMap { [$0.source, $0.path] }.compactMap {
      $0
    }
  }

  /// `progress` hears how many of the looks are done.
  func record(_ looks: [PendingRead], progress: (Int) -> Void) throws {
    if looks.isEmpty { return }
    let (isScanned, lastVersion) = try store.read {
      (try $0.fact(.scannedAt) != nil, try $0.lastVersionNumber())
    }
    recentBatches =
      recentBatches.filter { .now - $0.at < Self.renameWindow } + [(lastVersion, .now)]
    let isWatched = store.record.watchFilter()
    var rest = looks[...]
    while !rest.isEmpty {
      var (observations, leftOut, bytes): ([ObservedVersion], [BytePath], Int) = ([], [], 0)
      while bytes < Self.batchLimit.bytes, observations.count < Self.batchLimit.files,
        var look = rest.popFirst()
      {
        if store.record.isRegistered, let left = look.isDeletion ? look.path : look.source,
          try isBehindNewLink(left)
        {
          observations.append(ObservedVersion(left, .nothing, stamp: nil))
          if look.isDeletion { continue }
        }
        if isLeftOut(look, isWatched: isWatched) {
          leftOut.append(look.path)
          observations += absences(for: look)
          continue
        }
        look.isAfterFirstScan = look.isAfterFirstScan ?? isScanned
        for var observation in observe(look) {
          observation.isNew = look.isAfterFirstScan == true
          if observation.isNew, observation.size != nil {
            observation.timestamp = max(observation.timestamp, arrival(of: look))
          }
          bytes += observation.size ?? 0
          observations.append(observation)
        }
      }
      // Files vanish with the disk that they are on, too.
      if observations.contains(where: { $0.size == nil }) { try checkRoot() }
      if !observations.isEmpty || !leftOut.isEmpty {
        try store.write { transaction in
          // A new history, in the place of one that has just turned out to be damaged, lacks the old files too.
          let isStillScanned = try transaction.fact(.scannedAt) != nil
          for var observation in observations {
            observation.isNew = observation.isNew && isStillScanned
            try transaction.record(observation)
          }
          for path in leftOut {
            try transaction.release(path)
            if ConflictName.key(ofAnyCopy: path.name) != nil {
              try transaction.setUnrecorded(true, at: path)
            }
          }
        }
      }
      progress(looks.count - rest.count)
    }
    if isScanned { try joinRenames(after: recentBatches[0].lastVersion) }
    try store.tidyIfDue()
  }

  /// Whether a file is there that is not to be recorded: one that has come to be ignored, the conflict copy of an
  /// ignored one, or what belongs to a database.
  private func isLeftOut(_ look: PendingRead, isWatched: (BytePath) -> Bool) -> Bool {
    // No event tells of new rules in `.git/info/exclude`, or in a `.gitignore` above the container.
    let mayBeIgnored =
      look.isDeletion || store.record.usesGitignore
      || ConflictName.key(ofAnyCopy: look.path.name) != nil
    return store.record.isRegistered
      && ((mayBeIgnored && !isWatched(look.path))
        || SQLiteFile.isCompanion(root.appending(look.path)))
      && store.record.currentStamp(of: look.path) != nil
  }

  private func joinRenames(after version: Int) throws {
    let renames = try store.read { try $0.likelyRenames(after: version) }
    if !renames.isEmpty { try store.write { try renames.forEach($0.join) } }
  }

  private func observe(_ look: PendingRead) -> [ObservedVersion] {
    let file = root.appending(look.path)
    var observation: ObservedVersion
    do {
      try requireOutsideStateFolder(file)
      if let grown = try growing.observe(look.path, in: store) {
        observation = grown
      } else {
        guard case .done(let found) = try read(look) else { return [] }
        guard let reading = found else { return absences(for: look) }
        observation = ObservedVersion(look.path, .content(reading.content), stamp: reading.stamp)
        observation.isTorn = SQLiteFile.isTorn(observation, reading, at: file)
      }
    } catch {
      let failure = DocwatchError(cannot: "record", file, error)
      if failure.code == .wrongKind { return absences(for: look) }
      guard failure.code == .tooLarge, let stamp = store.record.currentStamp(of: look.path) else {
        warn(failure)
        return absences(for: PendingRead(path: look.path, source: look.source))
      }
      observation = ObservedVersion(look.path, .size(stamp.size), stamp: stamp)
    }
    observation.source = look.source
    // A file that came with its folder keeps the times that it had elsewhere.
    if let seen = look.seenAt.map(Timestamp.init), seen - observation.timestamp > .seconds(10) {
      observation.timestamp = seen
    }
    return [observation]
  }

  /// A file that has to be waited for is put among the unfinished.
  private func read(_ look: PendingRead) throws -> WholeRead.Step {
    let storage = FileStorage(
      path: root.appending(look.path),
      settings: FileStorage.Settings(sizeLimit: store.record.limits.fileSize))
    var read = look.waiting?.read ?? WholeRead(storage, limits: limits)
    if look.hasOverdueWriter { read.noteOverdueWriter(now: .now) }
    let step = try read.step(now: .now)
    if case .later(let delay) = step {
      unfinished[look.path] = look
      unfinished[look.path]?.waiting = (read, delay)
      // The read knows it now. To tell it again would start its other waits afresh.
      unfinished[look.path]?.hasOverdueWriter = false
    }
    return step
  }

  /// Closing a file drops this process's locks on it, and it has some on its own state.
  private func requireOutsideStateFolder(_ file: BytePath) throws {
    guard try file.linkTarget() != nil,
      file.canonical().isWithin(store.record.stateFolder.canonical())
    else { return }
    throw Refusal(.wrongKind, "it is a link into Docwatch's own state")
  }

  /// When a link or a folder brought the file to its path, which its own times do not show.
  private func arrival(of look: PendingRead) -> Timestamp {
    let oldFolder = look.source.flatMap { source in
      let isGone = (try? FileStatus(of: root.appending(source.parent))) == nil
      return isGone && source.name == look.path.name ? source.parent : nil
    }
    var (latest, place): (Timestamp, BytePath) = (.distantPast, "")
    for name in [""] + look.path.components {
      place = place.appending(name)
      guard let status = try? FileStatus(of: root.appending(place)), status.kind != .file else {
        break
      }
      // Renaming a folder moves its status-change time alone, until a name in it comes or goes.
      let isRenamed =
        status.stamp.changed != status.stamp.modified || oldFolder?.isWithin(place) == false
      if status.kind == .link || isRenamed { latest = max(latest, status.stamp.changed) }
    }
    return min(latest, Timestamp.now)
  }

  private func absences(for look: PendingRead) -> [ObservedVersion] {
    let gone = [look.isDeletion ? look.path : nil, look.source].compactMap { $0 }
    return gone.filter { store.record.currentStamp(of: $0) == nil }.map { path in
      var observation = ObservedVersion(path, .nothing, stamp: nil)
      // The deletion was no later than its folder's last change.
      if let folder = try? FileStatus(of: root.appending(path.parent)) {
        observation.timestamp = min(observation.timestamp, folder.stamp.changed)
      }
      return observation
    }
  }

}

extension ContainerRecorder.PendingRead {
  init(_ change: FileChange) {
    self.init(
      path: change.bytePath, source: change.source, isDeletion: change.kind == .deleted,
      seenAt: change.time, hasOverdueWriter: change.hasWriter)
  }
}
