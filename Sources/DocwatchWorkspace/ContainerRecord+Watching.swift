import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher

extension ContainerRecord {
  /// The usual rules, and never Docwatch's own state.
  package var ignoreRules: IgnoreRules {
    var rules = IgnoreRules()
    if let innerStateFolder { rules.exclude(innerStateFolder) }
    return rules
  }

  /// Tells which of history's paths are watched, by the rules that are there now.
  package func watchFilter() -> (BytePath) -> Bool { ignoreRules.filter(in: root) }
}

extension DirectoryWatcher {
  /// For one listing: the poller takes no kernel watches, and this interval never comes round.
  package convenience init(listing folder: BytePath, ignoring rules: IgnoreRules) throws {
    try self.init(
      folder, ignoring: rules,
      options: WatchOptions(backend: .polling, pollInterval: .seconds(86400)))
  }
}
