import DocwatchSync
import DocwatchSystem
import FoundationEssentials

/// A running Syncthing, and its folder around one container. Paths are within the container.
/// For one thread at a time.
final class Syncthing {
  /// Syncthing cannot be worked with at the moment.
  struct Unavailable: Error, CustomStringConvertible {
    let description: String
  }

  /// Keeps a request well below any limit on the length of its URL.
  private static let scanBatch: Int = 100

  let device: Device
  let folder: FolderSettings
  /// The folder's path, without links.
  let folderRoot: BytePath
  /// When it was started, to the second.
  let startedAt: Timestamp
  private let http: HTTPClient
  /// The container's path within the folder.
  private let prefix: BytePath

  var address: BytePath { http.endpoint.address }

  init(home: BytePath, container: BytePath, isCancelled: @escaping () -> Bool = { false })
    throws(Unavailable)
  {
    let process = SyncthingProcess(home: home)
    do {
      http = HTTPClient(
        try Endpoint(home: home, address: process?.guiAddress), isCancelled: isCancelled)
    } catch {
      throw Unavailable(description: error.description)
    }
    let status: SystemStatus = try http.get("system/status")
    let folders: [FolderSettings] = try http.get("config/folders")
    let places = folders.compactMap { folder -> (FolderSettings, BytePath, BytePath)? in
      let path = folder.path.relative(to: "~").map(status.tilde.appending) ?? folder.path
      let found =
        path.isAbsolute
        ? path : process?.workingFolder?.appending(path) ?? Self.root(of: folder, around: container)
      guard let root = found?.canonical() else { return nil }
      return container.relative(to: root).map { (folder, root, $0) }
    }
    guard let place = places.max(by: { $0.1.bytes.count < $1.1.bytes.count }) else {
      throw http.failure("none of its folders holds \(container)")
    }
    (folder, folderRoot, prefix) = place
    device = Device(full: status.myID)
    startedAt = status.startTime.timestamp
  }

  /// For a relative path, if Syncthing's working folder cannot be seen: the folder that has the marker, and
  /// whose path ends like that.
  private static func root(of folder: FolderSettings, around container: BytePath) -> BytePath? {
    let names = folder.path.components.filter { $0 != "." && $0 != ".." }
    return sequence(first: container) { $0.parent == $0 ? nil : $0.parent }.first {
      $0.components.suffix(names.count) == names[...]
        && (try? FileStatus(of: $0.appending(folder.markerName))) != nil
    }
  }

  /// Where Syncthing archives the container's files, if it does.
  var versionsFolder: BytePath? {
    guard ["trashcan", "simple", "staggered"].contains(folder.versioning.type) else { return nil }
    let path = folder.versioning.fsPath.flatMap { $0.isEmpty ? nil : $0 } ?? ".stversions"
    return folderRoot.appending(path).appending(prefix)
  }

  /// Nil for a path in Syncthing's folder that lies outside the container.
  func containerPath(of path: BytePath) -> BytePath? {
    prefix.isEmpty ? path : path.relative(to: prefix)
  }

  /// All that this Syncthing knows, itself too.
  func devices() throws(Unavailable) -> [DeviceSettings] { try get("config/devices") }

  /// Since when each device that is connected has been.
  func connections() throws(Unavailable) -> [Device: Timestamp] {
    struct Answer: Decodable {
      struct Connection: Decodable {
        let connected: Bool
        let startedAt: SyncthingTime?
      }

      let connections: [String: Connection]
    }
    let answer: Answer = try get("system/connections")
    return Dictionary(
      answer.connections.filter(\.value.connected).map {
        (Device(full: $0.key), $0.value.startedAt?.timestamp ?? .distantPast)
      }, uniquingKeysWith: max)
  }

  /// The first of the files that Syncthing has yet to fetch.
  func neededFiles() throws(Unavailable) -> [BytePath] {
    struct Answer: Decodable {
      struct File: Decodable {
        let name: BytePath
        let deleted: Bool
      }

      let progress: [File]?
      let queued: [File]?
      let rest: [File]?
    }
    let answer: Answer = try get("db/need", [("perpage", "500")])
    return [answer.progress, answer.queued, answer.rest].flatMap { $0 ?? [] }.filter { !$0.deleted }
      .compactMap { containerPath(of: $0.name) }
  }

