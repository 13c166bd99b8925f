/// The names that git-style conflict markers give the two sides.
package struct ConflictMarkers {
  let mine: String
  let theirs: String
  private let divider: String

  package init(mine: String, theirs: String, divider: String = "=======") {
    self.divider = divider
    self.mine = mine
    self.theirs = theirs
  }

  /// Two texts as one, with markers round each run of lines in which they differ.
  package func mark(_ myText: [UInt8], against theirText: [UInt8]) -> MergedText {
    let lines = Comparison(.line, from: myText, to: theirText)
    var bytes: [UInt8] = []
    var copied = lines.old.lowerBound
    for change in lines.changes {
      bytes += lines.tokens[copied..<change.old.lowerBound]
      bytes += enclose(mine: lines.tokens[change.old], theirs: lines.tokens[change.new])
      copied = change.old.upperBound
    }
    bytes += lines.tokens[copied..<lines.old.upperBound]
    return MergedText(bytes, conflicts: lines.changes.count)
  }

  /// Both versions of some whole lines, between markers.
  func enclose(mine myLines: ArraySlice<UInt8>, theirs theirLines: ArraySlice<UInt8>) -> [UInt8] {
    var bytes = Array("<<<<<<< \(mine)\n".utf8)
    for (lines, marker) in [(myLines, "\(divider)\n"), (theirLines, ">>>>>>> \(theirs)\n")] {
      bytes += lines
      if bytes.last != .lineFeed { bytes.append(.lineFeed) }
      bytes += marker.utf8
    }
    return bytes
  }
}

/// The outcome of a merge. In a conflict mine stands, or both sides are between markers.
package struct MergedText {
  package var bytes: [UInt8]
  package var conflicts: Int

  package init(_ bytes: [UInt8], conflicts: Int = 0) {
    self.bytes = bytes
    self.conflicts = conflicts
  }

  /// A conflict over all in which two texts differ.
  package init(mine: [UInt8], against theirs: [UInt8], markers: ConflictMarkers?) {
    self = markers?.mark(mine, against: theirs) ?? MergedText(mine)
    conflicts = max(1, conflicts)
  }
}

/// Collects merged text.
struct MergeOutput {
  var bytes: [UInt8] = []
  var conflicts: Int = 0
  /// Both sides of each conflict.
  private(set) var disputed: [ArraySlice<UInt8>] = []
  private let markers: ConflictMarkers?

  init(markers: ConflictMarkers?) {
    self.markers = markers
  }

  /// Adds whole lines on which the sides disagree.
  mutating func appendConflict(mine: ArraySlice<UInt8>, theirs: ArraySlice<UInt8>) {
    conflicts += 1
    disputed += [mine, theirs]
    bytes += markers?.enclose(mine: mine, theirs: theirs)[...] ?? mine
  }

  mutating func append(_ other: MergeOutput) {
    bytes += other.bytes
    conflicts += other.conflicts
    disputed += other.disputed
  }
}
