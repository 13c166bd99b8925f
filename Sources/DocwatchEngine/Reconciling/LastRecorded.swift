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
    return next(
      ObservedVersion(path, found.map { .content($0) } ?? .nothing, stamp: stamp), holding: found)
  }

  /// The version for a write, which has made the file with the given identity.
  mutating func wrote(_ new: Data, as identity: Fingerprint?, isMerge: Bool, at path: BytePath)
    -> ObservedVersion
  {
    var version = next(ObservedVersion(written: new, to: path, as: identity), holding: new)
    version.origin = isMerge || hasMerged ? .merge : .app
    hasMerged = false
    return version
  }

  private mutating func next(_ observed: ObservedVersion, holding new: Data?) -> ObservedVersion {
    var version = observed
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
