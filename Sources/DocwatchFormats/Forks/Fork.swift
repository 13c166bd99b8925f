import DocwatchMerge
import FoundationEssentials

/// Two versions of a file that were written apart, as on two devices: the one that is in the file, and the
/// one that has lost its place to that.
package struct Fork {
  package struct Outcome: Equatable {
    /// What the file is to hold. Where the edits overlap, the winner's stands.
    package let content: Data
    /// What both are taken to have started from; nil if nothing was found.
    package let base: Data?
    /// Whether all of the loser's edits are in `content`. If not, the loser has to be kept beside it.
    package let isComplete: Bool

    package init(content: Data, base: Data?, isComplete: Bool) {
      (self.content, self.base, self.isComplete) = (content, base, isComplete)
    }
  }

  let syntax: FileSyntax
  let winner: Data
  let loser: Data
  private let isWinnerFirst: Bool

  /// `isWinnerFirst` orders what both have added at one place. Two devices get the same bytes if they
  /// choose it from the contents alone.
  package init(winner: Data, loser: Data, isWinnerFirst: Bool, syntax: FileSyntax) {
    (self.winner, self.loser, self.isWinnerFirst, self.syntax) = (
      winner, loser, isWinnerFirst, syntax
    )
  }

  /// The outcome in which nothing is merged.
  package func unmerged(base: Data? = nil) -> Outcome {
    Outcome(content: winner, base: base, isComplete: winner == loser)
  }

  /// Merges against a known ancestor.
  package func merge(from base: Data) -> Outcome {
    merge(from: base) { $0.letterCount >= Phrases.coincidence }
  }

  /// Applies one side's saves to the other side one by one. Edits of neighbouring lines can look like one edit of
  /// them all, which overlaps with a line that the other side has put between them. Nil if that does not help.
  ///
  /// - Parameter saves: The versions between the base and that side, oldest first.
  package func merge(from base: Data, replaying saves: [Data], ofWinner: Bool) -> Outcome? {
    guard isProse, !saves.isEmpty else { return nil }
    var merged = ofWinner ? loser : winner
    for (before, after) in zip([base] + saves, saves + [ofWinner ? winner : loser]) {
      let step = Fork(
        winner: merged, loser: after, isWinnerFirst: isWinnerFirst != ofWinner, syntax: syntax
      )
      .merge(from: before)
      guard step.isComplete else { return nil }
      merged = step.content
    }
    // If one side has passed through the other's edit on its way to a different one, they do overlap.
    let counts = [base, winner, loser, merged].map { Self.lineCounts(in: [UInt8]($0)) }
    let keepsAll = counts[1...2].joined().allSatisfy {
      counts[0][$0.key] != nil || counts[3][$0.key] != nil
    }
    return keepsAll ? Outcome(content: merged, base: base, isComplete: true) : nil
  }

  /// A line that both sides have added, at different places, is there twice after a merge. If `isOneLine`
  /// says that the two are the same line, as after a person has pasted it over, nothing is merged.
  func merge(from base: Data, isOneLine: (ArraySlice<UInt8>) -> Bool) -> Outcome {
    var options = MergeOptions()
    options.isOrderLoose = true
    options.mergesListsByItem = isProse
    let (old, mine, theirs) = ([UInt8](base), [UInt8](winner), [UInt8](loser))
    var merged = syntax.merge(
      isWinnerFirst ? [old, mine, theirs] : [old, theirs, mine], options: options)
    let isComplete = merged.conflicts == 0
    if !isComplete, !isWinnerFirst { merged = syntax.merge([old, mine, theirs], options: options) }
    if isProse, !merged.bytes.matches(mine), !merged.bytes.matches(theirs) {
      let counts = [old, mine, theirs, merged.bytes].map(Self.lineCounts)
      let doublesALine = counts[3].contains { line, count in
        let (before, first, second) = (counts[0][line], counts[1][line], counts[2][line])
        guard let first, let second, count > max(first, second) else { return false }
        return count > first + second - (before ?? 0) || isOneLine(line)
      }
      // The loser has moved such a line into an overlap, where the winner's side stands.
      let dropsALine =
        !isComplete && counts[1].keys.contains { counts[2][$0] != nil && counts[3][$0] == nil }
      if doublesALine || dropsALine { return unmerged(base: base) }
      if syntax.kind == .markdown {
        merged.bytes = Self.separatingEntries(in: merged.bytes, counts: counts)
      }
    }
    return Outcome(content: Data(merged.bytes), base: base, isComplete: isComplete)
  }

  /// Whether a line means something by itself, so that any choice of lines is a file of this kind.
  var isProse: Bool {
    [.text, .markdown].contains(syntax.kind) && syntax.json([UInt8](winner)) == nil
  }

  private static func lineCounts(in text: [UInt8]) -> [ArraySlice<UInt8>: Int] {
    Dictionary(text[...].lines.lazy.map { ($0.trimmed, 1) }, uniquingKeysWith: +)
  }
}

extension ArraySlice<UInt8> {
  /// The bytes that are part of a word.
  var letterCount: Int { count(where: \.isWordPart) }
}
