import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Settling a conflict by a merge. It needs no sync, only history.
extension Workspace {
  package struct CopyMerge {
    package let result: SaveResult
    /// Whether all was merged, and the copy is removed.
    package let isComplete: Bool
    /// Whether the ancestor was guessed from the content.
    package let isInferred: Bool
  }

  /// Merges a copy into its document. If the two overlap, all else is merged and the copy stays.
  package func merge(_ conflict: Conflict, seen: JudgedReading) throws -> CopyMerge {
    let undo = undoForResolving(conflict)
    guard let document = try editor.files.read(conflict.document)?.content else {
      // An edit stands against a deletion, but an earlier version does not.
      let hash = ContentHash(of: seen.content)
      let isEarlier =
        try origins(of: conflict) == nil
        && timeline(of: conflict.document).contains { $0.hash == hash }
      let result = try editor.resolve(
        conflict, seen: seen, as: isEarlier ? .mine : .theirs, undo: undo)
      return CopyMerge(result: result, isComplete: true, isInferred: false)
    }
    let base = try base(of: conflict)
    func merge(into side: Data) throws -> Fork.Outcome {
      let fork = Fork(side, against: seen.content, syntax: editor.syntax(of: conflict.document))
      return try side == seen.content
        ? fork.unmerged() : base.map(fork.merge(from:)) ?? infer(fork, of: conflict, seen: seen)
    }
    // If the document is this very merge already, merging into it again could double a part of the copy.
    let earlier = try contentBeforeLatestMerge(of: conflict.document).map(merge(into:))
    let outcome = try earlier.flatMap { $0.content == document ? $0 : nil } ?? merge(into: document)
    let isChanged = outcome.content != document
    let resolution =
      isChanged ? FileEditor.Resolution.combined(outcome.content, from: document) : .mine
    let result = try editor.apply(resolution, to: conflict, seen: seen, undo: undo)
    let isInferred = base == nil && isChanged
    if isInferred, editor.keepsHistory(of: conflict.document, undo) {
      let (path, hash) = (historyPath(of: conflict.document), ContentHash(of: outcome.content))
      try editor.writeHistory(.ifRecorded) { try $0.noteInferredMerge(at: path, of: hash) }
    }
    if outcome.isComplete { try editor.removeCopy(of: conflict, seen: seen, undo: undo) }
    return CopyMerge(result: result, isComplete: outcome.isComplete, isInferred: isInferred)
  }

  /// What lets one device's side stand where the two overlap. The other's other edits stay, if the two
  /// can be merged at all. Nil if neither side, or each, is that device's.
  package func resolution(of conflict: Conflict, seen: JudgedReading, for device: String) throws
    -> FileEditor.Resolution?
  {
    let sides = try sides(of: conflict)
    let (isMine, isTheirs) = (
      sides.mine?.device?.isCalled(device) == true, sides.theirs?.device?.isCalled(device) == true
    )
    guard isMine != isTheirs else { return nil }
    let whole: FileEditor.Resolution = isMine ? .mine : .theirs
    guard let document = try editor.files.read(conflict.document)?.content else { return whole }
    let syntax = editor.syntax(of: conflict.document)
    guard let base = try ancestor(of: conflict, seen: seen, document: document) else {
      return whole
    }
    let chosen =
      isMine
      ? Fork(document, against: seen.content, syntax: syntax)
      : Fork(seen.content, against: document, syntax: syntax)
    return .combined(chosen.merge(from: base).content, from: document)
  }

  /// What both sides started from: as history has recorded it, or else as the contents show.
  func ancestor(of conflict: Conflict, seen: JudgedReading, document: Data) throws -> Data? {
    let fork = Fork(document, against: seen.content, syntax: editor.syntax(of: conflict.document))
    return try base(of: conflict) ?? infer(fork, of: conflict, seen: seen).base
  }

  private func base(of conflict: Conflict) throws -> Data? {
    try origins(of: conflict)?.base.flatMap { hash in try store.read { try $0.content(hash) } }
  }

  private func timeline(of file: BytePath) throws -> [DocumentVersion] {
    guard store.exists else { return [] }
    return try store.read { try $0.timeline(of: historyPath(of: file), from: .distantPast) }
  }

  /// Nil unless the file's latest version is a merge.
  private func contentBeforeLatestMerge(of file: BytePath) throws -> Data? {
    let versions = try timeline(of: file)
    guard versions.last?.origin == .merge, let hash = versions.dropLast().last?.hash else {
      return nil
    }
    return try store.read { try $0.content(hash) }
  }

  /// The document's versions up to the one that the copy conflicts with. A merge since the copy came, as of a
  /// part of it, would make that one look like an earlier version, from which the copy has deleted things.
  private func versionsBeforeMerging(_ conflict: Conflict) throws -> [DocumentVersion] {
    let versions = try timeline(of: conflict.document).filter(\.hasContent)
    guard let arrival = try timeline(of: conflict.copy).last(where: { $0.event != .modified }),
      arrival.hasContent
    else { return versions }
    return Array(versions.prefix { $0.origin != .merge || $0.number < arrival.number })
  }

  private func infer(_ fork: Fork, of conflict: Conflict, seen: JudgedReading) throws
    -> Fork.Outcome
  {
    let (hash, time) = (ContentHash(of: seen.content), seen.stamp.modified)
    let recorded = try versionsBeforeMerging(conflict)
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
      return fork.mergeWithoutAncestor(areBothNew: all.first?.wasSeenCreated == true)
    }
    let candidates = try store.read { try PastVersion.candidates(versions, content: $0.content) }
    return own == nil
      ? fork.merge(inferringFrom: candidates) : fork.merge(inferringFrom: [], candidates)
  }
}
