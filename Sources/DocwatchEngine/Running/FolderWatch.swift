import DocwatchSystem
import DocwatchWatcher

/// Follows the files that match a pattern, for as long as it is held.
package protocol FolderWatch: Sendable {
  /// Where the file with this identity is at this moment, within the folder.
  func locate(_ identity: Fingerprint) -> BytePath?
  /// Calls back once every change so far has been reported.
  func catchUp(then completion: @escaping @Sendable () -> Void)
}

/// Told, one call at a time, of each path that has come (true) or gone; first of all that exist.
/// It calls `done` when it has taken them in, and must not block until then.
package typealias FolderHandler =
  @Sendable (_ changes: [BytePath: Bool], _ done: @escaping @Sendable () -> Void) -> Void

extension DirectoryWatcher: FolderWatch {
  convenience init(
    _ folder: BytePath, matching glob: Glob, options: ContainerOptions, scheduler: any Scheduler,
    handler: @escaping FolderHandler
  ) throws {
    var rules = IgnoreRules()
    rules.scope = glob
    try self.init(folder, mustExist: false, ignoring: rules, options: options.watching)
    handler(Dictionary(uniqueKeysWithValues: files().map { ($0.bytePath, true) })) {}
    observeUntilDone { batch, done in
      for warning in batch.warnings { options.warn(warning, on: scheduler) }
      var changes: [BytePath: Bool] = [:]
      for change in batch.changes where change.kind != .modified {
        if let source = change.source { changes[source] = false }
        changes[change.bytePath] = change.kind != .deleted
      }
      handler(changes, done)
    }
  }

  package func catchUp(then completion: @escaping @Sendable () -> Void) {
    barrier(completion)
  }
}
