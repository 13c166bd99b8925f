import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// A file as it was at one time, in history.
public struct DocumentVersion: Identifiable, Hashable, Sendable {
  /// What made a version. Later releases may add origins.
  public struct Origin: Hashable, Sendable, CustomStringConvertible {
    /// The origin's name.
    public let description: String

    /// An app that uses Docwatch saved it.
    public static let app: Origin = Origin(description: "app")
    /// Some other program wrote it.
    public static let external: Origin = Origin(description: "external")
    /// Docwatch combined two edits.
    public static let merge: Origin = Origin(description: "merge")
    /// An earlier version was put back.
    public static let restore: Origin = Origin(description: "restore")
    /// It came from another device.
    public static let sync: Origin = Origin(description: "sync")
  }

  /// What happened at the path. The raw values are stored.
  package enum Event: String, Sendable {
    /// The file was there when history first looked.
    case found
    case created, modified, deleted
    /// The two ends of a rename: the file came here, or left.
    case renamed, moved
  }

  package let number: Int
  package let bytePath: BytePath
  /// No two versions of a path have the same.
  package let timestamp: Timestamp
  package let event: Event
  /// The other end of a rename.
  package let otherPath: BytePath?
  /// Nil for a deletion, and for a file past the size limit.
  package let hash: ContentHash?
  /// If this was overwritten unseen, the version that the overwriter seems to have started from.
  package let staleBase: Int?
  /// As they were last seen; nil if the file was gone before they could be looked at.
  package let rights: AccessRights?
  /// What the link held, if the file was one. The content and the rights are then its target's.
  package let link: BytePath?
  /// Whether it is an SQLite database that was in use, and so may not be consistent.
  package let isTorn: Bool
  /// The file's modification time. Syncthing carries it to other devices.
  package let modified: Timestamp?
  /// That time, or when it came about here if history has none, as for a deletion.
  package var writtenAt: Timestamp { modified ?? timestamp }
  /// The other device on which it was written, if it came through sync. For a merge, the one whose edits it
  /// has brought in.
  package let device: SyncDevice?
  /// Whether its file was written here. One that Syncthing delivers keeps an earlier time.
  package var looksLocal: Bool {
    modified.map { (.zero ..< .milliseconds(5)).contains(timestamp - $0) } == true
  }
  /// The same, or saved by Docwatch here.
  package var isOwn: Bool { origin == .external ? looksLocal : origin != .sync }
  /// Whether it is a merge against an ancestor that was guessed from the content.
  package let isInferred: Bool

  /// The size in bytes; nil for a deletion.
  public let size: Int?
  /// What made it.
  public let origin: Origin
  /// The name of the program that saved it, if that uses Docwatch.
  public let app: String?
  /// The id of the version that it replaced, as far as history still has that.
  package let parent: String?

  /// What the command line calls it.
  public var id: String { String(number) }
  /// Where the file was, within the folder that the history is kept for.
  public var path: String { bytePath.text }
  /// When it was written.
  public var time: Date { timestamp.date }
  /// Whether it can be read and restored: it is no deletion, and was within the size limit.
  public var hasContent: Bool { hash != nil }
  /// Whether another program seems to have saved over it without having seen it.
  public var isOverwritten: Bool { staleBase != nil }
}
