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
  private let http: HTTPClient
  /// The container's path within the folder.
  private let prefix: BytePath

  var address: BytePath { http.endpoint.address }

  init(home: BytePath, container: BytePath, isCancelled: @escaping () -> Bool = { false })
    throws(Unavailable)
  {
    do {
      http = HTTPClient(try Endpoint(home: home), isCancelled: isCancelled)
    } catch {
      throw Unavailable(description: error.description)
    }
    let status: SystemStatus = try http.get("system/status")
    let folders: [FolderSettings] = try http.get("config/folders")
    let places = folders.compactMap { folder -> (FolderSettings, BytePath, BytePath)? in
      let root = (folder.path.relative(to: "~").map(status.tilde.appending) ?? folder.path)
        .canonical()
      return container.relative(to: root).map { (folder, root, $0) }
    }
    guard let place = places.max(by: { $0.1.bytes.count < $1.1.bytes.count }) else {
      throw http.failure("none of its folders holds \(container)")
    }
    (folder, folderRoot, prefix) = place
    device = Device(status.myID.prefix(7))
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

  /// What happened to a file on this device, oldest first, and since when that is all. Syncthing
  /// keeps its last thousand events, and none over a restart.
  func events(of path: BytePath) throws(Unavailable) -> (events: [DiskEvent], since: Timestamp) {
    let all: [DiskEvent] = try http.get("events/disk", [("since", "0"), ("timeout", "0")])
    let status: SystemStatus = try http.get("system/status")
    // The time of its start is rounded down to a second.
    let since =
      all.first.flatMap { $0.id > 1 ? $0.time.timestamp : nil } ?? status.startTime.timestamp
      + .seconds(1)
    return (
      all.filter { $0.data.folder == folder.id && $0.data.path == prefix.appending(path) },
      since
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
