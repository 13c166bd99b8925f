import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// A file with one change taken out of it, as far as later edits allow.
struct ReverseMerge {
  let content: Data
  /// Says where a later edit overlaps, so that the change is still there, by the lines of `content`.
  let overlap: String?

  /// The change's result is the base. One side is what has been made of it since, and the other goes back.
  init(of current: Data, from after: Data, to before: Data, syntax: FileSyntax) {
    let merged = syntax.merge(base: after, mine: current, theirs: before)
    content = merged.value
    guard merged.hasConflict else {
      overlap = nil
      return
    }
    // With the sides exchanged the other one stands in each overlap, so the two results differ just there.
    let other = syntax.merge(base: after, mine: before, theirs: current).value
    let texts = [content, other].compactMap { FileDiff.text(of: [UInt8]($0)) }
    let lines = (texts.count == 2 ? texts[0].changedLines(to: texts[1]) : []).map {
      "\($0.old.lowerBound + 1)" + ($0.old.count > 1 ? "-\($0.old.upperBound)" : "")
    }
    let noun = lines.count == 1 && !lines[0].contains("-") ? "line" : "lines"
    overlap =
      "a later edit overlaps"
      + (lines.isEmpty ? "" : " at \(noun) \(lines.joined(separator: ", "))")
  }
}

extension Workspace {
  /// Takes a change of content, of rights or of both out of a file. Nil if there is nothing to do or to say.
  func revert(
    _ step: UndoStep, from after: DocumentVersion, to before: DocumentVersion, isDryRun: Bool
  ) throws -> UndoOutcome? {
    let (change, file) = (
      FileDifference(before: before, after: after), try step.path.followingLinks()
    )
    let current = after.hasContent ? try editor.files.read(step.path)?.content : nil
    var outcome = UndoOutcome(step: step, hasChanged: false)
    // Rights that have been changed again stay.
    var rights =
      change.hasOtherRights && AccessRights(of: file) == after.rights ? before.rights : nil
    if let wanted = rights, wanted.permissions & ~(file.permissions ?? 0) & 0o044 != 0,
      current.map(ContentHash.init(of:)) != after.hash
    {
      outcome.remainder = "its old mode would let more people read a later edit"
      rights = nil
    }
    if change.hasOtherContent {
      let merge = try reverseMerge(step.path, holding: current, from: after, to: before)
      outcome.remainder = merge.overlap ?? outcome.remainder
      outcome.hasChanged = merge.content != current
    }
    if outcome.hasChanged, !isDryRun {
      // Unless it has been renamed again, it is about to move back into its old folder.
      let goesBack = historyPath(of: step.path) == after.bytePath
      try narrow(
        step.path, toReadersOf: before, at: goesBack ? record.root.appending(before.bytePath) : nil)
      outcome.save = try whileWritable(file) {
        try editor.save(step.path, as: .restore, undo: .required) { [self] content in
          guard let content else { return nil }
          let merge = try reverseMerge(step.path, holding: content, from: after, to: before)
          outcome.remainder = merge.overlap ?? outcome.remainder
          return merge.content
        }
      }
    }
    if rights != nil { outcome.hasChanged = true }
    if outcome.hasChanged, !isDryRun {
      try rights?.apply(to: file)
      try editor.recordAsItIs(step.path)
    }
    return outcome.hasChanged || outcome.remainder != nil ? outcome : nil
  }

  /// A save refuses a file that is read-only. But the change did not, as `sed -i` does not.
  private func whileWritable(_ file: BytePath, _ save: () throws -> SaveResult) throws -> SaveResult
  {
    guard let permissions = file.permissions, permissions & 0o200 == 0 else { return try save() }
    try file.setPermissions(permissions | 0o200)
    defer { try? file.setPermissions(permissions) }
    return try save()
  }

  /// Without `current`, it is for what the file holds now.
  func reverseMerge(
    _ path: BytePath, holding current: Data? = nil, from after: DocumentVersion,
    to before: DocumentVersion
  )
    throws -> ReverseMerge
  {
    ReverseMerge(
      of: try current ?? editor.files.read(path)?.content ?? Data(), from: try content(of: after),
      to: try content(of: before), syntax: editor.syntax(of: path))
  }
}
