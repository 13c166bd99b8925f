import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// Telling a stale save from an edit. No program says which version it started from, so that is guessed:
///
/// - `a`, `a b`, `x a`: the save is closer to an earlier version than to the one that it replaces.
/// - `a`, `a b c`, `a x y`: it is not, but the words that the replaced version brought are gone.
/// - `a`, `a b`, `a`: if all three are a person's, that is an undo. If an app wrote `a b`, it is stale.
/// - Whatever git checks out is meant.
extension HistoryTransaction {
  private struct Earlier {
    let id: Int
    let content: Int
    var origin: String
  }

  /// How many earlier versions are compared: in all, and beyond the closest so far.
  private static let maximumCandidates: Int = 500
  private static let candidatesPastClosest: Int = 8
  /// How many bytes the comparisons for one save may read.
  private static let budget: Int = 32 << 20

  /// For a version that has just been recorded, or has got another one before it.
  func updateOverwriteFlags(_ number: Int, holding new: Data) throws {
    guard let successor = try version(number), successor.event == .modified else { return }
    // What has come back is not lost.
    try database.run(
      """
      UPDATE versions INDEXED BY overwritten SET stale_base = NULL WHERE stale_base IS NOT NULL
        AND (path, content) = (SELECT path, content FROM versions WHERE id = ?)
      """, number)
    if successor.origin == .external { try flagIfStale(successor, holding: new) }
  }

  /// For a version whose writer has become known: what replaced it may have been no undo after all.
  func reviewSuccessor(of version: DocumentVersion) throws {
    guard let next = try self.version(of: version.bytePath, after: version.timestamp),
      next.event == .modified, next.origin == .external, let content = try intactContent(of: next)
    else { return }
    try flagIfStale(next, holding: content)
  }

  /// Flags the version before `save` if that seems not to have seen it.
  func flagIfStale(_ save: DocumentVersion, holding new: Data) throws {
    guard new.count < Self.budget else { return }
    let earlier = try versionsWithContent(before: save)
    guard earlier.count > 1, let base = try startingPoint(of: new, by: save.origin, among: earlier)
    else { return }
    if save.origin == .external, let modified = save.modified,
      git.hasWritten(record.root.appending(save.bytePath), size: new.count, modified: modified)
    {
      return
    }
    // Git writes a conflict without an entry in its index, and settling one takes text out on purpose.
    if git.isInRepository(record.root.appending(save.bytePath)),
      try [new, intactContent(id: earlier[0].content)].contains(where: {
        FileDiff.hasMarkers([UInt8]($0 ?? Data()))
      })
    {
      return
    }
    try flagOverwrite(of: earlier[0].id, base: base.id)
  }

  /// Newest first, as far back as each has its content.
  private func versionsWithContent(before save: DocumentVersion) throws -> [Earlier] {
    let query = """
      SELECT id, content, origin FROM versions WHERE path = (SELECT path FROM versions WHERE id = ?1)
        AND time < ?2 ORDER BY time DESC LIMIT \(Self.maximumCandidates)
      """
    let found = try database.rows(query, save.number, save.timestamp) { row in
      row.optionalInt(1).map { Earlier(id: row.int(0), content: $0, origin: row.text(2)) }
    }
    var distinct: [Earlier] = []
    for case let version? in found.prefix(while: { $0 != nil }) {
      // A change of permissions repeats a content. Of such a run, the oldest tells who wrote it.
      if version.content == distinct.last?.content {
        distinct[distinct.count - 1].origin = version.origin
      } else {
        distinct.append(version)
      }
    }
    return distinct
  }

  /// The version that a stale save has started from; nil if the save does not seem stale.
  private func startingPoint(
    of new: Data, by writer: DocumentVersion.Origin, among earlier: [Earlier]
  ) throws -> Earlier? {
    // Without words, nothing tells one writer's own saves from stale ones.
    let isText = FileDiff.isText([UInt8](new))
    guard isText || earlier.contains(where: { $0.origin != writer.description }),
      let closest = try closest(to: new, among: earlier),
      closest.index > 0 || closest.distance > 0
    else { return nil }
    let start = max(closest.index, 1)
    let isOverAnother = earlier[..<start].contains { $0.origin != writer.description }
    if closest.index > 0, isOverAnother { return earlier[start] }

    guard isText, let base = try intactContent(id: earlier[start].content),
      let replaced = try intactContent(id: earlier[0].content),
      let evidence = WordEvidence(base: base, replaced: replaced, new: new)
    else { return nil }
    guard isOverAnother || evidence.hasWordsOfItsOwn else { return nil }
    if closest.index > 0 { return earlier[start] }
    guard isOverAnother || evidence.isPureAddition, let words = evidence.newWords() else {
      return nil
    }
    // People do rewrite what they have just typed, so it takes more to doubt them.
    let isStale = isOverAnother ? 4 * words.gone > words.count : words.gone >= max(words.count, 2)
    return isStale ? earlier[start] : nil
  }

  private func closest(to new: Data, among earlier: [Earlier]) throws -> (
    index: Int, distance: Int
  )? {
    var closest: (index: Int, distance: Int)?
    var spent = 0
    for (index, candidate) in earlier.enumerated() {
      guard index <= (closest?.index ?? 0) + Self.candidatesPastClosest, spent < Self.budget,
        closest?.distance != 0, let old = try intactContent(id: candidate.content)
      else { break }
      spent += old.count + new.count
      let distance = Resemblance.distance(old, new)
      if distance < closest?.distance ?? .max { closest = (index, distance) }
    }
    return closest
  }
}
