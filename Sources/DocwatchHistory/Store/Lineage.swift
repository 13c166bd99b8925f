import DocwatchSystem

/// A walk back through one file's versions, and through its renames. It goes a page at a time, so that
/// neither memory nor a transaction grows with the length of the history.
package struct Lineage {
  /// As little of a version as a search needs.
  package struct Step {
    package let number: Int
    package let time: Timestamp
    /// When it was replaced; nil for the newest.
    package let until: Timestamp?
    /// Whether a file was there.
    package let exists: Bool
    /// The id of its content, for a `TextReader`.
    package let content: Int?
  }

  private static let pageSize: Int = 128

  private let includesReplaced: Bool
  /// Where to go on, the next last: a path, and the time of the version after those that are left there.
  private var pending: [(path: BytePath, before: Timestamp)]
  private var isAtStart: Bool = true

  /// `includesReplaced` adds the files over which this one was renamed. `from` is the newest time wanted.
  package init(of path: BytePath, from start: Timestamp = .distantFuture, includesReplaced: Bool) {
    self.includesReplaced = includesReplaced
    pending = [(path, start + HistoryTransaction.tick)]
  }

  package var isAtEnd: Bool { pending.isEmpty }

  package mutating func nextPage(in transaction: HistoryTransaction) throws -> [Step] {
    guard let (path, before) = pending.popLast() else { return [] }
    // A move whose other end is no longer in history leads nowhere, so its file is still this path's.
    let query = """
      SELECT v.id, v.time, v.size, v.content,
        iif(v.event = 'renamed', (SELECT name FROM paths WHERE id = v.other_path), NULL),
        v.event = 'moved' AND EXISTS (SELECT 1 FROM versions WHERE path = v.other_path AND time = v.time)
      FROM versions v WHERE v.path = (SELECT id FROM paths WHERE name = ?1) AND v.time < ?2
      ORDER BY v.time DESC LIMIT \(Self.pageSize)
      """
    var until = isAtStart ? nil : before
    isAtStart = false
    let rows = try transaction.database.rows(query, path, before) { row in
      defer { until = row.timestamp(1) }
      let step = Step(
        number: row.int(0), time: row.timestamp(1), until: until, exists: !row.isNull(2),
        content: row.optionalInt(3))
      return (step: step, source: row.optionalPath(4), hasLeft: row.int(5) != 0)
    }
    var steps: [Step] = []
    for row in rows {
      if row.hasLeft { return steps }
      steps.append(row.step)
      guard let source = row.source else { continue }
      if includesReplaced { pending.append((path, row.step.time)) }
      pending.append((source, row.step.time))
      return steps
    }
    if rows.count == Self.pageSize, let last = steps.last { pending.append((path, last.time)) }
    return steps
  }
}
