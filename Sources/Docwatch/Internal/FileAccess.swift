import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// The library's way to the operations that it shares with the commands.
struct FileAccess {
  /// Nil while history is off.
  let workspace: Workspace?
  let editor: FileEditor
  /// Spells a document's path as history does.
  let place: (BytePath) -> BytePath

  func read(copy: BytePath) throws -> JudgedReading {
    guard let reading = try editor.readCopy(copy) else {
      throw DocwatchError(.notFound, cannot: "read", copy, "there is no such file")
    }
    return reading
  }

  func ancestry(ofCopy copy: BytePath) throws -> ConflictAncestry? {
    guard let workspace, workspace.hasHistory else { return nil }
    return try workspace.store.read {
      try $0.ancestry(ofCopy: workspace.historyPath(of: place(copy)))
    }
  }

  /// Nil if there is no file. Throws if a program goes on writing to it.
  func readFinished(_ path: BytePath, toDo action: String) throws -> Data? {
    do {
      let reading = try editor.files.read(place(path))
      try reading?.requireFinished()
      return reading?.content
    } catch {
      throw DocwatchError(cannot: action, path, error)
    }
  }
}

extension DocumentHost {
  /// Runs `body`, which may block, off the caller's thread. History has by then been given all that
  /// the documents have read and written.
  func withFiles<Result: Sendable>(_ body: @escaping @Sendable (FileAccess) throws -> Result)
    async throws -> Result
  {
    if let journal = backend.history?.journal, journal.record != nil {
      await withCheckedContinuation { continuation in journal.flush { continuation.resume() } }
    }
    return try await scheduler.run { [self] in try run(body) }
  }

  private func run<Result>(_ body: (FileAccess) throws -> Result) throws -> Result {
    let files = backend.files
    if let history = backend.history, let record = history.journal.currentRecord() {
      // A connection of its own, so that recording goes on while this waits for a writer.
      let store = HistoryStore(record, warn: warn)
      let workspace = Workspace(record.root, store: store, files: files, app: history.app)
      return try body(
        FileAccess(workspace: workspace, editor: workspace.editor, place: history.place))
    }
    return try body(FileAccess(workspace: nil, editor: FileEditor(files, warn: warn)) { $0 })
  }
}
