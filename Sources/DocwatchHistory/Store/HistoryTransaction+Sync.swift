import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// What sync keeps about each file. It is here so that `forget` erases it and retention spares the
/// contents that it needs.
extension HistoryTransaction {
  package struct SyncState {
    let bytes: Data
    let pins: Set<ContentHash>

    package init(bytes: Data, pins: Set<ContentHash>) {
      self.bytes = bytes
      self.pins = pins
    }
  }

  package func syncState(of path: BytePath) throws -> Data? {
    try database.rows("SELECT state FROM sync_states WHERE name = ?", path) { $0.data(0) }.first
  }

  package func setSyncState(_ state: SyncState?, of path: BytePath) throws {
    try database.run("DELETE FROM sync_states WHERE name = ?", path)
    try database.run("DELETE FROM pins WHERE name = ?", path)
    guard let state else { return }
    try database.run("INSERT INTO sync_states VALUES (?, ?)", path, state.bytes)
    for hash in state.pins { try database.run("INSERT INTO pins VALUES (?, ?)", path, hash.bytes) }
  }

  package func clearSyncStates() throws {
    try database.execute("DELETE FROM sync_states; DELETE FROM pins")
  }

  /// The files that are there, and those that were when sync last looked.
  package func syncedPaths() throws -> [BytePath] {
    try database.rows(
      "SELECT name FROM paths WHERE size IS NOT NULL UNION SELECT name FROM sync_states"
    ) { $0.path(0) }
  }

  /// What has been at a path, oldest first, from the version that was there at a time on.
  package func timeline(of path: BytePath, from time: Timestamp, limit: Int = 10000) throws
    -> [DocumentVersion]
  {
    let start = try version(of: path, at: time)?.timestamp ?? time
    return try versions(
      where: "p.name = ?1 AND v.time >= ?2 ORDER BY v.time DESC LIMIT ?3", path, start, limit
    ).reversed()
  }

  /// Says that the latest version with this content came from another device.
  ///
  /// A device with Docwatch flags its own stale saves. For such a one, `known` are the contents that sync has
  /// in hand, so that replacing one of them loses nothing. It is nil for a device without Docwatch.
  package func noteDelivery(
    at path: BytePath, of hash: ContentHash?, from device: String,
    replacing known: Set<ContentHash>?
  ) throws {
    guard let delivered = try recentVersion(of: path, holding: hash), delivered.origin == .external
    else { return }
    try database.run(
      "UPDATE versions SET origin = ?, device = ? WHERE id = ?",
      DocumentVersion.Origin.sync.description, device, delivered.number)
    try reviewSuccessor(of: delivered)
    guard let parent = try delivered.parent.flatMap(Int.init).flatMap(version) else { return }
    if let known {
      if parent.hash.map(known.contains) == true { try dismissOverwrite(of: parent.number) }
    } else if delivered.event == .modified, let save = try version(delivered.number),
      let content = try intactContent(of: save)
    {
      // It was judged as a save made here.
      try dismissOverwrite(of: parent.number)
      try flagIfStale(save, holding: content)
    }
  }

  /// Says that a person has dealt with a conflict copy, so that sync does not merge it after all.
  package func noteResolved(_ copy: BytePath) throws {
    try database.run(
      """
      UPDATE versions SET origin = 'merge', app = 'docwatch' WHERE content IS NOT NULL
        AND path = (SELECT id FROM paths WHERE name = ?)
      """, copy)
  }

  /// Says that the newest merge with this content was against a guessed ancestor, and returns it.
  @discardableResult
  package func noteInferredMerge(at path: BytePath, of hash: ContentHash) throws -> DocumentVersion?
  {
    let merge = try recentVersion(of: path, holding: hash)
    try database.run("UPDATE versions SET is_inferred = 1 WHERE id = ?", merge?.number)
    return merge
  }

  /// Says whose edits the newest merge with this content has brought in.
  package func noteMerge(at path: BytePath, of hash: ContentHash, withEditsFrom device: String)
    throws
  {
    try database.run(
      "UPDATE versions SET device = ? WHERE id = ?", device,
      recentVersion(of: path, holding: hash)?.number)
  }

  /// Says who has written what a conflict copy holds.
  package func noteAuthor(ofCopy copy: BytePath, holding hash: ContentHash?, _ device: String)
    throws
  {
    try database.run(
      "UPDATE versions SET origin = 'sync', device = ? WHERE id = ? AND origin != 'merge'", device,
      recentVersion(of: copy, holding: hash)?.number)
  }

  /// The devices that Syncthing knows here.
  package func devices() throws -> [SyncDevice] {
    try database.rows("SELECT id, name FROM devices") { SyncDevice($0.text(0), name: $0.text(1)) }
  }

  /// The devices that are known to have written a file, whether or not Syncthing knows them here.
  package func writingDevices() throws -> Set<String> {
    Set(try database.rows("SELECT id FROM writing_devices") { $0.text(0) })
  }

  package func noteWritingDevices(_ devices: Set<String>) throws {
    for device in devices {
      try database.run("INSERT OR IGNORE INTO writing_devices VALUES (?)", device)
    }
  }

  /// A few other versions can have been recorded since the one that a caller has just seen.
  private func recentVersion(of path: BytePath, holding hash: ContentHash?) throws
    -> DocumentVersion?
  {
    try timeline(of: path, from: .distantPast, limit: 16).last { $0.hash == hash }
  }

  package func setNames(of devices: [SyncDevice]) throws {
    for device in devices where try self.device(device.id) != device {
      try database.run("INSERT OR REPLACE INTO devices VALUES (?, ?)", device.id, device.name ?? "")
    }
  }

  package func device(_ id: String) throws -> SyncDevice {
    let names = try database.rows("SELECT name FROM devices WHERE id = ?", id) { $0.text(0) }
    return SyncDevice(id, name: names.first)
  }

  /// What has been recorded of Syncthing's conflict copies of a file after the version `number`, oldest first.
  package func copyVersions(of path: BytePath, after number: Int) throws -> [DocumentVersion] {
    let start = path.parent.appending(ConflictName.startOfSyncthingCopies(of: path.name))
    return try versions(
      where: "p.name > ?1 AND p.name < CAST(?1 || x'FF' AS BLOB) AND +v.id > ?2 ORDER BY +v.id",
      start, number
    ).filter { ConflictName.document(ofSyncthingCopy: $0.bytePath.name) == path.name }
  }

  /// Some of the other paths that have had a content.
  package func paths(thatHaveHeld hash: ContentHash, besides path: BytePath) throws -> [BytePath] {
    try database.rows(
      """
      SELECT DISTINCT p.name FROM versions v JOIN paths p ON p.id = v.path
      WHERE v.content = (SELECT id FROM contents WHERE hash = ?) AND p.name != ? AND NOT p.is_conflict LIMIT 8
      """, hash.bytes, path
    ) { $0.path(0) }
  }

  /// The states that have a field of this name.
  package func syncStates(with field: String) throws -> [(path: BytePath, state: Data)] {
    try database.rows(
      "SELECT name, state FROM sync_states WHERE instr(state, ?) ORDER BY name",
      Data("\"\(field)\":".utf8)
    ) { ($0.path(0), $0.data(1)) }
  }

  package func dismissOverwrites(at path: BytePath, of hash: ContentHash) throws {
    for flag in try overwritten() where flag.version.bytePath == path && flag.version.hash == hash {
      try dismissOverwrite(of: flag.version.number)
    }
  }
}
