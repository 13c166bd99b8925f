/// The names that git-style conflict markers give the two sides.
package struct ConflictMarkers {
  let mine: String
  let theirs: String

  /// Both versions of some whole lines, between markers.
  func enclose(mine myLines: [UInt8], theirs theirLines: [UInt8]) -> [UInt8] {
    var bytes = Array("<<<<<<< \(mine)\n".utf8)
    for (lines, marker) in [(myLines, "=======\n"), (theirLines, ">>>>>>> \(theirs)\n")] {
      bytes += lines
      if bytes.last != .lineFeed { bytes.append(.lineFeed) }
      bytes += marker.utf8
    }
    return bytes
  }
}

/// Collects merged text, and widens each conflict to the whole lines that it touches.
struct MergeOutput {
  var bytes: [UInt8] = []
  private(set) var conflicts: Int = 0
  /// Where the last conflict marker ends.
  private(set) var endOfMarkers: Int = 0
  private let markers: ConflictMarkers?
  /// Both versions of the lines of a conflict whose last line has not ended yet.
  private var open: (mine: [UInt8], theirs: [UInt8])?

  init(markers: ConflictMarkers?) {
    self.markers = markers
  }

  /// Adds text on which both sides agree.
  mutating func append(_ text: ArraySlice<UInt8>) {
    guard !text.isEmpty else { return }
    if isAtLineStart { closeConflict() }
    guard open != nil else {
      bytes += text
      return
    }
    let end = text.firstIndex(of: .lineFeed).map { $0 + 1 } ?? text.endIndex
    open?.mine += text[..<end]
    open?.theirs += text[..<end]
    append(text[end...])
  }

  mutating func appendConflict(mine: ArraySlice<UInt8>, theirs: ArraySlice<UInt8>) {
    if open == nil {
      let start = bytes.lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
      open = (Array(bytes[start...]), Array(bytes[start...]))
      bytes.removeSubrange(start...)
    }
    open?.mine += mine
    open?.theirs += theirs
  }

  mutating func closeConflict() {
    guard let (mine, theirs) = open else { return }
    open = nil
    conflicts += 1
    guard let markers else {
      bytes += mine
      return
    }
    bytes += markers.enclose(mine: mine, theirs: theirs)
    endOfMarkers = bytes.count
  }

  private var isAtLineStart: Bool {
    (open?.mine.last ?? .lineFeed) == .lineFeed && (open?.theirs.last ?? .lineFeed) == .lineFeed
  }
}
