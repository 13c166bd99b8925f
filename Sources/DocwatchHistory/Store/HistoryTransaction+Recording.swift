import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// From what processes have observed to versions.
///
/// Processes report what they saw each in their own time. So each report is placed among the path's
/// versions by when the file was written, and is no new version if a neighbour there is the same.
extension HistoryTransaction {
  /// What parts two versions of a path that would else have the same time.
  static let tick: Duration = .nanoseconds(1)

  package func record(_ observation: ObservedVersion) throws {
    let head = try newest(at: observation.path)
    guard observation.size != nil else { return try recordAbsence(observation, after: head) }
    if head?.size == nil { try setUnrecorded(false, at: observation.path) }
    if observation.isNew, head != nil { try noteCreation(at: observation.path) }
    if case .appended(let content) = observation.finding {
      // A late report is of no use, as the lines are in what has followed it. And `forget` can have taken the base.
      guard let head, head.hash == content.base.hash || !isOlder(observation, than: head),
        try contentID(content.base.hash) != nil
      else { return }
      try append(observation, content.hash, after: head) { _ in try store(content) }
      return
    }
    var content: (bytes: Data, hash: ContentHash)?
    if case .content(let bytes) = observation.finding, bytes.count <= record.limits.fileSize {
      let hash = ContentHash(of: bytes)
      try repairIfDamaged(bytes, hash)
      content = (bytes, hash)
    }
    guard let head, isOlder(observation, than: head) else {
      let id = try append(observation, content?.hash, after: head) { previous in
        try content.map { try store($0.bytes, $0.hash, after: previous) }
      }
      if let id, let content { try updateOverwriteFlags(id, holding: content.bytes) }
      return
    }
    if let content { try insert(observation, content, before: head) }
  }

  /// Stops counting a file that is still there but is no longer watched.
  package func release(_ path: BytePath) throws {
    try database.run("UPDATE paths SET size = NULL, stamp = NULL WHERE name = ?", path)
  }

  /// An app or a command records a file that history lacks as `found`, since it cannot know that the
  /// file is new. This changes that to `created` if it came after the first full scan.
  private func noteCreation(at path: BytePath) throws {
    guard let scan = try fact(.scannedAt) else { return }
    try database.run(
      """
      UPDATE versions SET event = 'created' WHERE event = 'found' AND time > ?2 AND id = (
        SELECT v.id FROM versions v JOIN paths p ON p.id = v.path WHERE p.name = ?1
        ORDER BY v.time LIMIT 1)
      """, path, scan)
  }

  private func isOlder(_ observation: ObservedVersion, than head: DocumentVersion) -> Bool {
    if observation.isDisplaced { return true }
    // The clock can be set back, but what is on disk now is the newest.
    guard observation.timestamp <= head.timestamp else { return false }
    return (observation.stamp == nil && observation.size != nil)
      || observation.stamp != record.currentStamp(of: observation.path)
  }

  private func recordAbsence(_ observation: ObservedVersion, after head: DocumentVersion?) throws {
    guard let head, head.size != nil, !isOlder(observation, than: head) else { return }
    let id = try add(
      observation, .deleted, at: try time(of: observation, after: head.timestamp), content: nil)
    try setHead(id, for: observation, isBirth: false)
    // If it was a conflict copy, a later one of its name is another conflict.
    try forgetConflict(observation.path)
  }

  /// What a checkpoint did not know of came after it, whatever the file's coarse times say.
  private func time(of observation: ObservedVersion, after last: Timestamp) throws -> Timestamp {
    max(observation.timestamp, max(last, try lastCheckpointTime()) + Self.tick)
  }

  /// Returns the new version's number, if there is one. `store` gets the content before it, and returns its own content's id.
  @discardableResult
  private func append(
    _ observation: ObservedVersion, _ hash: ContentHash?, after head: DocumentVersion?,
    store: (_ previous: ContentHash?) throws -> Int?
  ) throws -> Int? {
    let departure = try departure(of: observation)
    let found = metadata(of: observation)
    if found != nil { try noteFolder(observation.path.parent) }
    if let head, head.size == observation.size, head.hash == hash,
      try hash != nil || hasSameStamp(observation),
      try found.map({ try isNewVersion($0, after: head) }) != true
    {
      try confirm(head, by: observation, in: found)
      guard departure != nil else { return nil }
      // Another process was first, and did not know that this was a rename.
      if [.found, .created].contains(head.event), try head.timestamp > lastCheckpointTime() {
        try database.run("DELETE FROM versions WHERE id = ?", head.number)
      }
    }
    let wasThere = head?.size != nil
    let time = try time(
      of: observation,
      after: max(head?.timestamp ?? .distantPast, departure?.timestamp ?? .distantPast))
    let stored = try store(departure?.hash ?? head?.hash)
    let event: DocumentVersion.Event =
      departure != nil
      ? .renamed : wasThere ? .modified : head != nil || observation.isNew ? .created : .found
    let id = try add(observation, event, at: time, content: stored, other: departure?.bytePath)
    try setMetadata(found, of: id)
    try setHead(id, for: observation, isBirth: !wasThere)
    if let departure { try recordMove(from: departure, to: observation, at: time) }
    return id
  }

  /// Takes in what a second look at the newest version has shown.
  private func confirm(
    _ head: DocumentVersion, by observation: ObservedVersion, in found: Metadata?
  )
    throws
  {
    try correctOrigin(head, to: observation)
    try setHead(head.number, for: observation, isBirth: false)
    if let found, found.rights != head.rights || found.link != head.link {
      try setMetadata(found, of: head.number)
    }
    // Syncthing sets a file's time just after putting it in place, and sync knows a version by that time. A conflict copy's
    // is set by the daemon, to one that is not true.
    if let modified = observation.modified, modified < head.writtenAt,
      observation.timestamp - head.timestamp < .seconds(1),
      ConflictName.key(ofAnyCopy: observation.path.name) == nil
    {
      try database.run("UPDATE versions SET mtime = ? WHERE id = ?", modified, head.number)
    }
    if head.isTorn, !observation.isTorn {
      try database.run("UPDATE versions SET is_torn = NULL WHERE id = ?", head.number)
    }
  }

