import DocwatchHistory
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// The records in a container. This device writes its own, and only reads the others'.
struct RecordFolder {
  private struct Header: Codable {
    let format: Int
  }

  /// The records that one pass and the one before it have read. A busy file's are large, and are read far more often than they change.
  final class Decoded {
    private var latest: [Data: Record] = [:]
    private var earlier: [Data: Record] = [:]

    func beginPass() { (earlier, latest) = (latest, [:]) }

    fileprivate func record(in data: Data) -> Record? {
      latest[data] = latest[data] ?? earlier[data] ?? RecordFolder.decode(data)
      return latest[data]
    }
  }

  let root: BytePath
  let device: Device
  var decoded: Decoded?

  /// The other devices that take part.
  var peers: [Device] {
    root.appending(SyncLayout.folder).entries.map(\.name.text).filter { peer in
      peer != device
        && (try? FileStatus(of: root.appending(SyncLayout.announcement(of: peer)))) != nil
    }
  }

  /// Every device's record files, as paths within the container.
  var files: [BytePath] {
    root.appending(SyncLayout.folder).entries.flatMap(files)
  }

  /// For each other device that has any records: when one last came or went here.
  var lastChanges: [Device: Timestamp] {
    peers.reduce(into: [:]) { times, peer in
      let folder = root.appending(SyncLayout.announcement(of: peer)).parent
      if !files(in: folder).isEmpty { times[peer] = try? FileStatus(of: folder).stamp.modified }
    }
  }

  private func files(in folder: BytePath) -> [BytePath] {
    folder.entries.compactMap { $0.relative(to: root) }
      .filter { $0.text.hasSuffix(".json") && $0 != SyncLayout.announcement(of: folder.name.text) }
  }

  /// Nil if the file is absent, damaged, partly there, too large, or from a later release. Its device then
  /// counts as not having answered yet.
  func read(_ file: BytePath) -> Record? {
    let place = root.appending(file)
    guard (try? FileStatus(of: place))?.kind == .file,
      let data = try? place.contents(limit: Record.sizeLimit),
      let record = (decoded?.record ?? Self.decode)(data),
      file == SyncLayout.record(of: record.path, by: file.parent.name.text),
      Self.isInside(record.path)
    else { return nil }
    return record
  }

  private static func decode(_ data: Data) -> Record? {
    guard let record = try? JSONDecoder().decode(Record.self, from: data),
      record.format == Record.format, record.versionCount <= Record.versionLimit
    else { return nil }
    return record
  }

  /// Nil removes the record. Returns its file if that has changed.
  func publish(_ record: Record?, of path: BytePath) throws -> BytePath? {
    let file = SyncLayout.record(of: path, by: device)
    let place = root.appending(file)
    guard let record else {
      guard (try? FileStatus(of: place)) != nil else { return nil }
      try requireRealFolders()
      try place.remove()
      return file
    }
    if read(file) == record { return nil }
    try write(record, to: file, like: root.appending(path))
    return file
  }

  /// Says that this device takes part. Returns the file.
  @discardableResult
  func announce() throws -> BytePath {
    let file = SyncLayout.announcement(of: device)
    if (try? FileStatus(of: root.appending(file))) == nil {
      try write(Header(format: Record.format), to: file, like: root)
    }
    share(root.appending(file), like: root)
    return file
  }

  /// The devices whose records are in a format that this release cannot read.
  var newerPeers: [Device] {
    peers.filter { peer in
      let data = try? root.appending(SyncLayout.announcement(of: peer)).contents(limit: 65536)
      return data.flatMap { try? JSONDecoder().decode(Header.self, from: $0) }?.format ?? 0
        > Record.format
    }
  }

  private func write(_ value: some Encodable, to file: BytePath, like model: BytePath) throws {
    let place = root.appending(file)
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    do {
      // The container itself is not to be made where a disk should be mounted.
      try FileStatus(of: root).require(.folder)
      try requireRealFolders()
      try place.parent.createFolders(permissions: 0o777)
      if try place.linkTarget() != nil { try place.remove() }
      try place.replace(with: encoder.encode(value) + [UInt8(ascii: "\n")], isPrivate: true)
    } catch {
      throw DocwatchError(cannot: "write", place, error)
    }
    share(place, like: model)
  }

  /// Syncthing may run as another user. A record can hold a document's text, so it is open to those who can read
  /// that document, and its folders to those who can use the container.
  private func share(_ file: BytePath, like model: BytePath) {
    guard let folders = AccessRights(of: root) else { return }
    var rights = AccessRights(of: model) ?? folders
    rights.permissions = rights.permissions & 0o666 | 0o600
    for (place, wanted) in [(file.parent.parent, folders), (file.parent, folders), (file, rights)] {
      let found = AccessRights(of: place)
      // The other devices' Syncthings set the mode of `.docwatch` too, so it is only ever widened.
      let isEnough =
        found?.group == wanted.group && found.map { wanted.permissions & ~$0.permissions } == 0
      if !isEnough { try? wanted.apply(to: place) }
    }
  }

  /// Syncthing brings links too, and one here could lead anywhere.
  func requireRealFolders() throws {
    let own = root.appending(SyncLayout.announcement(of: device)).parent
    for folder in [own.parent, own] {
      try unlessAbsent { try FileStatus(of: folder) }?.require(.folder)
    }
  }

  private static func isInside(_ path: BytePath) -> Bool {
    let names = path.bytes.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false).map
    { BytePath($0) }
    return !path.bytes.contains(0) && path.bytes.count <= BytePath.maximumLength
      && !names.contains { ["", ".", "..", SyncLayout.folder].contains($0) }
  }
}
