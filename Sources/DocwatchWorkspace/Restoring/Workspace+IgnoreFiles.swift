import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Going back to before `.env` was ignored must not put `.env` into history.
extension Workspace {
  func isIgnoreFile(_ path: BytePath) -> Bool {
    path.name == IgnoreFiles.ownName || (record.usesGitignore && path.name == IgnoreFiles.gitName)
  }

  /// Of ignore files that are to get these contents, those that must stay as they are, and why: without them a
  /// file would be recorded that is ignored now, and that history does not have as it is.
  func reasonsToKeep(ignoreFiles changed: [BytePath: Data]) throws -> [BytePath: String] {
    guard record.isRegistered, !changed.isEmpty else { return [:] }
    var unfiltered = record.ignoreRules
    unfiltered.usesIgnoreFile = false
    unfiltered.usesGitignore = false
    let isWatched = record.watchFilter()
    var (remaining, reasons): ([BytePath: Data], [BytePath: String]) = ([:], [:])
    // One at a time, so that a harmless change is not held back with another.
    for (file, content) in changed.sorted(by: { $0.key < $1.key }) {
      let name = historyPath(of: file)
      remaining[name] = content
      guard (try? FileStatus(of: file.parent))?.kind == .folder else { continue }
      let wouldBeWatched = record.ignoreRules.filter(in: record.root, assuming: remaining)
      let exposed = try DirectoryWatcher(listing: file.parent, ignoring: unfiltered).files().lazy
        .map { name.parent.appending($0.bytePath) }
        .first { try !isWatched($0) && wouldBeWatched($0) && !isInHistoryAsItIs($0) }
      guard let exposed else { continue }
      remaining[name] = nil
      reasons[file] = "it keeps \(shown(exposed)) out of history"
    }
    return reasons
  }

  private func isInHistoryAsItIs(_ path: BytePath) throws -> Bool {
    guard let known = try store.read({ try $0.newest(at: path) }),
      let stamp = record.currentStamp(of: path)
    else { return false }
    return known.size == stamp.size && known.modified == stamp.modified
  }
}
