import DocwatchFiles
import FoundationEssentials

/// From sightings to versions.
///
/// Processes report what they saw each in their own time. So a sighting is placed among the path's
/// versions by when the file was written, and is no new version if a neighbour there is the same.
extension Ledger {
  package func record(_ sighting: Sighting) throws {
    let head = try newest(at: sighting.path)
    guard sighting.size != nil else { return try recordAbsence(sighting, after: head) }
    if sighting.isNew, head != nil { try noteCreation(at: sighting.path) }
    var content: (bytes: Data, hash: ContentHash)?
    if case .content(let bytes) = sighting.finding, bytes.count <= record.limits.fileSize {
      let hash = ContentHash(of: bytes)
      try mend(bytes, hash)
      content = (bytes, hash)
    }
    guard let head, isOlder(sighting, than: head) else {
      return try append(sighting, content, after: head)
    }
    if let content { try insert(sighting, content, before: head) }
  }

  /// Stops counting a file that is still there but is no longer watched.
  package func release(_ path: BytePath) throws {
    try database.run("UPDATE paths SET size = NULL, stamp = NULL WHERE name = ?", path)
  }

  /// An app or a command takes any file that it is first to see for an old one. If that was after the
  /// first scan, it was new.
  private func noteCreation(at path: BytePath) throws {
    guard let scan = try fact(.scannedAt) else { return }
    try database.run(
      """
      UPDATE versions SET event = 'created' WHERE event = 'found' AND time > ?2 AND id = (
        SELECT v.id FROM versions v JOIN paths p ON p.id = v.path WHERE p.name = ?1
        ORDER BY v.time LIMIT 1)
      """, path, scan)
  }

  private func isOlder(_ sighting: Sighting, than head: DocumentVersion) -> Bool {
    if sighting.isDisplaced { return true }
    // The clock can be set back, but what is on disk now is the newest.
    guard sighting.moment <= head.moment else { return false }
    return (sighting.stamp == nil && sighting.size != nil)
      || sighting.stamp != currentStamp(sighting.path)
  }

  func currentStamp(_ path: BytePath) -> FileStamp? {
    let status = try? FileStatus(of: record.root.appending(path), followLinks: true)
    return status?.kind == .file ? status?.stamp : nil
  }

  private func recordAbsence(_ sighting: Sighting, after head: DocumentVersion?) throws {
    guard let head, head.size != nil, !isOlder(sighting, than: head) else { return }
    let id = try add(sighting, .deleted, at: max(sighting.moment, head.moment + 1), content: nil)
    try setHead(id, for: sighting, isBirth: false)
  }

  private func append(
    _ sighting: Sighting, _ content: (bytes: Data, hash: ContentHash)?, after head: DocumentVersion?
  ) throws {
    let departure = try departure(of: sighting)
    if let head, head.size == sighting.size, head.hash == content?.hash,
      try content != nil || hasSameStamp(sighting)
    {
      try credit(head, to: sighting)
      try setHead(head.number, for: sighting, isBirth: false)
      if content != nil, let mode = mode(of: sighting.path), mode != head.permissions.map(Int.init)
      {
        try database.run("UPDATE versions SET mode = ? WHERE id = ?", mode, head.number)
      }
      guard departure != nil else { return }
      // Another process was first, and did not know that this was a rename.
      if [.found, .created].contains(head.event) {
        try database.run("DELETE FROM versions WHERE id = ?", head.number)
      }
    }
    let wasThere = head?.size != nil
    let moment = max(sighting.moment, max(head?.moment ?? 0, departure?.moment ?? 0) + 1)
    let previous = departure?.hash ?? head?.hash
    let stored = try content.map { try store($0.bytes, $0.hash, after: previous) }
    let event: DocumentVersion.Event =
      departure != nil
      ? .renamed : wasThere ? .modified : head != nil || sighting.isNew ? .created : .found
    let id = try add(sighting, event, at: moment, content: stored, other: departure?.bytePath)
    try setHead(id, for: sighting, isBirth: !wasThere)
    if let departure { try recordMove(from: departure, to: sighting, at: moment) }
    if let content { try noteSuccessor(id, holding: content.bytes) }
  }

  /// The last version at the path that the file has left, unless the rename is known already.
  private func departure(of sighting: Sighting) throws -> DocumentVersion? {
    guard let last = try sighting.source.flatMap(newest(at:)), last.event != .moved else {
      return nil
    }
    // The report can come after that of the next file at the old name, which has not left.
    if last.size != nil, let present = currentStamp(last.bytePath) {
      let known = try database.int("SELECT identity FROM paths WHERE name = ?", last.bytePath)
      if known == nil || known == present.identity.stored { return nil }
    }
    // A document that stays with its path has taken the rename for a deletion.
    let isRecent = last.moment > sighting.moment - 5_000_000_000
    return last.event != .deleted || isRecent ? last : nil
  }

