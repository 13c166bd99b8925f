import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// What a change of the ignore rules would do.
extension Workspace {
  /// The files in history, by its paths, that following `.gitignore` would leave out, or does.
  package func recordedFilesThatGitIgnores() throws -> [BytePath] {
    var (with, without) = (record.ignoreRules, record.ignoreRules)
    with.usesGitignore = true
    without.usesGitignore = false
    let (isKeptWith, isKeptWithout) = (
      with.filter(in: record.root), without.filter(in: record.root)
    )
    return try store.read { try $0.paths(from: "", limit: .max) }.filter {
      !isKeptWith($0) && isKeptWithout($0)
    }
  }

  func isIgnoreFile(_ path: BytePath) -> Bool {
    path.name == IgnoreFiles.ownName || (record.usesGitignore && path.name == IgnoreFiles.gitName)
  }

  /// Going back to before `.env` was ignored must not put `.env` into history.
  ///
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
