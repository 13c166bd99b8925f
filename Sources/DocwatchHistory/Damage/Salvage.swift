import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Copies the versions of a damaged database into a sound one, which may have later ones already.
///
/// It reads rows by their ids alone, so that no index is needed, and steps over those that fail.
final class Salvage {
  /// A version as its row has it.
  private struct Row {
    static let firstColumns: String =
      "id, path, time, event, origin, app, size, content, other_path, stale_base, mtime, mode"
    /// Those that the first release lacks.
    static let laterColumns: [String] = [
      "owner", "owning_group", "access_list", "link", "is_torn", "is_spared", "device",
      "is_inferred",
    ]

    let id: Int
    let path: Int
    let time: Timestamp
    let event: String
    let origin: String
    let app: String?
    let size: Int?
    let content: Int?
    let otherPath: Int?
    let staleBase: Int?
    let modified: Int?
    let rights: AccessRights?
    let link: BytePath?
    let isTorn: Int?
    let isSpared: Int?
    let device: String?
    let isInferred: Int?

    init(_ row: Database.Row) {
      id = row.int(0)
      path = row.int(1)
      time = row.timestamp(2)
      event = row.text(3)
      origin = row.text(4)
      app = row.optionalText(5)
      size = row.optionalInt(6)
      content = row.optionalInt(7)
      otherPath = row.optionalInt(8)
      staleBase = row.optionalInt(9)
      modified = row.optionalInt(10)
      rights = row.rights(from: 11)
      link = row.optionalPath(15)
      isTorn = row.optionalInt(16)
      isSpared = row.optionalInt(17)
      device = row.optionalText(18)
      isInferred = row.optionalInt(19)
    }
  }

  /// After so many ids in a row that cannot be read, the rest of the table is taken to be lost.
  private static let longestGap: Int = 100_000

  private let old: HistoryTransaction
  private let new: HistoryTransaction
  private var result: HistoryStore.Salvaged = HistoryStore.Salvaged()
  /// Versions up to this one were in the sound history before.
  private var lastSoundNumber: Int = 0
  /// The new number of each old version.
  private var numbers: [Int: Int] = [:]
  /// The last content that was copied for each path, which the next one is compressed against.
  private var lastContents: [BytePath: ContentHash] = [:]
  private var paths: Set<BytePath> = []

  init(from old: HistoryTransaction, into new: HistoryTransaction) {
    self.old = old
    self.new = new
  }

  func run() throws -> HistoryStore.Salvaged {
    lastSoundNumber = try new.lastVersionNumber()
    let isNew = lastSoundNumber == 0
    let isMigrated =
      try reading {
        try old.database.int("SELECT 1 FROM pragma_table_info('versions') WHERE name = 'link'")
      } != nil
    let columns = ([Row.firstColumns] + Row.laterColumns.map { isMigrated ? $0 : "NULL" }).joined(
      separator: ", ")
    var (last, gap) = (0, 0)
    while gap < Self.longestGap {
      let next = try reading {
        try old.database.rows(
          "SELECT \(columns) FROM versions WHERE id > ? ORDER BY id LIMIT 1", last, as: Row.init)
      }
      if next?.isEmpty == true { break }
      guard let row = next?.first, row.id > last else {
        last += 1
        gap += 1
        continue
      }
      last = row.id
      gap = 0
      try copy(row, keepingNumber: isNew)
    }
    for path in paths { try joinToLaterVersions(path) }
    try copyCheckpointsAndFolders()
    try new.collectGarbage()
    // A scan finds what has changed since. A cursor from before would miss the versions that have come.
    try new.set(.scannedAt, to: nil)
    try new.set(.epoch, to: Int.random(in: 0..<1 << 48))
    return result
  }

  /// Nil if it cannot be read, or if the old database has no such table.
  private func reading<Result>(_ body: () throws -> Result?) throws -> Result? {
    do {
      return try body()
    } catch is Database.Corruption {
      result.hasUnreadableParts = true
      return nil
    } catch let refusal as Refusal where refusal.code == .system {
      return nil
    }
  }

  private func name(ofPath id: Int?) throws -> BytePath? {
    try reading {
      try old.database.rows("SELECT name FROM paths WHERE id = ?", id) { $0.path(0) }.first
    }
  }

