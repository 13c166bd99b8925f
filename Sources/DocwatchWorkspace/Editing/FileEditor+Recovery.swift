import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// Clearing up after saves that were killed. Such a save can have moved somebody's edit aside.
extension FileEditor {
  /// In a folder and all below it that is watched.
  package func recoverLeftovers(under folder: BytePath) throws -> [Recovery] {
    let files = try DirectoryWatcher(listing: folder, ignoring: IgnoreRules().withTemporaryFiles)
      .files()
    let folders = files.map(\.bytePath).filter { TemporaryName($0.name) != nil }.map(\.parent)
    return Set(folders).sorted().flatMap { recoverLeftovers(in: folder.appending($0)) }
  }

  /// In one folder. `names` are of documents that may have no file at the moment.
  package func recoverLeftovers(in folder: BytePath, alsoOf names: [BytePath] = []) -> [Recovery] {
    files.recoverLeftovers(in: folder) {
      guard let history, history.exists else { return names }
      let known = try? history.read {
        try $0.newest(in: historyPath(of: folder), after: .distantPast)
      }
      return names + (known ?? []).map(\.bytePath.name)
    }
  }
}

extension IgnoreRules {
  /// The same rules, but for Docwatch's own temporary files, which they leave out.
  package var withTemporaryFiles: IgnoreRules {
    var rules = self
    rules.patterns.append("!" + TemporaryName.pattern)
    return rules
  }
}
