import DocwatchSystem
import DocwatchWatcher

/// Follows the files that match a pattern, for as long as it is held.
package protocol FolderWatch: Sendable {
  /// Where the file with this identity is at this moment, within the folder.
  func locate(_ identity: Fingerprint) -> BytePath?
  /// Calls back once every change so far has been reported.
  func catchUp(then completion: @escaping @Sendable () -> Void)
}

/// Told of changes, one call at a time; first of all the files that exist, as created. It calls `done`
/// when it has taken them in, and must not block until then.
package typealias FolderHandler =
  @Sendable (_ changes: [FileChange], _ done: @escaping @Sendable () -> Void) -> Void

extension DirectoryWatcher: FolderWatch {
  convenience init(
    _ folder: BytePath, matching globs: [Glob], options: ContainerOptions, scheduler: any Scheduler,
    handler: @escaping FolderHandler
  ) throws {
    var rules = IgnoreRules()
    rules.scope = globs
    try self.init(folder, mustExist: false, ignoring: rules, options: options.watching)
    handler(files().map { FileChange(.created, $0) }) {}
    observeUntilDone { batch, done in
      for warning in batch.warnings { options.warn(warning, on: scheduler) }
      handler(batch.changes, done)
    }
  }

  package func catchUp(then completion: @escaping @Sendable () -> Void) {
    barrier(completion)
  }
}
