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
    var sighting = sighting(of: content, stamp: isOurs ? stamp : nil)
    sighting.origin = isMerge || testimony.hasMerged ? .merge : .app
    testimony.hasMerged = false
    witness(sighting)
  }

  func tell(displaced content: Data) {
    guard let witness = witness() else { return }
    var sighting = Sighting(path, .content(content), stamp: nil)
    sighting.isDisplaced = true
    witness(sighting)
  }

  private func sighting(of content: Data?, stamp: FileStamp?) -> Sighting {
    var sighting = Sighting(path, content.map { .content($0) } ?? .nothing, stamp: stamp)
    (sighting.isNew, sighting.source) = (testimony.content == .some(nil), testimony.source.take())
    testimony.content = content
    return sighting
  }
}
