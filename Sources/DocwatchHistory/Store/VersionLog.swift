import DocwatchSystem

/// The versions that `docwatch log` lists, newest first. They come a page at a time, so that neither memory nor a
/// transaction grows with the length of the history.
package struct VersionLog {
  /// The versions at one path between two times.
  private struct Span {
    let path: BytePath
    let after: Timestamp
    let before: Timestamp
  }

  private enum Source {
    /// The one that ends last comes first.
    case file([Span])
    /// A condition on `?1`, which is the folder.
    case folder(BytePath, condition: String)
  }

  /// A folder with more versions is listed by going through all of history in order, and not sorted for each page.
  private static let mostSorted: Int = 20_000
  private static let restOfLog: String =
    "v.time > ?2 AND (v.time, v.id) < (?3, ?4) ORDER BY v.time DESC, v.id DESC LIMIT ?5"

  private let source: Source
  /// The last version that has been listed.
  private var last: (time: Timestamp, number: Int) = (.distantFuture, .max)

  /// The versions at a path after a time, and those that their files had under earlier names.
  package init(
    ofFile path: BytePath, after start: Timestamp = .distantPast, in history: HistoryTransaction
  ) throws {
    var spans = [Span(path: path, after: start, before: .distantFuture)]
    var (followed, index): (Set<Int>, Int) = ([], 0)
    while index < spans.count {
      let renames = try history.versions(
        where: "p.name = ?1 AND v.time > ?2 AND v.time < ?3 AND v.event = 'renamed'",
        spans[index].path, spans[index].after, spans[index].before)
      for rename in renames where followed.insert(rename.number).inserted {
        guard let source = rename.otherPath else { continue }
        // Before an earlier move, the old name was another file's.
        let move = try history.versions(
          where: "p.name = ?1 AND v.time < ?2 AND v.event = 'moved' ORDER BY v.time DESC LIMIT 1",
          source, rename.timestamp)
        spans.append(
          Span(path: source, after: move.first?.timestamp ?? .distantPast, before: rename.timestamp)
        )
      }
      index += 1
    }
    source = .file(spans.sorted { $0.before > $1.before })
  }

  /// The versions of all files in a folder.
  package init(ofFolder folder: BytePath, in history: HistoryTransaction) throws {
    let isWithin = HistoryTransaction.isWithin
    let count =
      "SELECT count(*) FROM (SELECT 1 FROM paths p JOIN versions v ON v.path = p.id WHERE \(isWithin) LIMIT ?2)"
    let isLarge =
      try folder.isEmpty || history.database.int(count, folder, Self.mostSorted) == Self.mostSorted
    // A `+` keeps SQLite from using the index of the names.
    source = .folder(folder, condition: isLarge ? "+\(isWithin)" : isWithin)
  }

  /// Empty at the end.
  package mutating func nextPage(limit: Int, in history: HistoryTransaction) throws
    -> [DocumentVersion]
  {
    guard limit > 0 else { return [] }
    var page: [DocumentVersion] = []
    switch source {
    case .folder(let folder, let condition):
      page = try history.versions(
        where: "\(condition) AND v.event != 'moved' AND \(Self.restOfLog)", folder,
        Timestamp.distantPast, last.time, last.number, limit)
    case .file(let spans):
      var listed: Set<Int> = []
      for span in spans where span.after < last.time {
        if page.count >= limit, span.before <= page[limit - 1].timestamp { break }
        let end = last.time < span.before ? last : (span.before, 0)
        page += try history.versions(
          where: "p.name = ?1 AND \(Self.restOfLog)", span.path, span.after, end.0, end.1, limit
        )
        .filter { listed.insert($0.number).inserted }
        if page.count >= limit { page = Array(Self.inOrder(page).prefix(limit)) }
      }
      page = Self.inOrder(page)
    }
    if let version = page.last { last = (version.timestamp, version.number) }
    return page
  }

  private static func inOrder(_ versions: [DocumentVersion]) -> [DocumentVersion] {
    versions.sorted { ($0.timestamp, $0.number) > ($1.timestamp, $1.number) }
  }
}

extension HistoryTransaction {
  /// All of a file's `VersionLog` at once.
  package func log(ofFile path: BytePath, after start: Timestamp = .distantPast) throws
    -> [DocumentVersion]
  {
    var log = try VersionLog(ofFile: path, after: start, in: self)
    return try log.nextPage(limit: .max, in: self)
  }
}
