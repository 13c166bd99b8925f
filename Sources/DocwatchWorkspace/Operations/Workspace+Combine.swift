import DocwatchEngine
import DocwatchHistory
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

extension Workspace {
  /// Settles a conflict with what a person makes of a draft that has both sides between markers.
  /// `edit` returns when they are done. After a failure their text stays, and the error says where.
  package func combine(
    _ conflict: Conflict, seen: JudgedReading, edit: (_ draft: BytePath) throws -> Void
  ) throws -> SaveResult {
    let name = shown(conflict.document)
    let mine = try editor.files.read(conflict.document)?.content ?? Data()
    guard
      let marked = FileDiff.marked(
        ours: [UInt8](mine), theirs: [UInt8](seen.content),
        with: ConflictMarkers(mine: "mine", theirs: "theirs"))
    else {
      throw DocwatchError(
        .undecodable, cannot: "edit", name, "it is not text; use --mine or --theirs")
    }
    // Beside the history, so that a purge takes a draft that was left.
    let folder = record.folder.appending("editing/\(UInt32.random(in: 0...UInt32.max))")
    // It keeps the document's name, by which an editor knows the syntax.
    let draft = folder.appending(name.name)
    if !record.isStored { try record.save() }
    try folder.createFolders(permissions: 0o700)
    try draft.replace(with: Data(marked), isPrivate: true)
    let result: SaveResult
    do {
      try edit(draft)
      let edited = try draft.contents(limit: .max)
      if FileDiff.hasMarkers([UInt8](edited)) {
        throw Refusal(.undecodable, "conflict markers are left")
      }
      result = try editor.apply(
        .combined(edited, from: mine), to: conflict, seen: seen, undo: undoForResolving(conflict))
    } catch {
      let isTouched = (try? draft.contents(limit: .max)) != Data(marked)
      if !isTouched { try? folder.removeTree() }
      throw DocwatchError(cannot: "resolve", name, error).adding(
        isTouched ? "Nothing was changed; your text is in \(draft)." : "Nothing was changed.")
    }
    try folder.removeTree()
    try editor.removeCopy(of: conflict, seen: seen, undo: undoForResolving(conflict))
    return result
  }
}
