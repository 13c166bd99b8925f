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
    let remainder = try remainder(of: conflict, seen: seen, in: document)
    let outcome =
      try document == seen.content
      ? fork.unmerged()
      : remainder?.outcome ?? base.map(fork.merge(from:))
        ?? mergeByInference(conflict, seen: seen, document: document)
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
    } else if editor.keepsHistory(of: conflict.document, undo),
      try isChanged || origins(of: conflict) == nil
    {
      var record = try ConflictRecord(
        document: conflict.document, copy: conflict.copy, base: base ?? outcome.base,
        mine: (remainder == nil ? nil : sides.mine)
          ?? side(document, at: conflict.document, known: sides.mine),
        theirs: side(seen.content, at: conflict.copy, known: sides.theirs))
      record.merged = remainder?.bareMerge ?? outcome.content
      editor.note(record)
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

  /// Nil unless history knows of a merge of a part of the copy, and that has not been undone.
  private func remainder(of conflict: Conflict, seen: JudgedReading, in document: Data) throws
    -> CopyRemainder?
  {
    guard let origins = try origins(of: conflict),
      let ancestry = try store.read({ try $0.ancestry(ofCopy: historyPath(of: conflict.copy)) }),
      origins.mine.hash != ContentHash(of: ancestry.merged)
    else { return nil }
    let later = try timeline(of: conflict.document).reversed().prefix { $0.origin != .merge }
    if later.contains(where: { $0.origin == .restore || $0.hash == origins.mine.hash }) {
      return nil
    }
    return CopyRemainder(
      document: document, copy: seen.content,
      hasCopyChanged: origins.theirs.hash != ContentHash(of: seen.content), ancestry: ancestry,
      syntax: editor.syntax(of: conflict.document))
  }

  /// A content as one side of a conflict, with as much as is known of its author.
  private func side(_ content: Data, at file: BytePath, known: ConflictSide?) throws -> ConflictSide
  {
    let hash = ContentHash(of: content)
    return try ConflictSide(
      hash: hash, origin: known?.origin ?? .external, app: known?.app, device: known?.device,
      time: known?.time ?? timeline(of: file).last { $0.hash == hash }?.writtenAt ?? .now)
  }
}
