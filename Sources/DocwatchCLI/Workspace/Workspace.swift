import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWatcher

/// The folder that a command works on, with its history and those who are at work in it.
final class Workspace {
  /// Absolute, without links. Paths are shown relative to it.
  let folder: BytePath
  let store: HistoryStore
  /// What the daemon says of the container; nil if none is watching it.
  private(set) var watch: DaemonStatus.Container?
  private(set) var apps: [RunningApp] = []
  /// How many running apps did not say what they have open.
  private(set) var silentApps: Int = 0
  /// Whether a daemon runs that did not answer.
  private(set) var isDaemonSilent: Bool = false
  /// Whether `refresh()` could not bring the history up to date, and has said why.
  private(set) var isStale: Bool = false

  var record: ContainerRecord { store.record }
  var hasHistory: Bool { record.isRegistered || store.exists }
  /// The folder's path within its history.
  var prefix: BytePath { historyPath(of: folder) }

  init(_ folder: BytePath) throws {
    self.folder = folder
    let record = try ContainerRecord.governing(folder, in: Places.requireState())
    store = HistoryStore(record, warn: Terminal.errors.warn)
  }

  /// Brings the history up to this moment: through the daemon if that watches, and else by a scan.
  func refresh() throws {
    askApps()
    guard hasHistory else { return }
    askDaemon()
    isStale = watch?.warning != nil
    if watch != nil { return }
    do {
      try ContainerRecorder(store, warn: Terminal.errors.warn).catchUp()
    } catch let error as DocwatchError where error.code != .newerFormat {
      // What is in history can be read all the same, and is needed most when the disk is gone.
      isStale = true
      Terminal.errors.warn(error)
    }
  }

  /// Returns once a daemon that watches the container has recorded all so far.
  func askDaemon() {
    guard record.isRegistered else { return }
    do {
      watch = try DaemonControl(stateFolder: record.stateFolder).barrier(record.root)?.containers
        .first
      watch?.warning.map(Terminal.errors.report)
    } catch {
      isDaemonSilent = true
      Terminal.errors.warn(error)
    }
  }

  /// Has running apps write out what they hold for history, and take in what has changed there.
  func askApps() {
    (apps, silentApps) = RunningApp.all(in: folder, stateFolder: record.stateFolder)
  }

  /// As `refresh()`, for a command that has nothing to work on without history.
  func requireHistory() throws {
    try refresh()
    guard hasHistory else {
      throw DocwatchError(.noHistory, cannot: "use the history of", folder, "it has none")
        .adding("`docwatch add` starts one.")
    }
  }

  /// An absolute path as history has it.
  func historyPath(of path: BytePath) -> BytePath { path.relative(to: record.root) ?? path }

  /// An absolute path, or one from history, as it is shown.
  func shown(_ path: BytePath) -> BytePath {
    let absolute = record.root.appending(path)
    return absolute.relative(to: folder).map { $0.isEmpty ? "." : $0 } ?? absolute
  }
}

extension Terminal {
  func warn(_ error: DocwatchError) {
    report(error.description)
  }
}
