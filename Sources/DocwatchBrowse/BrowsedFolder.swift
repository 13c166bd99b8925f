import DocwatchService
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
import Glibc

/// The folder that the page shows. Each request gets a `Workspace` of its own, so reading holds up nobody.
/// Changes, and bringing history up to date, take turns.
///
/// The lock of `writer` guards the one workspace that is kept, which makes it `Sendable`.
final class BrowsedFolder: @unchecked Sendable {
  private let path: BytePath
  private let warn: @Sendable (DocwatchError) -> Void
  private let writer: Guarded<Workspace>
  /// How many batches the watcher has reported, and how many of them history has taken in.
  private let batches: Guarded<(seen: Int, recorded: Int)> = Guarded((0, 0))
  private let watcher: DirectoryWatcher

  /// `warn` gets each warning once.
  init(_ path: BytePath, warn: @escaping @Sendable (DocwatchError) -> Void) throws {
    let given = Guarded<Set<String>>([])
    self.path = path
    self.warn = { warning in
      if given.withLock({ $0.insert(warning.description).inserted }) { warn(warning) }
    }
    let workspace = try Workspace(path, warn: self.warn)
    try workspace.requireHistory()
    writer = Guarded(workspace)
    watcher = try DirectoryWatcher(
      workspace.record.root, mustExist: false, ignoring: workspace.record.ignoreRules,
      options: WatchOptions())
    watcher.observe { [batches] _ in batches.withLock { $0.seen += 1 } }
  }

  func workspace() throws -> Workspace {
    try Workspace(path, warn: warn)
  }

  /// Has history take in what the watcher has seen. Without a daemon, nothing else would.
  func catchUp() throws {
    let wanted = batches.withLock { $0 }
    if wanted.recorded == wanted.seen { return }
    try writer.withLock { workspace in
      let (seen, recorded) = batches.withLock { $0 }
      // Another request may have done it meanwhile.
      guard recorded < wanted.seen else { return }
      try workspace.refresh()
      if !workspace.isStale { batches.withLock { $0.recorded = seen } }
    }
  }

  /// `body` gets a history that is up to date.
  func change<Result>(_ body: (Workspace) throws -> Result) throws -> Result {
    try writer.withLock { _ in
      let workspace = try workspace()
      try workspace.requireHistory()
      defer { workspace.askApps() }
      return try body(workspace)
    }
  }

  /// Lets a change that is under way come to its end.
  func finishAndExit() -> Never {
    writer.withLock { _ in exit(0) }
  }
}
