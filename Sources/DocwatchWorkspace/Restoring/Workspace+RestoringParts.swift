import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// Bringing back a part of a version. All else in the file stays as it is now.
extension Workspace {
  /// A nil version, or a deletion, counts as an empty file. Nil if either is not text.
  package func compare(_ old: DocumentVersion?, _ new: DocumentVersion?) throws -> LineComparison? {
    let pair = try contents(of: FileDifference(before: old, after: new))
    return LineComparison(from: pair.old.content ?? [], to: pair.new.content ?? [])
  }

  /// Takes back one of the changes that `compare` finds. Throws if a later edit overlaps with it.
  package func restore(
    hunk: Int, from old: DocumentVersion, to new: DocumentVersion, in file: BytePath
  ) throws
    -> SaveResult
  {
    guard let lines = try compare(old, new), lines.changes.indices.contains(hunk) else {
      throw DocwatchError(
        .notFound, cannot: "restore a part of", shown(file), "there is no such change")
    }
    let (base, reverted) = (try content(of: new), Data(lines.reverting(lines.changes[hunk])))
    return try edit(file, withTextOf: old) { current, syntax in
      guard let merged = syntax.mergeCleanly(base: base, current, reverted) else {
        throw Refusal(
          .overlap, "a later edit is in the same place; compare with the latest version")
      }
      return merged
    }
  }

  /// Puts back the paragraph around a line of a version, as far as the file has lost it. Lines count from zero.
  package func putBackParagraph(around line: Int, of version: DocumentVersion, in file: BytePath)
    throws -> SaveResult
  {
    let old = [UInt8](try content(of: version))
    return try edit(file, withTextOf: version) { current, _ in
      guard let lines = LineComparison(from: old, to: [UInt8](current)) else {
        throw Refusal(.undecodable, "it is not text any more")
      }
      guard !lines.old.joined().contains(.carriageReturn) else {
        throw Refusal(
          .undecodable, "its lines end in a carriage return alone; restore the whole version")
      }
      return lines.puttingBackParagraph(around: line).map { Data($0) } ?? current
    }
  }

  private func edit(
    _ file: BytePath, withTextOf version: DocumentVersion,
    _ change: @escaping (_ current: Data, FileSyntax) throws -> Data
  ) throws -> SaveResult {
    let syntax = editor.syntax(of: file)
    func edited(_ current: Data?) throws -> Data {
      guard let current else {
        throw Refusal(.notFound, "it has been deleted; restore the whole version")
      }
      let edited = try change(current, syntax)
      try syntax.requireNoWorse(edited, than: current)
      return edited
    }
    do {
      // An edit that is refused, or brings nothing, leaves the file's mode as it is too.
      let current = try editor.files.read(file)?.content
      guard try edited(current) != current else { return .unchanged }
      try narrow(file, toReadersOf: version)
      return try editor.save(file, as: .restore, undo: .required, edited)
    } catch {
      throw DocwatchError(cannot: "restore a part of", shown(file), error)
    }
  }
}
