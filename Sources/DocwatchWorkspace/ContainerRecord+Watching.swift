import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher

extension ContainerRecord {
  /// The usual rules, and never Docwatch's own state.
  package var ignoreRules: IgnoreRules {
    var rules = IgnoreRules()
    rules.usesGitignore = usesGitignore
    if let innerStateFolder { rules.exclude(innerStateFolder) }
    return rules
  }

  /// Tells which of history's paths are watched, by the rules that are there now.
  package func watchFilter() -> (BytePath) -> Bool { ignoreRules.filter(in: root) }
}

extension IgnoreRules {
  /// The same rules for looking at a folder by itself, with the ignore files above it: those of the
  /// registered container that it lies in, or else all.
  package func placed(in folder: BytePath) -> IgnoreRules {
    let record = Places.state.flatMap { try? ContainerRecord.governing(folder.canonical(), in: $0) }
    var rules = self
    rules.top = record?.isRegistered == true ? record?.root : "/"
    if usesIgnoreFile, record?.usesGitignore == true { rules.usesGitignore = true }
    return rules
  }
}

extension DirectoryWatcher {
  /// For one listing: the poller takes no kernel watches, and this interval never comes round.
  package convenience init(listing folder: BytePath, ignoring rules: IgnoreRules) throws {
    try self.init(
      folder, ignoring: rules,
      options: WatchOptions(backend: .polling, pollInterval: .seconds(86400)))
  }
}
