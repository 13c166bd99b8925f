import DocwatchHistory
import DocwatchSystem

/// Large files that are only added to, such as logs. Each look at one hashes all of it. So after a look it is left alone for
/// many times as long as that took, provided that it only goes on growing. The next version then has all the lines between.
struct GrowingFiles {
  typealias PendingRead = ContainerRecorder.PendingRead

  private struct Pause {
    let until: Instant
    /// As the last look found it.
    let stamp: FileStamp
    var postponed: PendingRead?
  }

  /// A look may take a fortieth of the time. Writing to history is counted as `recordingTime`.
  private static let pauseFactor: Int = 40
  private static let recordingTime: Duration = .milliseconds(3)

  private var pauses: [BytePath: Pause] = [:]

  /// When a look that was postponed is due.
  var nextTry: Instant? { pauses.values.filter { $0.postponed != nil }.map(\.until).min() }

  /// Nil unless the file is large, and begins with all of its newest version. Such a file is never half of a rewrite
  /// that lacks something, so its writer is not waited for.
  mutating func observe(_ path: BytePath, in store: HistoryStore) throws -> ObservedVersion? {
    guard store.record.currentStamp(of: path)?.size ?? 0 >= AppendedContent.smallestFile,
      let file = try? Descriptor(store.record.root.appending(path), to: .read),
      case let status = try file.status(),
      status.kind == .file, status.size <= store.record.limits.fileSize
    else { return nil }
    let start = Instant.now
    let bases = try store.read { try $0.bases(forAppendingTo: path) }
    guard let content = try AppendedContent(readingFrom: file, size: status.size, bases: bases)
    else { return nil }
    pauses[path] = Pause(
      until: .now + (.now - start + Self.recordingTime) * Self.pauseFactor, stamp: status.stamp)
    return ObservedVersion(path, .appended(content), stamp: status.stamp)
  }

  /// Of these looks and those that were postponed, the ones to take now. `isHurried` ends all pauses.
  mutating func due(_ looks: [PendingRead], isHurried: Bool, in record: ContainerRecord)
    -> [PendingRead]
  {
    if pauses.isEmpty { return looks }
    var due: [PendingRead] = []
    for look in looks {
      guard let pause = pauses[look.path], look.source == nil,
        let stamp = record.currentStamp(of: look.path),
        stamp.identity == pause.stamp.identity, stamp.size > pause.stamp.size
      else {
        pauses[look.path] = nil
        due.append(look)
        continue
      }
      pauses[look.path]?.postponed = look
    }
    for (path, pause) in pauses where isHurried || pause.until <= .now {
      pauses[path] = nil
      if let look = pause.postponed { due.append(look) }
    }
    return due
  }
}
