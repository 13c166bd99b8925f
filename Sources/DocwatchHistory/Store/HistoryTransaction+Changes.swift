import DocwatchMerge
import DocwatchSystem

/// The files that have changed since a cursor, each once.
package struct ChangePage: Sendable {
  package struct Change: Sendable {
    /// `created`, `modified` or `deleted`.
    package let event: DocumentVersion.Event
    package let version: DocumentVersion
  }

  package let changes: [Change]
  /// Where to go on from.
  package let cursor: String
  package let hasMore: Bool
}

/// A cursor is `EPOCH-POSITION-SEEN`: which history, the last version reported, and the last that
/// the history had at that time. The two differ between the pages of one answer, where `-START`
/// follows: the position before the first page.
extension HistoryTransaction {
  /// The cursor before anything, and the one after everything so far.
  package static let firstCursor: String = "0"
  package static let lastCursor: String = "now"

  package func changes(since cursor: String, limit: Int) throws -> ChangePage {
    let epoch = String(try fact(.epoch) ?? 0, radix: 16)
    let last = try lastVersionNumber()
    let (position, start) = try position(of: cursor, epoch: epoch, last: last)
    let heads = try versions(
      where: "p.head > ?1 AND v.id = p.head ORDER BY p.head LIMIT ?2", position, limit)
    let changes = try heads.map { head in
      let born = try database.int("SELECT born FROM paths WHERE name = ?", head.bytePath) ?? 0
      let event: DocumentVersion.Event =
        head.size == nil ? .deleted : born > start ? .created : .modified
      return ChangePage.Change(event: event, version: head)
    }
    let hasMore = heads.count == limit
    let next =
      hasMore ? "\(epoch)-\(heads[limit - 1].number)-\(last)-\(start)" : "\(epoch)-\(last)-\(last)"
    return ChangePage(changes: changes, cursor: next, hasMore: hasMore)
  }

  private func position(of cursor: String, epoch: String, last: Int) throws -> (Int, start: Int) {
    if cursor == Self.firstCursor { return (0, 0) }
    if cursor == Self.lastCursor { return (last, last) }
    let parts = cursor.split(separator: "-", omittingEmptySubsequences: false)
    guard (3...4).contains(parts.count), let position = Int(parts[1]), let seen = Int(parts[2]),
      let start = parts.count == 4 ? Int(parts[3]) : position
    else {
      throw DocwatchError(
        .invalidCursor, cannot: "use the cursor", BytePath(cursor),
        "give 0, now, or one from an earlier answer")
    }
    guard parts[0] == epoch, seen <= last, seen >= (try fact(.horizon) ?? 0) else {
      throw DocwatchError(
        .expiredCursor, cannot: "use the cursor", BytePath(cursor),
        "it is too old, or from another history; start again from 0")
    }
    return (position, start)
  }
}
