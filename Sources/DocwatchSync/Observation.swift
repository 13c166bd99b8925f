import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// A merge whose file had changed before it could be written.
package typealias UnwrittenMerge = (content: Data, source: Effect.Source)

/// All that a step is told of one file and its surroundings.
package struct FileObservation {
  /// A version that history has recorded at the file's path.
  package struct Save {
    package let id: Version.ID
    /// When it came about here.
    package let time: Timestamp
    /// Whether it is sure to have been written here, on top of the version before it in history.
    package let isOnTop: Bool
    /// Whether it was written here. A file that Syncthing delivers keeps an earlier time.
    package let isLocal: Bool

    package init(_ id: Version.ID, time: Timestamp, isOnTop: Bool, isLocal: Bool) {
      (self.id, self.time, self.isOnTop, self.isLocal) = (id, time, isOnTop, isLocal)
    }
  }

  /// One of Syncthing's conflict copies of the file, which may be gone.
  package struct Copy {
    /// What Syncthing's index has under the copy's name.
    package struct Entry {
      let vector: Vector
      /// The device that has made the copy, or has deleted it.
      let modifiedBy: Device
      let isDeleted: Bool

      package init(vector: Vector, modifiedBy: Device, isDeleted: Bool) {
        (self.vector, self.modifiedBy, self.isDeleted) = (vector, modifiedBy, isDeleted)
      }
    }

    private static let year: Duration = .seconds(365 * 86400)
    /// How far a daemon dates a copy back: see `Step+SameNameCopies.swift`.
    static let backdating: Duration = year * 40

    package let name: BytePath
    /// What it holds or held, with its true time; nil for one that came and went while nothing watched.
    package let id: Version.ID?
    let isBackdated: Bool
    /// The author of the version that it has lost to, as its name says.
    package var winner: Device?
    /// How long it has been here; nil if it is gone.
    package var age: Duration?
    package var entry: Entry?
    /// Whether a connected device has it too.
    package var isShared: Bool = false
    /// Whether it was there before history began.
    package var isOld: Bool = false
    /// If `docwatch resolve` has removed it: the file's version right afterwards.
    package var resolvedAs: Version.ID?

    package init(name: BytePath, id: Version.ID?, now: Timestamp) {
      let isBackdated = id.map { Self.isBackdated($0.modified, at: now) } == true
      (self.name, self.isBackdated) = (name, isBackdated)
      self.id = id.map {
        Version.ID(hash: $0.hash, modified: $0.modified + (isBackdated ? Self.backdating : .zero))
      }
    }

    static func isBackdated(_ modified: Timestamp, at now: Timestamp) -> Bool {
      (backdating - year...backdating + year).contains(now - modified)
    }
  }

  /// A new file that has come from another device with the content and the time of a version of this one.
  package struct RenameCandidate {
    let path: BytePath
    let id: Version.ID
    let author: Device

    package init(path: BytePath, id: Version.ID, author: Device) {
      (self.path, self.id, self.author) = (path, id, author)
    }
  }

  package let path: BytePath
  package let device: Device
  package let now: Timestamp
  /// What is on disk, as Syncthing's index has it.
  package let disk: Version
  /// What the state is to remember of where this observation has got to.
  package var stamp: Int?
  package var lastCopyNumber: Int?
  /// History from the state's `seenAt` up to that version, oldest first.
  package var saves: [Save] = []
  /// Whether the daemon has watched all the while, so that history has every save.
  package var wasWatched: Bool = false
  /// Whether Syncthing knows a version that is to replace the one on disk.
  package var isBehind: Bool = false
  /// Whether another device has the version on disk, and every one with Docwatch that is not behind a hub.
  package var isSent: Bool = false
  /// The vector of the version that a save has just replaced, if the one device without Docwatch had that.
  package var onPlainDevice: Vector?
  package var isReadOnly: Bool = false
  package var unwritten: UnwrittenMerge?
  /// If the file is gone because it was renamed, its new path.
  package var movedTo: BytePath?
  package var renamed: RenameCandidate?
  /// From Syncthing's log, if the daemon has not watched: the last delivery before the last save here.
  package var missedDelivery: (author: Device, time: Timestamp)?
  package var copies: [Copy] = []
  /// From Syncthing's log, if the daemon has not watched: how many it has made here since the last step.
  package var copiesMadeUnseen: Int = 0
  /// Whether that log goes back to the last step.
  package var isLogWhole: Bool = false
  /// False if Syncthing here deletes a version that loses: `maxConflicts` is 0.
  package var makesCopies: Bool = true
  /// How many copies Syncthing keeps, if it deletes the oldest.
  package var copyLimit: Int?
  /// The other devices that run Docwatch.
  package var peers: [Device] = []
  /// The devices that are connected. It is told only if there are copies.
  package var connected: [Device] = []
  /// The records on this file, this device's own too.
  package var records: [Device: Record] = [:]
  /// The devices without Docwatch with which this one shares the folder.
  package var plainDevices: [Device] = []
  /// Whether there is one of those, and it passes records on. It is told only if there are copies.
  package var areRecordsRelayed: Bool = false
  /// Those of them that may have lost at the same moment as another device, so that Syncthing has dropped a copy.
  package var newlyConnected: [Device] = []
  /// The devices that are known to have written any file in the folder, also from behind a hub.
  package var writingDevices: Set<Device> = []

  var docwatchDevices: [Device] { peers + [device] }

  package init(path: BytePath, device: Device, now: Timestamp, disk: Version) {
    (self.path, self.device, self.now, self.disk) = (path, device, now, disk)
  }

  /// Whether the vector shows that Syncthing has brought a version since the step that left this state.
  package func showsDelivery(since state: FileState?) -> Bool {
    guard let last = state?.currentVersion.vector, let vector = disk.vector else { return false }
    return vector != last && !vector.follows(last, on: device)
  }
}

