import DocwatchSystem

/// One file at two times, wherever it was. It is nil at a time when there was no such file.
package struct FileDifference: Sendable {
  package let before: DocumentVersion?
  package let after: DocumentVersion?

  package init(before: DocumentVersion?, after: DocumentVersion?) {
    self.before = before
    self.after = after
  }

  /// Where it was last.
  package var path: BytePath { after?.bytePath ?? before?.bytePath ?? "" }
  package var isRename: Bool { before != nil && before?.bytePath != path }

  /// Without contents, two versions can only be taken to differ, unless one is the other's rename.
  package var hasOtherContent: Bool {
    before?.hash != after?.hash || before?.size != after?.size
      || (after?.hasContent == false && before?.modified != after?.modified)
  }

  package var hasOtherRights: Bool {
    guard let old = before?.rights, let new = after?.rights else { return false }
    return old.owner == nil || new.owner == nil ? old.permissions != new.permissions : old != new
  }

  /// The first release did not record whether a file was a link.
  package var hasOtherLink: Bool { before?.rights?.owner != nil && before?.link != after?.link }
}

extension HistoryTransaction {
  /// What became of each file that changed after `start` and up to `end`, by path.
  ///
  /// A new file that takes a file's place counts as that file. This is how editors save: `a` is deleted and
  /// created, or `a.tmp` is created and renamed to `a`. With `allowingBackups` that holds even if the old one lives
  /// on, as after `mv a a.old; echo new > a`. It is then `a.old` that is new.
  package func differences(from start: Timestamp, to end: Timestamp, allowingBackups: Bool) throws
    -> [FileDifference]
  {
    let window = "v.time > ?1 AND v.time <= ?2"
    let touched = try database.rows(
      "SELECT name FROM paths WHERE id IN (SELECT path FROM versions v WHERE \(window))", start, end
    ) { $0.path(0) }
    var (before, after): ([BytePath: DocumentVersion], [BytePath: DocumentVersion]) = ([:], [:])
    for path in touched {
      before[path] = try file(at: path, at: start)
      after[path] = try file(at: path, at: end)
    }
    // For each place, the path that its file had at the start.
    var startPaths = before.mapValues(\.bytePath)
    for rename in try versions(
      where: "\(window) AND v.event = 'renamed' ORDER BY v.time, v.id", start, end)
    {
      if let source = rename.otherPath, let path = startPaths.removeValue(forKey: source) {
        startPaths[rename.bytePath] = path
      }
    }
    if allowingBackups { Self.keepRefilledPaths(in: &startPaths, before: before, after: after) }
    Self.findSwaps(in: &startPaths, before: before, after: after)
    let present = after.map { path, version in
      FileDifference(
        before: startPaths[path].flatMap { before.removeValue(forKey: $0) }, after: version)
    }
    return (before.values.map { FileDifference(before: $0, after: nil) } + present)
      .filter { $0.isRename || $0.hasOtherContent || $0.hasOtherRights || $0.hasOtherLink }
      .sorted { ($0.path, $0.after == nil ? 0 : 1) < ($1.path, $1.after == nil ? 0 : 1) }
  }

  /// Whether history had this content by that time, at any path.
  package func had(_ content: ContentHash, by time: Timestamp) throws -> Bool {
    try database.int(
      "SELECT 1 FROM versions WHERE content = ? AND +time <= ? LIMIT 1", contentID(content), time)
      != nil
  }

  private static func keepRefilledPaths(
    in startPaths: inout [BytePath: BytePath], before: [BytePath: DocumentVersion],
    after: [BytePath: DocumentVersion]
  ) {
    let places = Dictionary(startPaths.map { ($1, $0) }, uniquingKeysWith: min)
    for first in after.keys {
      // Logs that are rotated make a chain.
      var next: BytePath? = first
      while let path = next, startPaths[path] == nil, before[path] != nil, after[path] != nil {
        next = places[path]
        if let next { startPaths[next] = nil }
        startPaths[path] = path
      }
    }
  }

  /// Files that have changed places are recorded as edits, unless the daemon saw each step. Their contents tell.
  private static func findSwaps(
    in startPaths: inout [BytePath: BytePath], before: [BytePath: DocumentVersion],
    after: [BytePath: DocumentVersion]
  ) {
    let edited = before.values.filter {
      startPaths[$0.bytePath] == $0.bytePath && $0.link == nil
        && after[$0.bytePath]?.hash != $0.hash
    }
    var holders = Dictionary(grouping: edited.filter(\.hasContent), by: \.hash).filter {
      $1.count == 1
    }.mapValues(\.[0].bytePath)
    for first in edited.map(\.bytePath) {
      var ring = [first]
      while let source = after[ring[ring.count - 1]].flatMap({
        holders.removeValue(forKey: $0.hash)
      }) {
        ring.append(source)
        if source == first { break }
      }
      guard ring.count > 2, ring.last == first else { continue }
      for (place, source) in zip(ring, ring.dropFirst()) { startPaths[place] = source }
    }
  }

  /// The origins of a path's versions after `start` and up to `end`.
  package func origins(at path: BytePath, from start: Timestamp, to end: Timestamp) throws
    -> Set<DocumentVersion.Origin>
  {
    let query = """
      SELECT DISTINCT origin FROM versions
      WHERE path = (SELECT id FROM paths WHERE name = ?) AND time > ? AND time <= ?
      """
    return Set(
      try database.rows(query, path, start, end) { DocumentVersion.Origin(description: $0.text(0)) }
    )
  }

  /// Nil if no file was there then.
  private func file(at path: BytePath, at time: Timestamp) throws -> DocumentVersion? {
    try version(of: path, at: time).flatMap { $0.size == nil ? nil : $0 }
  }
}
