import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// A folder with its history, and what can be done to it. Commands and the library's calls both come
/// here, so that they follow the same rules. It returns values and prints nothing.
///
/// Paths are absolute unless they are said to be history's. For one thread at a time; calls block.
package final class Workspace {
  /// Without links. Paths are shown relative to it.
  package let folder: BytePath
  package let store: HistoryStore
  package let editor: FileEditor
  package private(set) var apps: [RunningApp] = []
  /// How many running apps did not say what they have open.
  package private(set) var silentApps: Int = 0
  /// Whether history could not be brought up to date, and so does not know what is there now.
  package var isStale: Bool = false

  package var record: ContainerRecord { store.record }
  package var hasHistory: Bool { store.isKept }
  /// The folder's path within its history.
  package var prefix: BytePath { historyPath(of: folder) }

  /// For a command.
  package convenience init(_ folder: BytePath, warn: @escaping (DocwatchError) -> Void) throws {
    let record = try ContainerRecord.governing(folder, in: Places.requireState())
    let files = DiskStore(sizeLimit: Self.sizeLimit(under: record))
    self.init(
      folder, store: HistoryStore(record, warn: warn), files: files, app: FileEditor.commandName)
  }

  /// `app` is who history says has made the changes.
  package init(_ folder: BytePath, store: HistoryStore, files: any FileStore, app: String) {
    self.folder = folder
    self.store = store
    editor = FileEditor(files, history: store, app: app, warn: store.warn)
  }

  /// The largest file that a command changes: any that an app or this history would take.
  package static func sizeLimit(under record: ContainerRecord?) -> Int {
    max(record?.limits.fileSize ?? 0, ContainerOptions().sizeLimit)
  }

  /// Has running apps write out what they hold for history, and take in what has changed there.
  package func askApps() {
    (apps, silentApps) = RunningApp.all(in: folder, stateFolder: record.stateFolder)
  }

  /// The watched files. An app's container need not exist yet.
  package func listing() throws -> [WatchedFile] {
    if hasHistory || !apps.isEmpty, (try? FileStatus(of: folder)) == nil { return [] }
    return try DirectoryWatcher(listing: folder, ignoring: IgnoreRules().placed(in: folder)).files()
  }

  package func historyPath(of path: BytePath) -> BytePath { record.historyPath(of: path) }

  /// An absolute path, or one from history, as it is shown.
  package func shown(_ path: BytePath) -> BytePath {
    let absolute = record.root.appending(path)
    return absolute.relative(to: folder).map { $0.isEmpty ? "." : $0 } ?? absolute
  }
}
