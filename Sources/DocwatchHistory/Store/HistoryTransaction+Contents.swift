import DocwatchSystem
import FoundationEssentials

/// Contents, each stored once, and compressed against an earlier one.
///
/// The n-th content of a file has the generation n, and its base is the one whose generation is n
/// without its lowest set bit. So reading any of n contents takes at most log₂ n steps.
extension HistoryTransaction {
  private struct Link {
    let id: Int
    let generation: Int
  }

  private static let largestCheckedBase: Int = 4 << 20

  /// Nil if history has no such content.
  package func content(_ hash: ContentHash) throws -> Data? {
    try contentID(hash).map(content(id:))
  }

  package func content(of version: DocumentVersion) throws -> Data {
    if let content = try version.hash.flatMap(content) { return content }
    let reason =
      version.hasContent
      ? "is no longer in history"
      : version.size == nil ? "is a deletion" : "was too large for its content to be kept"
    throw DocwatchError(
      .notFound, cannot: "read", version.bytePath, "version \(version.id) \(reason)")
  }

  func contentID(_ hash: ContentHash) throws -> Int? {
    try database.int("SELECT id FROM contents WHERE hash = ?", hash.bytes)
  }

  /// Returns the content's id.
  func store(_ content: Data, _ hash: ContentHash, after previous: ContentHash?) throws -> Int {
    if let id = try contentID(hash) { return id }
    let (links, generation) = try linksToBase(after: previous)
    let (data, base) = try pack(content, against: links.last?.id)
    return try insert(
      data, hash, size: content.count, base: base, generation: base == nil ? 0 : generation)
  }

  /// Returns the content's id. Its base must be in history.
  func store(_ content: AppendedContent) throws -> Int {
    try contentID(content.hash)
      ?? insert(
        compressor.compress(content.tail, afterBaseOf: content.base.size), content.hash,
        size: content.size,
        base: contentID(content.base.hash), generation: content.base.generation)
  }

  /// The contents that a file's next one can be built on: its newest, and those from there to the proper base. None if the
  /// newest is small or damaged. To check a large one would cost more than all the rest, so that is left to `check`.
  package func bases(forAppendingTo path: BytePath) throws -> [AppendedContent.Base] {
    guard let newest = try newest(at: path), let size = newest.size,
      size >= AppendedContent.smallestFile,
      try size > Self.largestCheckedBase || intactContent(of: newest) != nil
    else { return [] }
    let (links, generation) = try linksToBase(after: newest.hash)
    return try links.flatMap { link in
      try database.rows(
        "SELECT hash, size FROM contents WHERE id = ? AND size >= ?", link.id,
        Compressor.smallestBase
      ) {
        AppendedContent.Base(
          hash: ContentHash(stored: $0.data(0)), size: $0.int(1), generation: generation)
      }
    }
  }

  /// The chain from a content to the base of the one that follows it, and that one's generation.
  private func linksToBase(after previous: ContentHash?) throws -> (links: [Link], generation: Int)
  {
    let links = try previous.flatMap(contentID).map(chain) ?? []
    let generation = (links.first?.generation ?? -1) + 1
    let base = links.firstIndex { $0.generation <= generation & (generation - 1) }
    return (base.map { Array(links[...$0]) } ?? links, generation)
  }

  private func insert(_ data: Data, _ hash: ContentHash, size: Int, base: Int?, generation: Int)
    throws -> Int
  {
    try database.insert(
      "INSERT INTO contents (hash, size, base, generation, data) VALUES (?, ?, ?, ?, ?)",
      hash.bytes, size, base, generation, data)
  }

  /// Replaces the stored copy of this content if it is damaged. Else a new version would point at
  /// bytes that cannot be read.
  func repairIfDamaged(_ content: Data, _ hash: ContentHash) throws {
    guard let id = try contentID(hash), try intactContent(id: id) == nil else { return }
    try database.run(
      "UPDATE contents SET base = NULL, size = ?, data = ? WHERE id = ?", content.count,
      compressor.compress(content), id)
  }