  /// The files of which a device lacks the version that wins, by what it has last announced. Nil if they are
  /// too many. This goes through the folder's whole index.
  func filesNeeded(by deviceID: String) throws(Unavailable) -> Set<BytePath>? {
    struct Answer: Decodable {
      struct File: Decodable {
        let name: BytePath
      }

      let files: [File]?
    }
    let most = 1000
    let answer: Answer = try get(
      "db/remoteneed", [("device", BytePath(deviceID)), ("perpage", BytePath("\(most)"))])
    let files = answer.files ?? []
    return files.count < most ? Set(files.compactMap { containerPath(of: $0.name) }) : nil
  }

  /// The highest `sequence` in the index here.
  func lastSequence() throws(Unavailable) -> Int {
    struct Answer: Decodable {
      let sequence: Int
    }
    return try (get("db/status") as Answer).sequence
  }

  /// A time of the last connection to each device, by its whole id: the start on Syncthing 1.19, later the end.
  func lastContacts() throws(Unavailable) -> [String: Timestamp] {
    struct Statistics: Decodable {
      let lastSeen: SyncthingTime
    }
    let answer: [String: Statistics] = try get("stats/device")
    return answer.mapValues(\.lastSeen.timestamp)
  }

  func get<Answer: Decodable>(_ path: String, _ query: [(name: String, value: BytePath)] = [])
    throws(Unavailable) -> Answer
  {
    try http.get(path, [("folder", BytePath(folder.id))] + query)
  }

  func requireUnpaused() throws(Unavailable) {
    if folder.paused { throw http.failure("the folder \(BytePath(folder.id)) is paused") }
  }

  /// Nil if no device has such a file.
  func entry(of path: BytePath) throws(Unavailable) -> IndexEntry? {
    let query = [("folder", BytePath(folder.id)), ("file", prefix.appending(path))]
    let answer = try http.request("db/file", query, posting: false, allowing: "No such object")
    return try answer.map { data throws(Unavailable) in try http.decode(data) }
  }

  /// Returns when the index has them. A download that is under way ends first.
  func scan(_ paths: [BytePath]) throws(Unavailable) {
    for start in stride(from: 0, to: paths.count, by: Self.scanBatch) {
      let subs = paths[start...].prefix(Self.scanBatch).map { ("sub", prefix.appending($0)) }
      _ = try http.request("db/scan", [("folder", BytePath(folder.id))] + subs, posting: true)
    }
  }

  /// What Syncthing has found or done in the folder, oldest first. It keeps its last thousand events, and none
  /// over a restart.
  func events() throws(Unavailable) -> (events: [DiskEvent], since: Timestamp) {
    let all: [DiskEvent] = try http.get("events/disk", [("since", "0"), ("timeout", "0")])
    return (
      all.filter { $0.data.folder == folder.id },
      all.count < 1000 ? startedAt : all[0].time.timestamp
    )
  }
}

extension HTTPClient {
  fileprivate func get<Answer: Decodable>(
    _ path: String, _ query: [(name: String, value: BytePath)] = []
  )
    throws(Syncthing.Unavailable) -> Answer
  {
    try decode(request(path, query, posting: false) ?? Data())
  }

  /// Nil for an error that begins with the `allowed` words.
  fileprivate func request(
    _ path: String, _ query: [(name: String, value: BytePath)], posting: Bool,
    allowing allowed: String? = nil
  ) throws(Syncthing.Unavailable) -> Data? {
    let answer: (status: Int, body: Data)
    do {
      answer = try send("/rest/" + path, query, posting: posting)
    } catch {
      throw failure(error.reason)
    }
    if answer.status == 200 { return answer.body }
    if let allowed, answer.body.starts(with: allowed.utf8) { return nil }
    if [401, 403].contains(answer.status) {
      throw failure("it refuses the API key in its config.xml")
    }
    let reason = BytePath(answer.body.prefix(200).prefix { $0 != UInt8(ascii: "\n") })
    throw failure("it answers \(answer.status), \(reason)")
  }

  fileprivate func decode<Answer: Decodable>(_ data: Data) throws(Syncthing.Unavailable) -> Answer {
    guard let answer = try? JSONDecoder().decode(Answer.self, from: data) else {
      throw failure("its answer is not that of Syncthing 1.19 or later")
    }
    return answer
  }

  fileprivate func failure(_ reason: String) -> Syncthing.Unavailable {
    Syncthing.Unavailable(description: "Cannot use Syncthing at \(endpoint.address): \(reason).")
  }
}
