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
    let fork = Fork(document, against: seen.content, syntax: editor.syntax(of: conflict.document))
    let base = try base(of: conflict)
    let outcome =
      try document == seen.content
      ? fork.unmerged()
      : remainder(of: conflict, seen: seen, in: document)?.merged
        ?? base.map(fork.merge(from:)) ?? mergeByInference(conflict, seen: seen, document: document)
    let sides = try sides(of: conflict)
    let isChanged = outcome.content != document
    let resolution =
      isChanged ? FileEditor.Resolution.combined(outcome.content, from: document) : .mine
    let result = try editor.apply(resolution, to: conflict, seen: seen, undo: undo)
    let isInferred = base == nil && isChanged
    if isInferred, editor.keepsHistory(of: conflict.document, undo) {
      let (path, hash) = (historyPath(of: conflict.document), ContentHash(of: outcome.content))
      try editor.writeHistory(.ifRecorded) { try $0.noteInferredMerge(at: path, of: hash) }
    }
    if outcome.isComplete {
      try editor.removeCopy(of: conflict, seen: seen, undo: undo)
    } else if editor.keepsHistory(of: conflict.document, undo), try origins(of: conflict) == nil {
      try remember(conflict, seen: seen, document: document, outcome: outcome, known: sides)
    }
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
    if let remainder = try remainder(of: conflict, seen: seen, in: document) {
      return .combined(isMine ? remainder.withOwnSide : remainder.withCopysSide, from: document)
    }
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

  /// Nil unless history knows what has become of the two sides. Also nil if the document is its own side again, as
  /// after an `undo`: then nothing of the copy counts as merged.
  private func remainder(of conflict: Conflict, seen: JudgedReading, in document: Data) throws
    -> CopyRemainder?
  {
    guard let origins = try origins(of: conflict), origins.mine.hash != ContentHash(of: document),
      let ancestry = try store.read({ try $0.ancestry(ofCopy: historyPath(of: conflict.copy)) })
    else { return nil }
    let hasMergedPart = origins.mine.hash != ContentHash(of: ancestry.merged)
    let mergedCopy = try origins.theirs.hash.flatMap { hash in
      try store.read { try $0.content(hash) }
        ?? (hash == ContentHash(of: seen.content) ? seen.content : nil)
    }
    return CopyRemainder(
      document: document, copy: seen.content,
      mergedCopy: (hasMergedPart ? mergedCopy : nil) ?? ancestry.base, ancestry: ancestry,
      syntax: editor.syntax(of: conflict.document))
  }

  /// Has history keep the sides, their base and their merge, for whatever settles the rest.
  private func remember(
    _ conflict: Conflict, seen: JudgedReading, document: Data, outcome: Fork.Outcome,
    known: (mine: ConflictSide?, theirs: ConflictSide?)
  ) throws {
    func side(_ content: Data, at file: BytePath, known: ConflictSide?) throws -> ConflictSide {
      let hash = ContentHash(of: content)
      let version = try timeline(of: file).last { $0.hash == hash }
      return ConflictSide(
        hash: hash, origin: known?.origin ?? .external, app: known?.app, device: known?.device,
        time: version?.writtenAt ?? .now)
    }
    var record = try ConflictRecord(
      document: conflict.document, copy: conflict.copy, base: outcome.base,
      mine: side(document, at: conflict.document, known: known.mine),
      theirs: side(seen.content, at: conflict.copy, known: known.theirs))
    record.merged = outcome.content
    editor.note(record)
  }
}