  /// Deletes the contents that nothing needs, after giving those built on them other bases.
  func collectGarbage() throws {
    let query = """
      SELECT id FROM contents c WHERE NOT EXISTS (SELECT 1 FROM versions WHERE content = c.id)
        AND hash NOT IN (SELECT hash FROM pins)
        AND hash NOT IN (SELECT hash FROM conflicts WHERE hash IS NOT NULL) ORDER BY id
      """
    let unused = try database.rows(query) { $0.int(0) }
    let isUnused = Set(unused)
    let orphans = try unused.flatMap { id in
      try database.rows("SELECT id FROM contents WHERE base = ?", id) { $0.int(0) }
    }
    // The oldest survivor of a chain that has lost its start is the others' new start.
    var starts: [Int: Int] = [:]
    for id in orphans.filter({ !isUnused.contains($0) }).sorted() {
      // What is already damaged cannot be saved, and must not hold up the rest.
      guard let content = try intactContent(id: id) else { continue }
      let links = try chain(id).dropFirst().map(\.id)
      let base = links.first { !isUnused.contains($0) } ?? links.last.flatMap { starts[$0] }
      if base == nil, let start = links.last { starts[start] = id }
      let (data, usedBase) = try pack(content, against: base)
      try database.run("UPDATE contents SET base = ?, data = ? WHERE id = ?", usedBase, data, id)
    }
    for id in unused { try database.run("DELETE FROM contents WHERE id = ?", id) }
  }

  /// What is wrong in a database that SQLite finds sound.
  func faults(_ progress: WorkProgress.Handler) throws -> [String] {
    let ids = try database.rows("SELECT id FROM contents") { $0.int(0) }
    let damaged = try ids.enumerated().count { index, id in
      progress(WorkProgress("Checking contents", count: (index, ids.count)))
      return try intactContent(id: id) == nil
    }
    let missing = try database.int(
      "SELECT count(*) FROM versions WHERE content NOT IN (SELECT id FROM contents)")
    let headless = try database.int(
      "SELECT count(*) FROM paths WHERE head NOT IN (SELECT id FROM versions)")
    return [
      (damaged, "damaged contents"), (missing ?? 0, "versions whose content is missing"),
      (headless ?? 0, "files whose newest version is missing"),
    ].filter { $0.0 > 0 }.map { "\($0.1): \($0.0)" }
  }

  /// Nil if it is damaged.
  func intactContent(id: Int) throws -> Data? {
    do {
      return try content(id: id)
    } catch let refusal as Refusal where refusal.code == .damaged {
      return nil
    }
  }

  /// Nil if it has none, or if that is damaged.
  func intactContent(of version: DocumentVersion) throws -> Data? {
    try version.hash.flatMap(contentID).flatMap(intactContent)
  }

  private func content(id: Int) throws -> Data {
    var (content, base, hash) = (Data(), Data(), Data())
    for link in try chain(id).reversed() {
      swap(&content, &base)
      hash = try expand(link.id, against: base, into: &content)
    }
    guard ContentHash(of: content).bytes == hash else { throw Refusal.damagedContent }
    return content
  }

  /// One step along a chain. Returns the hash that the result should have.
  func expand(_ id: Int, against base: Data, into content: inout Data) throws -> Data {
    try database.rows("SELECT data, size, hash FROM contents WHERE id = ?", id) { row in
      guard 0...HistoryLimits.largestFileSize ~= row.int(1) else { throw Refusal.damagedContent }
      try compressor.expand(row.data(0), against: base, size: row.int(1), into: &content)
      return row.data(2)
    }.first ?? Data()
  }

  /// The content, its base, and so on. A base is always the older, so damage cannot make a circle.
  private func chain(_ id: Int) throws -> [Link] {
    let query = """
      WITH RECURSIVE chain (id, base, generation) AS (
        SELECT id, base, generation FROM contents WHERE id = ?
        UNION ALL SELECT c.id, c.base, c.generation FROM contents c JOIN chain
          ON c.id = chain.base AND c.id < chain.id)
      SELECT id, generation FROM chain
      """
    return try database.rows(query, id) { Link(id: $0.int(0), generation: $0.int(1)) }
  }

  /// A content that gains little from its base stands alone.
  private func pack(_ content: Data, against base: Int?) throws -> (data: Data, base: Int?) {
    guard let base, let earlier = try intactContent(id: base) else {
      return (try compressor.compress(content), nil)
    }
    let delta = try compressor.compress(content, against: earlier)
    if delta.count < content.count / 16 { return (delta, base) }
    let alone = try compressor.compress(content)
    return delta.count < alone.count * 3 / 4 ? (delta, base) : (alone, nil)
  }
}
