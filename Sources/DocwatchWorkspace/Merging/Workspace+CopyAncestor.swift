import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Finding what a document and its conflict copy started from.
extension Workspace {
  /// What both sides started from: as history has recorded it, or else as the contents show.
  func ancestor(of conflict: Conflict, seen: JudgedReading, document: Data) throws -> Data? {
    try base(of: conflict) ?? mergeByInference(conflict, seen: seen, document: document).base
  }

  func base(of conflict: Conflict) throws -> Data? {
    try origins(of: conflict)?.base.flatMap { hash in try store.read { try $0.content(hash) } }
  }

  func timeline(of file: BytePath) throws -> [DocumentVersion] {
    guard store.exists else { return [] }
    return try store.read { try $0.timeline(of: historyPath(of: file), from: .distantPast) }
  }

  func mergeByInference(_ conflict: Conflict, seen: JudgedReading, document: Data) throws
    -> Fork.Outcome
  {
    let syntax = editor.syntax(of: conflict.document)
    let fork = Fork(document, against: seen.content, syntax: syntax)
    let (hash, time) = (ContentHash(of: seen.content), seen.stamp.modified)
    let recorded = try versionsUpToOwnSide(of: conflict)
    let all = PastVersion.all(in: recorded)
    // If the copy's version has been in the file here, what follows it in history is the other side.
    let own = all.lastIndex { $0.hash == hash && $0.modified == time }
    // It is no ancestor of the file if a delivery has taken its place.
    let hasLost =
      try origins(of: conflict) != nil
      || own.flatMap { recorded.dropFirst($0 + 1).first }?.isOwn == false
    let earlier = all.prefix(own.map { $0 + (hasLost ? 0 : 1) } ?? max(all.count - 1, 0))
    let versions = earlier.filter { $0.modified <= time + Timestamp.coarsestStep }
    if versions.isEmpty {
      // A line that both sides had is no addition of the copy's, even if the document has changed it since.
      let side =
        try all.last?.hash.flatMap { hash in try store.read { try $0.content(hash) } } ?? document
      let first = Fork(side, against: seen.content, syntax: syntax)
        .mergeWithoutAncestor(areBothNew: all.first?.wasSeenCreated == true)
      return side == document ? first : first.base.map(fork.merge(from:)) ?? fork.unmerged()
    }
    let candidates = try store.read { try PastVersion.candidates(versions, content: $0.content) }
    return own == nil
      ? fork.merge(inferringFrom: candidates) : fork.merge(inferringFrom: [], candidates)
  }

  /// The document's versions up to the one that conflicts with the copy. With later merges or edits among them, that
  /// one would pass for an ancestor, and its additions for what the copy has deleted.
  private func versionsUpToOwnSide(of conflict: Conflict) throws -> [DocumentVersion] {
    let versions = try timeline(of: conflict.document).filter(\.hasContent)
    if let side = try origins(of: conflict)?.mine.hash,
      let index = versions.lastIndex(where: { $0.hash == side })
    {
      return Array(versions[...index])
    }
    guard let arrival = try timeline(of: conflict.copy).last(where: { $0.event != .modified }),
      arrival.hasContent
    else { return versions }
    let latest = arrival.timestamp + Timestamp.coarsestStep
    return versions.prefix { version in
      // The side itself can arrive after the copy, or have its time from a fast clock.
      let isLaterEdit = min(version.timestamp, version.writtenAt) > latest
      let isLaterMerge = version.origin == .merge && version.number > arrival.number
      return !isLaterEdit && !isLaterMerge
    }
  }
}
