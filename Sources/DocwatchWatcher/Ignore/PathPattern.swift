import DocwatchSystem

/// One pattern as git's ignore and attribute files have it.
package struct PathPattern: Sendable {
  /// Rules most names out, at a fraction of the cost of matching them.
  let ends: Glob.Ends
  private let glob: Glob
  private let isForFolders: Bool
  /// Whether the pattern is for the whole path, not for the name at any depth.
  private let isAnchored: Bool

  /// Fails for a pattern that can match nothing.
  package init?(_ text: ArraySlice<UInt8>) {
    var text = text
    let slash = UInt8(ascii: "/")
    isForFolders = text.last == slash
    if isForFolders { text.removeLast() }
    isAnchored = text.contains(slash)
    if text.first == slash { text.removeFirst() }
    guard !text.isEmpty, let glob = Glob(text) else { return nil }
    self.glob = glob
    ends = glob.ends
  }

  /// `path` is relative to the folder of the pattern's file.
  package func matches(_ path: BytePath, isFolder: Bool) -> Bool {
    guard isFolder || !isForFolders else { return false }
    if isAnchored { return glob.matches(path: path.bytes) }
    let nameStart = path.bytes.lastIndex(of: UInt8(ascii: "/")).map { $0 + 1 } ?? 0
    return glob.matches(name: path.bytes[nameStart...])
  }
}
