/// The names that git-style conflict markers give the two sides.
package struct ConflictMarkers {
  let mine: String
  let theirs: String

  /// Both versions of some whole lines, between markers.
  func enclose(mine myLines: ArraySlice<UInt8>, theirs theirLines: ArraySlice<UInt8>) -> [UInt8] {
    var bytes = Array("<<<<<<< \(mine)\n".utf8)
    for (lines, marker) in [(myLines, "=======\n"), (theirLines, ">>>>>>> \(theirs)\n")] {
      bytes += lines
      if bytes.last != .lineFeed { bytes.append(.lineFeed) }
      bytes += marker.utf8
    }
    return bytes
  }
}

/// Collects merged text.
struct MergeOutput {
  var bytes: [UInt8] = []
  private(set) var conflicts: Int = 0
  /// Where the last conflict marker ends.
  private(set) var endOfMarkers: Int = 0
  private let markers: ConflictMarkers?

  init(markers: ConflictMarkers?) {
    self.markers = markers
  }

  /// Adds whole lines on which the sides disagree.
  mutating func appendConflict(mine: ArraySlice<UInt8>, theirs: ArraySlice<UInt8>) {
    conflicts += 1
    guard let markers else {
      bytes += mine
      return
    }
    bytes += markers.enclose(mine: mine, theirs: theirs)
    endOfMarkers = bytes.count
  }
}
