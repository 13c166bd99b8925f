import DocwatchFormats
import DocwatchHistory
import FoundationEssentials

/// What is left of a conflict once the edits that do not overlap have been merged.
///
/// The copy has added a task and changed a title. The task was merged, and a person has ticked it since. Merging the
/// copy again would add it once more, unticked. So only what that first merge lacked, the title, is carried over.
struct CopyRemainder {
  /// The merge of the two sides alone, without the document's later edits, in which the document's side stands.
  let bareMerge: Data
  /// The same with the copy's side standing.
  private let bareMergeForCopy: Fork.Outcome
  private let ancestry: ConflictAncestry
  private let document: Data
  private let syntax: FileSyntax

  /// A copy that has changed since is merged from the base again: it may be another device's, under the same name.
  init(
    document: Data, copy: Data, hasCopyChanged: Bool, ancestry: ConflictAncestry, syntax: FileSyntax
  ) {
    (self.document, self.ancestry, self.syntax) = (document, ancestry, syntax)
    bareMerge =
      hasCopyChanged
      ? Fork(ancestry.merged, against: copy, syntax: syntax).merge(from: ancestry.base).content
      : ancestry.merged
    bareMergeForCopy = Fork(copy, against: bareMerge, syntax: syntax).merge(from: ancestry.base)
  }

  /// The document with the copy's edits, and its own side where they overlap.
  var withOwnSide: Data { carry(bareMerge, over: false).content }

  /// The document with the copy's edits, and the copy's side where they overlap.
  var withCopysSide: Data { carry(bareMergeForCopy.content, over: true).content }

  /// It is complete once the copy has been edited until it overlaps no more, or the document until it has the copy's side.
  var outcome: Fork.Outcome {
    let (whole, own) = (carry(bareMergeForCopy.content, over: false), withOwnSide)
    if bareMergeForCopy.isComplete || whole.isComplete && whole.content == own { return whole }
    return Fork.Outcome(content: own, base: ancestry.base, isComplete: false)
  }

  /// Combines a bare merge with the document's later edits. With `over`, it stands where it overlaps with those.
  private func carry(_ merge: Data, over: Bool) -> Fork.Outcome {
    Fork(over ? merge : document, against: over ? document : merge, syntax: syntax)
      .merge(from: ancestry.merged)
  }
}
