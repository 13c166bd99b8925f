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
  /// created, or `a.tmp` is created and renamed to `a`.
  package func differences(from start: Timestamp, to end: Timestamp) throws -> [FileDifference] {
    let window = "v.time > ?1 AND v.time <= ?2"
    let touched = try database.rows(
      "SELECT name FROM paths WHERE id IN (SELECT path FROM versions v WHERE \(window))", start, end
    ) { $0.path(0) }
    var before: [BytePath: DocumentVersion] = [:]
    for path in touched { before[path] = try file(at: path, at: start) }
    // For each place, the path that its file had at the start.
    var origins = before.mapValues(\.bytePath)
    for rename in try versions(
      where: "\(window) AND v.event = 'renamed' ORDER BY v.time, v.id", start, end)
    {
      if let source = rename.otherPath, let origin = origins.removeValue(forKey: source) {
        origins[rename.bytePath] = origin
      }
    }
    let present = try touched.compactMap { path in
      try file(at: path, at: end).map {
        FileDifference(before: origins[path].flatMap { before.removeValue(forKey: $0) }, after: $0)
      }
    }
    return (before.values.map { FileDifference(before: $0, after: nil) } + present)
      .filter { $0.isRename || $0.hasOtherContent || $0.hasOtherRights || $0.hasOtherLink }
      .sorted { ($0.path, $0.after == nil ? 0 : 1) < ($1.path, $1.after == nil ? 0 : 1) }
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
