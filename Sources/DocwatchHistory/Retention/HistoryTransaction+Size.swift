import DocwatchSystem

/// Who holds the space in a history that has met its size limit.
package struct SpaceReport: Sendable {
  package struct Holder: Sendable {
    package let path: BytePath
    /// In bytes, as stored. Content that two files share counts for both.
    package let size: Int
    package let isDeleted: Bool
  }

  /// When the limit last dropped versions; nil if it had none that it could drop.
  package let limitedAt: Timestamp?
  package let droppedVersions: Int
  /// The largest first.
  package let holders: [Holder]
  /// The number of deleted files, and what they hold together.
  package let deleted: (files: Int, size: Int)
  package let hasCheckpoints: Bool
}

/// Keeping within the size limit.
extension HistoryTransaction {
  private static let listedHolders: Int = 5

  /// Nil unless the history is past its limit, or has dropped versions for it that would else be there.
  package func spaceReport() throws -> SpaceReport? {
    let limitedAt = try fact(.limitedAt).map(Timestamp.init).flatMap {
      $0 > .now - record.limits.age ? $0 : nil
    }
    guard try limitedAt != nil || usedSize() > record.limits.size else { return nil }
    let query = """
      SELECT p.name, h.event = 'deleted', (SELECT count(*) FROM versions WHERE path = p.id) * \(Self.rowSize) + (
        SELECT total(length(data)) FROM contents WHERE id IN (SELECT content FROM versions WHERE path = p.id))
      FROM paths p JOIN versions h ON h.id = p.head ORDER BY 3 DESC
      """
    let all = try database.rows(query) {
      SpaceReport.Holder(path: $0.path(0), size: $0.int(2), isDeleted: $0.int(1) != 0)
    }
    let deleted = all.filter(\.isDeleted)
    return SpaceReport(
      limitedAt: limitedAt, droppedVersions: limitedAt == nil ? 0 : try fact(.limitedVersions) ?? 0,
      holders: Array(all.prefix(Self.listedHolders)),
      deleted: (deleted.count, deleted.reduce(0) { $0 + $1.size }),
      hasCheckpoints: try !checkpoints().isEmpty)
  }

  func usedSize() throws -> Int {
    try database.int(
      """
      SELECT (page_count - freelist_count) * page_size
      FROM pragma_page_count, pragma_freelist_count, pragma_page_size
      """) ?? 0
  }

  /// Goes a tenth below the limit, so that it is a while until the next time. Older versions can
  /// always have a tenth, or a folder of large files would have no history at all.
  func shrink(to limit: Int) throws {
    guard try usedSize() > limit else {
      // The limit has been raised, or room has been made.
      if try usedSize() < limit / 2 { try noteLimit(dropping: nil) }
      return
    }
    while case let excess = try usedSize() - limit / 10 * 9, excess > 0 {
      let candidates = try heaviestFirst(replacedVersions())
      var toFree = min(excess, candidates.reduce(0) { $0 + $1.storedSize } - limit / 10)
      let chosen = candidates.prefix { version in
        defer { toFree -= version.storedSize }
        return toFree > 0
      }
      if chosen.isEmpty { return }
      try drop(chosen)
      try dropFlagsWithoutBase()
      try collectGarbage()
      try noteLimit(dropping: chosen.count)
    }
  }

  /// Nil says that the limit no longer bites.
  func noteLimit(dropping count: Int?) throws {
    try set(.limitedAt, to: count.map { _ in Timestamp.now.nanoseconds })
    try set(.limitedVersions, to: count.map { try $0 + (fact(.limitedVersions) ?? 0) })
  }

  /// The order in which to drop them: always the oldest version of the path that then holds the most.
  private func heaviestFirst(_ versions: [Replaced]) -> [Replaced] {
    var held: [Int: Int] = [:]
    let weighed = versions.reversed().map { version in
      held[version.path, default: 0] += version.storedSize
      return (version: version, weight: held[version.path, default: 0])
    }
    return weighed.sorted { $0.weight > $1.weight }.map(\.version)
  }
}
