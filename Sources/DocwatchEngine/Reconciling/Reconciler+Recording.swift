import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// Told of each version that a document reads or writes, while it holds the folder's lock.
package typealias VersionSink = (ObservedVersion) -> Void

/// What a document's witness has been told.
struct LastRecorded {
  /// The file's content when last told; the inner nil for no file.
  var content: Data??
  /// Where the document was, if it has followed a rename since.
  var source: BytePath?
  /// Whether the next save holds another program's edit as well as the app's.
  var hasMerged: Bool = false
  /// The time given for the last version.
  var timestamp: Timestamp?
}

/// Telling history of the versions that pass.
extension Reconciler {
  /// `content` is nil for a file that is gone.
  func tell(read content: Data?, stamp: FileStamp?) {
    guard let sink = sink(), lastRecorded.content != .some(content) || lastRecorded.source != nil
    else { return }
    sink(observation(of: content, stamp: stamp))
  }

  func tell(wrote content: Data, isMerge: Bool) {
    guard let sink = sink() else { return }
    let stamp = try? FileStatus(of: path, followLinks: true).stamp
    let isOurs = stamp?.identity == identity && stamp?.size == content.count
    var observation = observation(
      of: content, stamp: isOurs ? stamp : nil, before: isOurs ? nil : stamp)
    observation.origin = isMerge || lastRecorded.hasMerged ? .merge : .app
    lastRecorded.hasMerged = false
    sink(observation)
  }

  /// It was in place before the save at `time`, or else before the latest version.
  func tell(displaced content: Data, stamp: FileStamp, before time: Timestamp?) {
    guard let sink = sink() else { return }
    var observation = ObservedVersion(path, .content(content), stamp: nil)
    (observation.isDisplaced, observation.modified) = (true, stamp.modified)
    if let time { observation.timestamp = time - .nanoseconds(1) }
    sink(observation)
  }

  /// `successor` is the stamp of what has already replaced it.
  private func observation(of content: Data?, stamp: FileStamp?, before successor: FileStamp? = nil)
    -> ObservedVersion
  {
    var observation = ObservedVersion(path, content.map { .content($0) } ?? .nothing, stamp: stamp)
    if let successor {
      observation.timestamp = min(observation.timestamp, successor.changed - .nanoseconds(1))
    }
    // Files get their times from a clock that ticks every few milliseconds. The microsecond leaves
    // history room to part versions that other processes report for the same tick.
    if let last = lastRecorded.timestamp, last < Timestamp.now {
      observation.timestamp = max(observation.timestamp, last + .microseconds(1))
    }
    lastRecorded.timestamp = observation.timestamp
    (observation.isNew, observation.source) = (
      lastRecorded.content == .some(nil), lastRecorded.source.take()
    )
    lastRecorded.content = content
    return observation
  }
}
