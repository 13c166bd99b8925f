import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Large files that are only added to, such as logs. Each look at one hashes all of it. So the next look waits for many
/// times as long as that took, provided that the file only goes on growing. Meanwhile just the new bytes are read, and
/// they become a version if the file is deleted or replaced.
struct GrowingFiles {
  typealias PendingRead = ContainerRecorder.PendingRead

  private struct Pause {
    let until: Instant
    /// What the last look has found, and where.
    let content: AppendedContent
    let identity: Fingerprint
    let rights: AccessRights
    /// The last bytes that have been read. While they stay in their place, the file counts as only growing.
    var end: Data
    /// What has come since the look.
    var added: Data = Data()
    var postponed: (look: PendingRead, stamp: FileStamp)?

    /// Returns false if the file has changed in any other way.
    mutating func readOn(at path: BytePath, for look: PendingRead, limit: Int) -> Bool {
      let size = content.size + added.count
      guard (try? FileStatus(of: path, followLinks: true).identity) == identity,
        let file = try? Descriptor(path, to: .read),
        let status = try? file.status(), status.size >= size,
        status.size <= min(limit, content.size + mostAdded),
        AccessRights(of: path, status: status) == rights,
        let bytes = try? file.read(upTo: end.count + status.size - size, at: size - end.count),
        bytes.hasPrefix(end)
      else { return false }
      added += bytes.dropFirst(end.count)
      end = Data(bytes.suffix(end.count))
      postponed = (look, status.stamp)
      return true
    }
  }

  /// A look may take an eightieth of the time. Writing to history is counted as `recordingTime`.
  private static let pauseFactor: Int = 80
  private static let recordingTime: Duration = .milliseconds(3)
  private static let endSize: Int = 1024
  private static let mostAdded: Int = 8 << 20

  private var pauses: [BytePath: Pause] = [:]

  /// When a look that was postponed is due.
  var nextTry: Instant? { pauses.values.filter { $0.postponed != nil }.map(\.until).min() }

  /// Nil unless the file is large, and begins with all of its newest version. Such a file is never half of a rewrite
  /// that lacks something, so its writer is not waited for. A database is no such file: it can be torn all the same.
  mutating func observe(_ path: BytePath, in store: HistoryStore) throws -> ObservedVersion? {
    let place = store.record.root.appending(path)
    guard store.record.currentStamp(of: path)?.size ?? 0 >= AppendedContent.smallestFile,
      let file = try? Descriptor(place, to: .read), case let status = try file.status(),
      status.kind == .file, status.size <= store.record.limits.fileSize,
      try !SQLiteFile.isDatabase(file)
    else { return nil }
    let start = Instant.now
    let bases = try store.read { try $0.bases(forAppendingTo: path) }
    guard let content = try AppendedContent(readingFrom: file, size: status.size, bases: bases)
    else { return nil }
    pauses[path] = Pause(
      until: .now + (.now - start + Self.recordingTime) * Self.pauseFactor, content: content,
      identity: status.identity,
      rights: AccessRights(of: place, status: status),
      end: try file.read(upTo: Self.endSize, at: content.size - Self.endSize))
    return ObservedVersion(path, .appended(content), stamp: status.stamp)
  }

  /// Of these looks and those that were postponed, the ones to take now. `lastVersions` are to be recorded before them: what
  /// had been added to files that have stopped growing. Without a time, all pauses are over.
  mutating func due(_ looks: [PendingRead], in record: ContainerRecord, now: Instant?)
    -> (looks: [PendingRead], lastVersions: [ObservedVersion])
  {
    if pauses.isEmpty { return (looks, []) }
    var (due, lastVersions): ([PendingRead], [ObservedVersion]) = ([], [])
    func goesOn(_ look: PendingRead) -> Bool {
      pauses[look.path]?.readOn(
        at: record.root.appending(look.path), for: look, limit: record.limits.fileSize) == true
    }
    func interrupt(_ path: BytePath) {
      guard let pause = pauses.removeValue(forKey: path), !pause.added.isEmpty else { return }
      lastVersions.append(
        ObservedVersion(
          path, .appended(pause.content.adding(pause.added)), stamp: pause.postponed?.stamp))
    }
    for look in looks where look.source != nil || !goesOn(look) {
      for path in [look.source, look.path].compactMap(\.self) { interrupt(path) }
      due.append(look)
    }
    for (path, pause) in pauses where pause.until <= now ?? pause.until {
      if let look = pause.postponed?.look {
        if !goesOn(look) { interrupt(path) }
        due.append(look)
      }
      pauses[path] = nil
    }
    return (due, lastVersions)
  }
}
