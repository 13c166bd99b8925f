import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Reads a container's files into its history. For one thread at a time.
package final class ContainerRecorder {
  /// A path that may have changed.
  struct Look {
    let path: BytePath
    var source: BytePath?
    /// Whether the file is known to have gone. Else its absence may be a step in a save.
    var isDeletion: Bool = false
    /// When a watcher reported it; nil if it changed while nobody watched.
    var seenAt: Date?
    /// When it was first found with a writer.
    var busySince: Instant?
  }

  /// A transaction ends after so many bytes or files, so that apps get their turn.
  private static let batchLimit: (bytes: Int, files: Int) = (4 << 20, 1000)

  package let store: HistoryStore
  private let warn: (DocwatchError) -> Void
  private let writerTimeout: Duration = WatchOptions().writerTimeout
  /// The files that had a writer, to be looked at again.
  private var unfinished: [BytePath: Look] = [:]

  var root: BytePath { store.record.root }
  var hasUnfinished: Bool { !unfinished.isEmpty }
  var unfinishedPaths: [BytePath] { Array(unfinished.keys) }

  package init(_ store: HistoryStore, warn: @escaping (DocwatchError) -> Void) {
    self.store = store
    self.warn = warn
  }

  /// Records what a watcher has reported, and tries again what had a writer.
  func record(_ changes: [FileChange]) throws {
    let looks = changes.map { change in
      let earlier = unfinished.removeValue(forKey: change.bytePath)
      return Look(
        path: change.bytePath, source: change.source ?? earlier?.source,
        isDeletion: change.kind == .deleted, seenAt: change.time, busySince: earlier?.busySince)
    }
    let again = Array(unfinished.values)
    unfinished = [:]
    try record(again + looks) { _ in }
  }

  /// `progress` hears how many of the looks are done.
  func record(_ looks: [Look], progress: (Int) -> Void) throws {
    if looks.isEmpty { return }
    let isScanned = try store.read { try $0.fact(.scannedAt) != nil }
    let isWatched = store.record.ignoreRules.filter(in: root)
    var rest = looks[...]
    while !rest.isEmpty {
      var (observations, released, bytes): ([ObservedVersion], [BytePath], Int) = ([], [], 0)
      while bytes < Self.batchLimit.bytes, observations.count < Self.batchLimit.files,
        let look = rest.popFirst()
      {
        if look.isDeletion, store.record.isRegistered, !isWatched(look.path),
          stamp(of: look.path) != nil
        {
          released.append(look.path)
          continue
        }
        for var observation in observe(look) {
          observation.isNew = isScanned
          if isScanned, observation.size != nil {
            observation.timestamp = max(observation.timestamp, arrival(of: look))
          }
          bytes += observation.size ?? 0
          observations.append(observation)
        }
      }
      // Files vanish with the disk that they are on, too.
      if observations.contains(where: { $0.size == nil }) { try checkRoot() }
      try store.write { transaction in
        try observations.forEach(transaction.record)
        try released.forEach(transaction.release)
      }
      progress(looks.count - rest.count)
    }
    try store.tidyIfDue()
  }

  func stamp(of path: BytePath) -> FileStamp? {
    let status = try? FileStatus(of: root.appending(path), followLinks: true)
    return status?.kind == .file ? status?.stamp : nil
  }

  private func observe(_ look: Look) -> [ObservedVersion] {
    let file = root.appending(look.path)
    let limit = store.record.limits.fileSize
    var observation: ObservedVersion
    do {
      let storage = FileStorage(path: file, settings: FileStorage.Settings(sizeLimit: limit))
      guard let reading = try storage.read() else { return absences(for: look) }
      let since = look.busySince ?? .now
      guard reading.writer != .present || max(reading.age, .now - since) >= writerTimeout else {
        unfinished[look.path] = look
        unfinished[look.path]?.busySince = since
        return []
      }
      observation = ObservedVersion(look.path, .content(reading.content), stamp: reading.stamp)
    } catch {
      let failure = DocwatchError(cannot: "record", file, error)
      if failure.code == .wrongKind { return absences(for: look) }
      guard failure.code == .tooLarge, let stamp = stamp(of: look.path) else {
        warn(failure)
        return absences(for: Look(path: look.path, source: look.source))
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

  /// When a link or a folder brought the file to its path, which its own times do not show.
  private func arrival(of look: Look) -> Timestamp {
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

  private func absences(for look: Look) -> [ObservedVersion] {
    let gone = [look.isDeletion ? look.path : nil, look.source].compactMap { $0 }
    return gone.filter { stamp(of: $0) == nil }.map { path in
      var observation = ObservedVersion(path, .nothing, stamp: nil)
      // The deletion was no later than its folder's last change.
      if let folder = try? FileStatus(of: root.appending(path.parent)) {
        observation.timestamp = min(observation.timestamp, folder.stamp.changed)
      }
      return observation
    }
  }

  /// Throws if the container's folder is gone or unreadable, or if it is what an unmounted disk
  /// leaves behind: another folder than before, which is empty or no longer a mount point.
  package func checkRoot() throws {
    do {
      let folder = try Descriptor(root, to: .list)
      let (identity, isMounted) = (
        try FileStatus(of: root).lastingIdentity.stored, root.isMountPoint
      )
      let known = try store.read { (try $0.fact(.rootIdentity), try $0.fact(.rootIsMounted) == 1) }
      if known == (identity, isMounted) { return }
      if known.0 != nil, known.0 != identity, try folder.names().isEmpty || (known.1 && !isMounted)
      {
        throw Refusal(
          .notFound, "it seems to be unmounted; if it is as it should be, run `docwatch add` again")
      }
      try adoptRoot()
    } catch {
      throw DocwatchError(cannot: "watch", root, error)
    }
  }

  /// Takes the folder that is there now for the container.
  package func adoptRoot() throws {
    let (identity, isMounted) = (try FileStatus(of: root).lastingIdentity.stored, root.isMountPoint)
    try store.write { transaction in
      try transaction.set(.rootIdentity, to: identity)
      try transaction.set(.rootIsMounted, to: isMounted ? 1 : 0)
    }
  }
}

extension ContainerRecord {
  /// The usual rules, and never Docwatch's own state.
  package var ignoreRules: IgnoreRules {
    var rules = IgnoreRules()
    if let innerStateFolder { rules.exclude(innerStateFolder) }
    return rules
  }
}
