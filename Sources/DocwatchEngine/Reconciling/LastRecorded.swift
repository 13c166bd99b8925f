import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// What history was last told of a document, from which follows what to tell it next.
struct LastRecorded {
  /// The file's content then; the inner nil for no file.
  private var content: Data??
  /// The time given for that version.
  private(set) var timestamp: Timestamp?
  /// Where the document was, if it has followed a rename since.
  private var formerPath: BytePath?
  /// Whether the next save holds another program's edit as well as the app's.
  private var hasMerged: Bool = false

  mutating func noteMove(from path: BytePath) {
    formerPath = formerPath ?? path
  }

  mutating func noteMerge() {
    hasMerged = true
  }

  /// The version for a read; nil if it is no news. `found` is nil for a file that is gone.
  mutating func read(_ found: Data?, stamp: FileStamp?, at path: BytePath) -> ObservedVersion? {
    guard content != .some(found) || formerPath != nil else { return nil }
    return next(found, stamp: stamp, at: path)
  }

  /// The version for a write, which has made the file with the given identity.
  mutating func wrote(_ new: Data, as identity: Fingerprint?, isMerge: Bool, at path: BytePath)
    -> ObservedVersion
  {
    let stamp = try? FileStatus(of: path, followLinks: true).stamp
    let isOurs = stamp?.identity == identity && stamp?.size == new.count
    var version = next(new, stamp: isOurs ? stamp : nil, at: path, before: isOurs ? nil : stamp)
    version.origin = isMerge || hasMerged ? .merge : .app
    hasMerged = false
    return version
  }

  /// `successor` is the stamp of what has already replaced it.
  private mutating func next(
    _ new: Data?, stamp: FileStamp?, at path: BytePath, before successor: FileStamp? = nil
  ) -> ObservedVersion {
    var version = ObservedVersion(path, new.map { .content($0) } ?? .nothing, stamp: stamp)
    if let successor {
      version.timestamp = min(version.timestamp, successor.changed - .nanoseconds(1))
    }
    // Files get their times from a clock that ticks every few milliseconds. The microsecond leaves
    // history room to part versions that other processes report for the same tick.
    if let timestamp, timestamp < .now {
      version.timestamp = max(version.timestamp, timestamp + .microseconds(1))
    }
    version.isNew = content == .some(nil)
    version.source = formerPath.take()
    timestamp = version.timestamp
    content = new
    return version
  }
}
