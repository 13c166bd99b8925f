import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Copies the versions of a damaged database into a sound one, which may have later ones already.
///
/// It reads rows by their ids alone, so that no index is needed, and steps over those that fail.
final class Salvage {
  /// A version as its row has it.
  private struct Row {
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

    /// The columns of `SELECT *`. Those that an earlier release lacks read as NULL.
    init(_ row: Database.Row) {
      func number(_ column: Int32) -> UInt32? {
        row.optionalInt(column).map { UInt32(truncatingIfNeeded: $0) }
      }
      (path, time, event, origin) = (row.int(1), row.timestamp(2), row.text(3), row.text(4))
      (app, size, content) = (row.optionalText(5), row.optionalInt(6), row.optionalInt(7))
      (otherPath, staleBase, modified) = (
        row.optionalInt(9), row.optionalInt(10), row.optionalInt(11)
      )
      rights = number(8).map {
        AccessRights(
          permissions: $0, owner: number(12), group: number(13),
          accessList: row.isNull(14) ? nil : [UInt8](row.data(14)))
      }
      (link, isTorn, isSpared) = (row.optionalPath(15), row.optionalInt(16), row.optionalInt(17))
    }
  }

  /// After so many ids in a row that cannot be read, the rest of the table is taken to be lost.
  private static let longestGap: Int = 100_000

  private let old: HistoryTransaction
  private let new: HistoryTransaction
  private var result: HistoryStore.Salvaged = HistoryStore.Salvaged()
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
    let isNew = try new.lastVersionNumber() == 0
    var (last, gap) = (0, 0)
    while gap < Self.longestGap {
      let next = try reading {
        try old.database.rows("SELECT * FROM versions WHERE id > ? ORDER BY id LIMIT 1", last) {
          (id: $0.int(0), row: Row($0))
        }
      }
      if next?.isEmpty == true { break }
      guard let (id, row) = next?.first, id > last else {
        (last, gap) = (last + 1, gap + 1)
        continue
      }
      (last, gap) = (id, 0)
      try copy(row, numbered: id, keepingNumber: isNew)
    }
    for path in paths { try joinUp(path) }
    try copyCheckpointsAndFolders(keepingNumbers: isNew)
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

  private func copy(_ row: Row, numbered id: Int, keepingNumber: Bool) throws {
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
    // The sound history has found the file as it was last saved.
    guard try new.version(of: path, at: row.time)?.timestamp != row.time else { return }
    let number = try new.database.insert(
      """
      INSERT INTO versions (
        id, path, time, event, origin, app, size, content, other_path, stale_base, mtime, is_torn, is_spared)
      VALUES (?, (SELECT id FROM paths WHERE name = ?), ?, ?, ?, ?, ?, ?, (SELECT id FROM paths WHERE name = ?),
        ?, ?, ?, ?)
      """, keepingNumber ? id : nil, path, row.time, row.event, row.origin, row.app, row.size,
      content, other,
      row.staleBase.flatMap { numbers[$0] }, row.modified, row.isTorn, row.isSpared)
    if let rights = row.rights {
      try new.setSurroundings(
        HistoryTransaction.Surroundings(rights: rights, link: row.link), of: number)
    }
    numbers[id] = number
  }

  /// The sound history has begun with each file as `found`, which now has versions before it.
  private func joinUp(_ path: BytePath) throws {
    for found in try new.versions(where: "p.name = ? AND v.event = 'found'", path) {
      guard let earlier = try found.parent.flatMap(Int.init).flatMap(new.version) else { continue }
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

  private func copyCheckpointsAndFolders(keepingNumbers: Bool) throws {
    let keepsNumbers = try keepingNumbers && new.checkpoints().isEmpty
    for checkpoint in try reading(old.checkpoints) ?? []
    where try new.checkpoint(named: checkpoint.name) == nil {
      try new.add(checkpoint, number: keepsNumbers ? checkpoint.number : nil)
    }
    let folders = try reading {
      try old.database.rows("SELECT * FROM folders") {
        ($0.path(0), $0.timestamp(1), $0.rights(from: 2))
      }
    }
    for case (let folder, let time, let rights?) in folders ?? [] {
      try new.add(rights, ofFolder: folder, at: time)
    }
  }
}