/// What is too large or too costly to hand to every step. Each answer stays the same throughout a step,
/// and asking changes nothing.
package struct Archive {
  /// A line's hash. Each save is compared with each conflict copy, and the bytes would take several times as long.
  typealias Line = Int

  /// One step can ask for a version's lines many times.
  private final class SplitContents {
    var lines: [ContentHash: Set<Line>] = [:]
    /// For how many more bytes.
    var room: Int = 16 << 20
  }

  private let splitContents: SplitContents = SplitContents()
  /// Nil if it is not in history.
  package var content: (ContentHash) -> Data?
  /// The file's versions in history, oldest first.
  package var versions: () -> [PastVersion]
  /// Where the file that was given this path is now, and what it holds.
  package var file: (BytePath) -> (path: BytePath, content: Data)? = { _ in nil }
  /// Whether Syncthing has a conflict copy of the file yet to fetch.
  package var isFetchingCopy: () -> Bool = { false }
  /// Whether it has another device's record on the file yet to fetch.
  package var isFetchingRecord: () -> Bool = { false }
  /// When Syncthing's log has the file's last delivery, if that is since the last step.
  package var lastDeliveryTime: () -> Timestamp? = { nil }
  /// When another device's records last changed here; nil if it has none, on any file.
  package var lastRecordTime: (Device) -> Timestamp? = { _ in nil }
  package var syntax: (BytePath) -> FileSyntax

  package init(
    content: @escaping (ContentHash) -> Data?, versions: @escaping () -> [PastVersion],
    syntax: @escaping (BytePath) -> FileSyntax
  ) {
    (self.content, self.versions, self.syntax) = (content, versions, syntax)
  }

  /// Nil if any is a deletion, or is not in history.
  func contents(of versions: [Version.ID]) -> [Data]? {
    let contents = versions.compactMap { $0.hash.flatMap(content) }
    return contents.count == versions.count ? contents : nil
  }

  func lines(of version: Version.ID) -> Set<Line> {
    guard let hash = version.hash else { return [] }
    if let known = splitContents.lines[hash] { return known }
    guard let content = content(hash) else { return [] }
    let lines = content.withUnsafeBytes { bytes in
      Set(
        bytes.split(separator: UInt8(ascii: "\n")).map { line in
          var hasher = Hasher()
          hasher.combine(bytes: UnsafeRawBufferPointer(rebasing: line))
          return hasher.finalize()
        })
    }
    splitContents.room -= content.count
    if splitContents.room >= 0 { splitContents.lines[hash] = lines }
    return lines
  }

  func lines(of version: Version.ID, addedTo parents: [Version.ID]) -> Set<Line> {
    parents.reduce(lines(of: version)) { $0.subtracting(lines(of: $1)) }
  }
}