  /// The last version at the path that the file has left, unless the rename is known already.
  private func departure(of observation: ObservedVersion) throws -> DocumentVersion? {
    guard let last = try observation.source.flatMap(newest(at:)), last.event != .moved else {
      return nil
    }
    // The report can come after that of the next file at the old name, which has not left.
    if last.size != nil, let present = record.currentStamp(of: last.bytePath) {
      let known = try database.int("SELECT identity FROM paths WHERE name = ?", last.bytePath)
      if known == nil || known == present.identity.stored { return nil }
    }
    // A document that stays with its path has taken the rename for a deletion.
    let isRecent =
      try last.timestamp > max(observation.timestamp - .seconds(5), lastCheckpointTime())
    return last.event != .deleted || isRecent ? last : nil
  }

  private func recordMove(
    from departure: DocumentVersion, to arrival: ObservedVersion, at time: Timestamp
  )
    throws
  {
    var absence = ObservedVersion(departure.bytePath, .nothing, stamp: nil)
    (absence.origin, absence.app) = (arrival.origin, arrival.app)
    if departure.event == .deleted {
      try database.run("DELETE FROM versions WHERE id = ?", departure.number)
    }
    let id = try add(absence, .moved, at: time, content: nil, other: arrival.path)
    try setHead(id, for: absence, isBirth: false)
  }

  private func insert(
    _ observation: ObservedVersion, _ content: (bytes: Data, hash: ContentHash),
    before head: DocumentVersion
  ) throws {
    var time = min(observation.timestamp, head.timestamp - Self.tick)
    var earlier = try version(of: observation.path, at: time)
    let later = try version(of: observation.path, after: time)
    if let same = [later, earlier].first(where: { $0?.hash == content.hash }) ?? nil {
      return try correctOrigin(same, to: observation)
    }
    while earlier?.timestamp == time {
      time = time - Self.tick
      earlier = try version(of: observation.path, at: time)
    }
    let stored = try store(content.bytes, content.hash, after: earlier?.hash ?? later?.hash)
    let isFirst = earlier?.size == nil
    let first: DocumentVersion.Event = observation.isNew || earlier != nil ? .created : .found
    let id = try add(observation, isFirst ? first : .modified, at: time, content: stored)
    try setMetadata(metadata(of: observation), of: id)
    guard let later else { return }
    if [.found, .created].contains(later.event) {
      try database.run("UPDATE versions SET event = 'modified' WHERE id = ?", later.number)
    }
    // A displaced version is merged by the save that displaced it.
    if !observation.isDisplaced, let bytes = try intactContent(of: later) {
      try updateOverwriteFlags(later.number, holding: bytes)
    }
  }

  /// The daemon may record an app's save as `external` before the app reports it. The writer's report
  /// replaces that origin.
  private func correctOrigin(_ version: DocumentVersion, to observation: ObservedVersion) throws {
    guard version.origin == .external, observation.origin != .external else { return }
    try database.run(
      "UPDATE versions SET origin = ?, app = ? WHERE id = ?", observation.origin.description,
      observation.app, version.number)
    // Docwatch saves over nothing that it has not seen.
    if let parent = version.parent.flatMap(Int.init) { try dismissOverwrite(of: parent) }
    try reviewSuccessor(of: version)
  }

  private func hasSameStamp(_ observation: ObservedVersion) throws -> Bool {
    try database.int("SELECT stamp FROM paths WHERE name = ?", observation.path)
      == observation.stamp?.digest(countingStatus: false)
  }

  private func add(
    _ observation: ObservedVersion, _ event: DocumentVersion.Event, at time: Timestamp,
    content: Int?,
    other: BytePath? = nil
  ) throws -> Int {
    try addPath(observation.path)
    return try database.insert(
      """
      INSERT INTO versions (path, time, event, origin, app, size, content, is_torn, mtime, other_path)
      VALUES ((SELECT id FROM paths WHERE name = ?), ?, ?, ?, ?, ?, ?, ?, ?,
        (SELECT id FROM paths WHERE name = ?))
      """, observation.path, time, event.rawValue, observation.origin.description, observation.app,
      observation.size, content, observation.isTorn ? 1 : nil, observation.modified, other)
  }

  func addPath(_ path: BytePath) throws {
    try database.run(
      "INSERT OR IGNORE INTO paths (name, is_conflict) VALUES (?, ?)", path,
      ConflictName.key(ofAnyCopy: path.name) == nil ? 0 : 1)
  }

  private func setHead(_ id: Int, for observation: ObservedVersion, isBirth: Bool) throws {
    // Without the content, the stamp is all there is to tell versions by.
    let hasContent = try database.int("SELECT content FROM versions WHERE id = ?", id) != nil
    let stamp =
      hasContent && (!observation.isStampFirm || observation.isTorn)
      ? nil : observation.stamp?.digest(countingStatus: hasContent)
    try database.run(
      """
      UPDATE paths SET head = ?1, born = iif(?2, ?1, born), size = ?3, stamp = ?4, identity = ?5
      WHERE name = ?6 AND (head, size, stamp, identity) IS NOT (?1, ?3, ?4, ?5)
      """, id, isBirth ? 1 : 0, observation.size, stamp, observation.stamp?.identity.stored,
      observation.path
    )
  }
}