  private func recordMove(from departure: DocumentVersion, to arrival: Sighting, at moment: Int)
    throws
  {
    let absence = Sighting(departure.bytePath, .nothing, stamp: nil)
    if departure.event == .deleted {
      try database.run("DELETE FROM versions WHERE id = ?", departure.number)
    }
    let id = try add(absence, .moved, at: moment, content: nil, other: arrival.path)
    try setHead(id, for: absence, isBirth: false)
  }

  private func insert(
    _ sighting: Sighting, _ content: (bytes: Data, hash: ContentHash), before head: DocumentVersion
  ) throws {
    var moment = min(sighting.moment, head.moment - 1)
    var earlier = try version(of: sighting.path, at: moment)
    let later = try versions(
      where: "p.name = ?1 AND v.time > ?2 ORDER BY v.time LIMIT 1", sighting.path, moment
    ).first
    if let same = [later, earlier].first(where: { $0?.hash == content.hash }) ?? nil {
      return try credit(same, to: sighting)
    }
    while earlier?.moment == moment {
      moment -= 1
      earlier = try version(of: sighting.path, at: moment)
    }
    let stored = try store(content.bytes, content.hash, after: earlier?.hash ?? later?.hash)
    let isFirst = earlier?.size == nil
    let first: DocumentVersion.Event = sighting.isNew || earlier != nil ? .created : .found
    _ = try add(sighting, isFirst ? first : .modified, at: moment, content: stored)
    guard let later else { return }
    if [.found, .created].contains(later.event) {
      try database.run("UPDATE versions SET event = 'modified' WHERE id = ?", later.number)
    }
    // A displaced version is merged by the save that displaced it.
    if !sighting.isDisplaced, let bytes = try later.hash.flatMap(contentID).flatMap(intactContent) {
      try noteSuccessor(later.number, holding: bytes)
    }
  }

  /// Whoever wrote a version knows better than whoever only saw it.
  private func credit(_ version: DocumentVersion, to sighting: Sighting) throws {
    guard version.origin == .external, sighting.origin != .external else { return }
    try database.run(
      "UPDATE versions SET origin = ?, app = ? WHERE id = ?", sighting.origin.description,
      sighting.app, version.number)
    // Docwatch saves over nothing that it has not seen.
    if let parent = version.parent.flatMap(Int.init) { try dismissOverwrite(of: parent) }
  }

  private func hasSameStamp(_ sighting: Sighting) throws -> Bool {
    try database.int("SELECT stamp FROM paths WHERE name = ?", sighting.path)
      == sighting.stamp?.digest(countingStatus: false)
  }

  private func add(
    _ sighting: Sighting, _ event: DocumentVersion.Event, at moment: Int, content: Int?,
    other: BytePath? = nil
  ) throws -> Int {
    try database.run(
      "INSERT OR IGNORE INTO paths (name, is_conflict) VALUES (?, ?)", sighting.path,
      ConflictName.key(ofAnyCopy: sighting.path.name) == nil ? 0 : 1)
    return try database.insert(
      """
      INSERT INTO versions (path, time, event, origin, app, size, content, mode, mtime, other_path)
      VALUES ((SELECT id FROM paths WHERE name = ?), ?, ?, ?, ?, ?, ?, ?, ?,
        (SELECT id FROM paths WHERE name = ?))
      """, sighting.path, moment, event.rawValue, sighting.origin.description, sighting.app,
      sighting.size, content, content == nil ? nil : mode(of: sighting.path), sighting.modified,
      other)
  }

  private func mode(of path: BytePath) -> Int? {
    record.root.appending(path).permissions.map(Int.init)
  }

  private func setHead(_ id: Int, for sighting: Sighting, isBirth: Bool) throws {
    // Without the content, the stamp is all there is to tell versions by.
    let hasContent = try database.int("SELECT content FROM versions WHERE id = ?", id) != nil
    let stamp =
      hasContent && !sighting.isStampFirm ? nil : sighting.stamp?.digest(countingStatus: hasContent)
    try database.run(
      """
      UPDATE paths SET head = ?1, born = iif(?2, ?1, born), size = ?3, stamp = ?4, identity = ?5
      WHERE name = ?6 AND (head, size, stamp, identity) IS NOT (?1, ?3, ?4, ?5)
      """, id, isBirth ? 1 : 0, sighting.size, stamp, sighting.stamp?.identity.stored, sighting.path
    )
  }
}
