import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// What the state folder says of a container: `containers/FINGERPRINT/container.json`, beside its
/// history.
package struct ContainerRecord: Equatable, Sendable {
  package struct Sync: Codable, Equatable, Sendable {
    /// The folder of Syncthing's configuration.
    package var home: BytePath
    /// Syncthing's short id of this device.
    package var device: String

    package init(home: BytePath, device: String) {
      self.home = home
      self.device = device
    }
  }

  private struct Stored: Codable {
    var format: Int
    var path: BytePath
    var isRegistered: Bool
    var keepSeconds: Int64
    var maxSize: Int
    var maxFileSize: Int
    var notify: [BytePath]
    var sync: Sync?
    /// Both are left out unless they are set.
    var keepAll: Bool?
    var gitignore: Bool?
  }

  private struct Header: Decodable {
    var format: Int
  }

  private static let format: Int = 1
  private static let fileName: BytePath = "container.json"

  /// The container's path, without links.
  package let root: BytePath
  package let stateFolder: BytePath
  /// Whether it is for the daemon to watch.
  package var isRegistered: Bool = false
  package var limits: HistoryLimits = HistoryLimits() {
    didSet { limits = limits.clamped }
  }
  /// Whether versions are never thinned out.
  package var keepsAll: Bool = false
  /// Whether what git ignores is left out.
  package var usesGitignore: Bool = false
  /// What to run on a conflict or an overwrite.
  package var notify: [BytePath] = []
  /// Nil unless sync is enabled.
  package var sync: Sync?

  package var folder: BytePath { stateFolder.appending("containers/\(Fingerprint(root.bytes))") }
  package var isStored: Bool { (try? FileStatus(of: folder.appending(Self.fileName))) != nil }

  /// The record of exactly this folder: the stored one, or else a new one.
  package init(_ root: BytePath, in stateFolder: BytePath) throws(DocwatchError) {
    (self.root, self.stateFolder) = (root, stateFolder)
    if let stored = try Self.read(folder) { take(stored) }
  }

  private init(_ stored: Stored, in stateFolder: BytePath) {
    (root, self.stateFolder) = (stored.path, stateFolder)
    take(stored)
  }

  private mutating func take(_ stored: Stored) {
    (isRegistered, notify, sync) = (stored.isRegistered, stored.notify, stored.sync)
    keepsAll = stored.keepAll ?? false
    usesGitignore = stored.gitignore ?? false
    limits = HistoryLimits(
      age: .seconds(stored.keepSeconds), size: stored.maxSize, fileSize: stored.maxFileSize)
  }

  /// The record whose history holds the files of `folder`, a path without links: that of the
  /// registered container around it, or else the nearest that is stored, or else a new one.
  package static func governing(_ folder: BytePath, in stateFolder: BytePath) throws(DocwatchError)
    -> ContainerRecord
  {
    var nearest: ContainerRecord?
    var candidate = folder
    while true {
      let record = try ContainerRecord(candidate, in: stateFolder)
      if record.isRegistered { return record }
      if nearest == nil, record.isStored { nearest = record }
      if candidate.parent == candidate { break }
      candidate = candidate.parent
    }
    if let nearest { return nearest }
    return try ContainerRecord(folder, in: stateFolder)
  }

  /// Every stored record, by path. One that cannot be read is reported and left out.
  package static func all(in stateFolder: BytePath, warn: (DocwatchError) -> Void)
    -> [ContainerRecord]
  {
    let records: [ContainerRecord] = stateFolder.appending("containers").entries.compactMap {
      folder in
      do throws(DocwatchError) {
        return try read(folder).map { ContainerRecord($0, in: stateFolder) }
      } catch {
        warn(error)
        return nil
      }
    }
    return records.sorted { $0.root < $1.root }
  }

  package func save() throws(DocwatchError) {
    let stored = Stored(
      format: Self.format, path: root, isRegistered: isRegistered,
      keepSeconds: limits.age.components.seconds, maxSize: limits.size,
      maxFileSize: limits.fileSize, notify: notify, sync: sync, keepAll: keepsAll ? true : nil,
      gitignore: usesGitignore ? true : nil)
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys, .withoutEscapingSlashes]
    do {
      try folder.createFolders(permissions: 0o700)
      try folder.appending(Self.fileName).replace(
        with: encoder.encode(stored) + [10], isPrivate: true)
    } catch {
      throw DocwatchError(cannot: "write", folder.appending(Self.fileName), error)
    }
  }

  /// An absolute path as history has it: relative to the container, if it lies there.
  package func historyPath(of path: BytePath) -> BytePath { path.relative(to: root) ?? path }

  /// The stamp that the file at a path in history has now; nil if no file is there.
  package func currentStamp(of path: BytePath, through shortcuts: PathShortcuts? = nil)
    -> FileStamp?
  {
    let file = root.appending(path)
    let status = try? FileStatus(of: shortcuts?.shortcut(to: file) ?? file, followLinks: true)
    return status?.kind == .file ? status?.stamp : nil
  }

  /// The state folder's path within the container, if it lies there. It must not be recorded.
  package var innerStateFolder: BytePath? { stateFolder.canonical().relative(to: root) }

  private static func read(_ folder: BytePath) throws(DocwatchError) -> Stored? {
    let file = folder.appending(fileName)
    do {
      guard let data = try unlessAbsent({ try file.contents(limit: 1 << 20) }) else { return nil }
      let found = try JSONDecoder().decode(Header.self, from: data).format
      guard found <= format else { throw Refusal.newerFormat(found, known: format) }
      let stored = try JSONDecoder().decode(Stored.self, from: data)
      // Taken for zero, a -1 that means "no limit" would drop every older version.
      guard stored.keepSeconds >= 0, stored.maxSize >= 0, stored.maxFileSize >= 0 else {
        throw damage("a limit is negative")
      }
      return stored
    } catch let error as DecodingError {
      throw DocwatchError(cannot: "read", file, damage(fault(in: error)))
    } catch {
      throw DocwatchError(cannot: "read", file, error)
    }
  }

  private static func damage(_ fault: String) -> Refusal {
    Refusal(
      .damaged,
      "it is damaged (\(fault)); mend it, or delete it and run `docwatch add` with your limits"
    )
  }

  private static func fault(in error: DecodingError) -> String {
    switch error {
    case .keyNotFound(let key, _): "\(key.stringValue) is missing"
    case .typeMismatch(_, let context), .valueNotFound(_, let context):
      "\(context.codingPath.first?.stringValue ?? "it") has the wrong type"
    default: "not valid JSON"
    }
  }
}
