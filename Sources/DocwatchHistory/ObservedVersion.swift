import DocwatchSystem
import FoundationEssentials

/// What a process has read at a path, or written there.
package struct ObservedVersion: Sendable {
  package enum Finding: Sendable {
    case content(Data)
    case appended(AppendedContent)
    /// A file that is too large to be read.
    case size(Int)
    case nothing
  }

  package var path: BytePath
  package var finding: Finding
  package var origin: DocumentVersion.Origin = .external
  package var app: String?
  /// Where the file was before a rename.
  package var source: BytePath?
  /// Whether it is known that there was no file before.
  package var isNew: Bool = false
  /// Whether it was in the path's place before the latest version, whatever its time says.
  package var isDisplaced: Bool = false
  /// Whether it is a database that was read while in use.
  package var isTorn: Bool = false
  /// When it came about.
  package var timestamp: Timestamp
  /// The file's modification time.
  package var modified: Timestamp?
  package let stamp: FileStamp?
  /// Whether any later write must change the stamp. One in the same tick of the clock need not.
  package let isStampFirm: Bool

  /// To be made right after the read or the write. `stamp` is that of the file that held it.
  package init(_ path: BytePath, _ finding: Finding, stamp: FileStamp?) {
    (self.path, self.finding, self.stamp) = (path, finding, stamp)
    timestamp = min(stamp?.changed ?? .distantFuture, .now)
    modified = stamp?.modified
    let isCoarse = stamp?.changed.isCoarse ?? true
    isStampFirm = stamp.map { $0.age > (isCoarse ? .seconds(2) : .milliseconds(20)) } ?? false
  }

  /// To be made right after a write, which has made the file with this identity. Another may have followed it already.
  package init(written content: Data, to path: BytePath, as identity: Fingerprint?) {
    let stamp = try? FileStatus(of: path, followLinks: true).stamp
    let isOurs = stamp?.identity == identity && stamp?.size == content.count
    self.init(path, .content(content), stamp: isOurs ? stamp : nil)
    if !isOurs, let stamp { timestamp = min(timestamp, stamp.changed - .nanoseconds(1)) }
  }

  package var size: Int? {
    switch finding {
    case .content(let content): content.count
    case .appended(let content): content.size
    case .size(let size): size
    case .nothing: nil
    }
  }
}
