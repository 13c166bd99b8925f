import DocwatchFormats
import DocwatchHistory
import FoundationEssentials

/// What is left of a conflict once the edits that do not overlap have been merged.
///
/// The copy has added a task and changed a title. The task was merged, and a person has ticked it since. Merging the
/// copy again would add it once more, unticked. So only what that first merge lacked, the title, is carried over.
struct CopyRemainder {
  /// The document with the copy's edits, and its own side where they overlap.
  let withOwnSide: Data
  /// What the document would have held after the conflict, had the copy's side stood.
  private let otherChoice: Fork.Outcome
  private let ancestry: ConflictAncestry
  private let document: Data
  private let syntax: FileSyntax

  /// `mergedCopy` is the copy as it was when its part was merged; the base, if none was.
  init(document: Data, copy: Data, mergedCopy: Data, ancestry: ConflictAncestry, syntax: FileSyntax)
  {
    (self.document, self.ancestry, self.syntax) = (document, ancestry, syntax)
    let ownChoice = Fork(ancestry.merged, against: copy, syntax: syntax).merge(from: mergedCopy)
      .content
    otherChoice = Fork(copy, against: ownChoice, syntax: syntax).merge(from: ancestry.base)
    withOwnSide =
      Fork(document, against: ownChoice, syntax: syntax).merge(from: ancestry.merged).content
  }

  /// The document with the copy's edits, and the copy's side where they overlap.
  var withCopysSide: Data {
    Fork(otherChoice.content, against: document, syntax: syntax).merge(from: ancestry.merged)
      .content
  }

  /// It is complete once the copy has been edited until it overlaps no more, or the document until it has the copy's side.
  var merged: Fork.Outcome {
    let outcome = Fork(document, against: otherChoice.content, syntax: syntax).merge(
      from: ancestry.merged)
    if otherChoice.isComplete || outcome.isComplete && outcome.content == withOwnSide {
      return outcome
    }
    return Fork.Outcome(content: withOwnSide, base: ancestry.base, isComplete: false)
  }
}