  private func copy(_ row: Row, keepingNumber: Bool) throws {
    // A name that leads out of the container is damage, and a restore would follow it.
    guard let path = try name(ofPath: row.path), !path.isEmpty, !path.isAbsolute,
      !path.components.contains("..")
    else {
      result.lostVersions += 1
      return
    }
    var content: Int?
    if let oldContent = row.content {
      guard let bytes = try reading({ try old.intactContent(id: oldContent) }) else {
        result.lostVersions += 1
        return
      }
      let hash = ContentHash(of: bytes)
      content = try new.store(bytes, hash, after: lastContents[path])
      lastContents[path] = hash
    }
    let other = try name(ofPath: row.otherPath)
    for name in [path, other].compactMap({ $0 }) where paths.insert(name).inserted {
      try new.addPath(name)
    }
    result.versions += 1
    // The sound history has dated the file that it found by its coarse times, which can be a little early.
    try new.database.run(
      """
      UPDATE OR IGNORE versions SET time = ?1 + 1 WHERE event = 'found' AND time BETWEEN ?2 AND ?1 AND id <= ?3
        AND path = (SELECT id FROM paths WHERE name = ?4)
      """, row.time, row.time - .seconds(1), lastSoundNumber, path)
    guard try new.version(of: path, at: row.time)?.timestamp != row.time else { return }
    let number = try new.database.insert(
      """
      INSERT INTO versions (
        id, path, time, event, origin, app, size, content, other_path, stale_base, mtime, is_torn, is_spared,
        device, is_inferred)
      VALUES (?, (SELECT id FROM paths WHERE name = ?), ?, ?, ?, ?, ?, ?, (SELECT id FROM paths WHERE name = ?),
        ?, ?, ?, ?, ?, ?)
      """, keepingNumber ? row.id : nil, path, row.time, row.event, row.origin, row.app, row.size,
      content, other,
      row.staleBase.flatMap { numbers[$0] }, row.modified, row.isTorn, row.isSpared, row.device,
      row.isInferred)
    if let rights = row.rights {
      try new.setMetadata(
        HistoryTransaction.Metadata(rights: rights, link: row.link), of: number)
    }
    numbers[row.id] = number
  }

  /// The sound history has begun with each file as `found`, which now has versions before it.
  private func joinToLaterVersions(_ path: BytePath) throws {
    for found in try new.versions(where: "p.name = ? AND v.event = 'found'", path) {
      guard let earlier = try new.version(of: path, at: found.timestamp - HistoryTransaction.tick)
      else { continue }
      if earlier.hash == found.hash, earlier.size == found.size {
        try new.database.run("DELETE FROM versions WHERE id = ?", found.number)
      } else {
        try new.database.run(
          "UPDATE versions SET event = ? WHERE id = ?",
          earlier.size == nil ? "created" : "modified", found.number)
      }
    }
    guard let head = try new.version(of: path, at: .distantFuture) else {
      try new.database.run("DELETE FROM paths WHERE name = ?", path)
      return
    }
    try new.database.run(
      "UPDATE paths SET head = ?1, size = ?2, stamp = NULL WHERE name = ?3 AND head != ?1",
      head.number, head.size, path)
  }

  private func copyCheckpointsAndFolders() throws {
    var numbers: [Int: Int] = [:]
    for checkpoint in try reading(old.checkpoints) ?? [] {
      let number = try new.nextCheckpointNumber()
      let isTaken = try new.checkpoint(named: checkpoint.name) != nil
      try new.add(
        Checkpoint(
          number: number, name: checkpoint.name + (isTaken ? "~\(number)" : ""),
          kind: checkpoint.kind,
          start: checkpoint.start, end: checkpoint.end, command: checkpoint.command,
          undoes: checkpoint.undoes.flatMap { numbers[$0] }))
      numbers[checkpoint.number] = number
    }
    let folders = try reading {
      try old.database.rows("SELECT \(FolderState.columns), name, time FROM folders") {
        (FolderState($0), $0.path(5), $0.timestamp(6))
      }
    }
    for case (let state?, let name, let time) in folders ?? [] {
      try new.add(state, ofFolder: name, at: time)
    }
  }
}
