import DocwatchSystem
import FoundationEssentials

/// A settled change to one file. Applying the changes in order to the first listing gives the
/// true listing.
public struct FileChange: Sendable, Equatable {
  /// What happened.
  public enum Kind: String, Sendable {
    /// A file is at a path that had none.
    case created
    /// The file was written or replaced.
    case modified
    /// The file moved here, replacing any that was here before.
    case renamed
    /// No file is at the path any more.
    case deleted
  }

  /// What happened.
  public let kind: Kind
  /// The size in bytes; nil for a deletion.
  public let size: Int?
  /// When the change was reported.
  public let time: Date
  package let bytePath: BytePath
  /// The file's modification time; nil for a deletion.
  private let modified: Date?
  package let source: BytePath?
  /// Whether a program still has the file open, and has been waited for long enough.
  package let hasWriter: Bool

  /// The path within the watched folder. Bytes that are not UTF-8 appear as U+FFFD.
  public var path: String { bytePath.text }
  /// The exact path.
  public var pathBytes: [UInt8] { bytePath.bytes }
  /// Where a renamed file came from.
  public var from: String? { source?.text }
  /// The exact path that a renamed file came from.
  public var fromBytes: [UInt8]? { source?.bytes }

  /// The file as it is after the change; nil for a deletion.
  package var file: WatchedFile? {
    guard let size, let modified else { return nil }
    return WatchedFile(bytePath, size: size, modified: modified)
  }

  /// `file` is nil for a deletion.
  package init(
    _ kind: Kind, _ path: BytePath, from source: BytePath? = nil, file: WatchedFile?,
    time: Date = Date(), hasWriter: Bool = false
  ) {
    self.hasWriter = hasWriter
    self.kind = kind
    size = file?.size
    modified = file?.modified
    self.time = time
    self.bytePath = path
    self.source = source
  }

  package init(_ kind: Kind, _ file: WatchedFile) {
    self.init(kind, file.bytePath, file: file)
  }

  /// The change for one who sees only some paths, perhaps under other names; `name` gives nil for the
  /// rest. A rename with one end out of sight is a creation or a deletion.
  package func seen(as name: (BytePath) -> BytePath?) -> FileChange? {
    let source = source.flatMap(name)
    guard let path = name(bytePath) else {
      return source.map { FileChange(.deleted, $0, file: nil, time: time) }
    }
    return FileChange(
      kind == .renamed && source == nil ? .created : kind, path, from: source,
      file: file.map { WatchedFile(path, size: $0.size, modified: $0.modified) }, time: time,
      hasWriter: hasWriter)
  }
}

/// What a ``DirectoryWatcher`` delivers at one time.
public struct WatchBatch: Sendable {
  /// The changes, in the order in which to apply them.
  public internal(set) var changes: [FileChange] = []
  /// What could not be watched as usual. Watching goes on.
  public internal(set) var warnings: [DocwatchError] = []
  /// With `WatchOptions.reportsFolders`: folders that have come or have new permissions, and new links
  /// that lead to no file.
  package internal(set) var folders: Set<BytePath> = []

  var isEmpty: Bool { changes.isEmpty && warnings.isEmpty && folders.isEmpty }
}

/// A file in a watched folder.
public struct WatchedFile: Sendable, Equatable {
  /// The size in bytes.
  public let size: Int
  /// The file's modification time.
  public let modified: Date
  package let bytePath: BytePath

  /// The path within the watched folder. Bytes that are not UTF-8 appear as U+FFFD.
  public var path: String { bytePath.text }
  /// The exact path.
  public var pathBytes: [UInt8] { bytePath.bytes }

  package init(_ path: BytePath, _ stamp: FileStamp) {
    self.init(path, size: stamp.size, modified: stamp.modified.date)
  }

  fileprivate init(_ path: BytePath, size: Int, modified: Date) {
    bytePath = path
    self.size = size
    self.modified = modified
  }
}
