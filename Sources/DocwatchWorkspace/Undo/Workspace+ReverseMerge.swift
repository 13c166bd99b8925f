import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// A file with one change taken out of it, as far as later edits allow.
struct ReverseMerge {
  let content: Data
  /// Where a later edit overlaps, so that the change is still there: lines of `content`, from 1. Nil if there is
  /// no overlap, and empty if the file has no lines to name.
  let overlaps: [ClosedRange<Int>]?

  /// The change's result is the base. One side is what has been made of it since, and the other goes back.
  init(of current: Data, from after: Data, to before: Data, syntax: FileSyntax) {
    let merged = syntax.merge(base: after, mine: current, theirs: before)
    content = merged.value
    guard merged.hasConflict else {
      overlaps = nil
      return
    }
    // With the sides exchanged the other one stands in each overlap, so the two results differ just there.
    let other = syntax.merge(base: after, mine: before, theirs: current).value
    let texts = [content, other].compactMap { FileDiff.text(of: [UInt8]($0)) }
    overlaps = (texts.count == 2 ? texts[0].changedLines(to: texts[1]) : []).map {
      $0.old.lowerBound + 1...max($0.old.upperBound, $0.old.lowerBound + 1)
    }
  }
}

extension Workspace {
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
