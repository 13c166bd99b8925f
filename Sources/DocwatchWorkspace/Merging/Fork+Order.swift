import DocwatchFormats
import DocwatchHistory
import FoundationEssentials

extension Fork {
  /// With the sides in the order of their hashes, which is the same on every device.
  package init(_ winner: Data, against loser: Data, syntax: FileSyntax) {
    let isFirst = ContentHash(of: winner) < ContentHash(of: loser)
    self.init(winner: winner, loser: loser, isWinnerFirst: isFirst, syntax: syntax)
  }
}
