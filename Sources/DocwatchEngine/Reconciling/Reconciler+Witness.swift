import DocwatchFiles
import DocwatchHistory
import FoundationEssentials

/// Told of each version that a document reads or writes, while it holds the folder's lock.
package typealias Witness = (Sighting) -> Void

/// What a document's witness has been told.
struct Testimony {
  /// The file's content when last told; the inner nil for no file.
  var content: Data??
  /// Where the document was, if it has followed a rename since.
  var source: BytePath?
  /// Whether the next save holds another program's edit as well as the app's.
  var hasMerged: Bool = false
  /// The time given for the last version.
  var moment: Int?
}

/// Telling history of the versions that pass.
extension Reconciler {
  /// `content` is nil for a file that is gone.
  func tell(read content: Data?, stamp: FileStamp?) {
    guard let witness = witness(), testimony.content != .some(content) || testimony.source != nil
    else { return }
    witness(sighting(of: content, stamp: stamp))
  }

  func tell(wrote content: Data, isMerge: Bool) {
    guard let witness = witness() else { return }
    let stamp = try? FileStatus(of: path, followLinks: true).stamp
    let isOurs = stamp?.identity == identity && stamp?.size == content.count
    var sighting = sighting(of: content, stamp: isOurs ? stamp : nil, before: isOurs ? nil : stamp)
    sighting.origin = isMerge || testimony.hasMerged ? .merge : .app
    testimony.hasMerged = false
    witness(sighting)
  }

  /// It was in place before the save at `moment`, or else before the latest version.
  func tell(displaced content: Data, stamp: FileStamp, before moment: Int?) {
    guard let witness = witness() else { return }
    var sighting = Sighting(path, .content(content), stamp: nil)
    (sighting.isDisplaced, sighting.modified) = (true, Int(stamp.modified))
    if let moment { sighting.moment = moment - 1 }
    witness(sighting)
  }

  /// `successor` is the stamp of what has already replaced it.
  private func sighting(of content: Data?, stamp: FileStamp?, before successor: FileStamp? = nil)
    -> Sighting
  {
    var sighting = Sighting(path, content.map { .content($0) } ?? .nothing, stamp: stamp)
    if let successor { sighting.moment = min(sighting.moment, Int(successor.changed) - 1) }
    // Files get their times from a clock that ticks every few milliseconds. The microsecond leaves
    // history room to part versions that other processes report for the same tick.
    if let last = testimony.moment, last < Date().moment {
      sighting.moment = max(sighting.moment, last + 1000)
    }
    testimony.moment = sighting.moment
    (sighting.isNew, sighting.source) = (testimony.content == .some(nil), testimony.source.take())
    testimony.content = content
    return sighting
  }
}
