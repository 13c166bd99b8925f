import DocwatchEngine
import DocwatchHistory
import DocwatchSystem

/// Naming moments. History must be up to date first.
extension Workspace {
  /// Oldest first.
  package func checkpoints() throws -> [Checkpoint] {
    store.exists ? try store.read { try $0.checkpoints() } : []
  }

  package func checkpoint(named name: String) throws -> Checkpoint? {
    store.exists ? try store.read { try $0.checkpoint(named: name) } : nil
  }

  package func requireCheckpoint(named name: String) throws -> Checkpoint {
    guard let checkpoint = try checkpoint(named: name) else {
      throw DocwatchError(
        .notFound, cannot: "find the checkpoint", BytePath(name), "history does not have it")
    }
    return checkpoint
  }

  /// Makes a change as a restore, which `undo` can take back. It leaves no checkpoint if nothing was recorded.
  package func undoably(_ deed: String, _ change: () throws -> SaveResult) throws -> (
    SaveResult, Checkpoint?
  ) {
    let before = try lastVersionNumber()
    let checkpoint = try begin(.restore, command: deed)
    let result = Result(catching: change)
    guard try lastVersionNumber() > before else {
      try remove(checkpoint)
      return (try result.get(), nil)
    }
    let finished = try finish(checkpoint)
    return (try result.get(), finished)
  }

  /// Marks this moment, by itself or as the start of a command. Throws if history is behind, as the changes that
  /// it lacks would be put down to what comes after.
  package func begin(
    _ kind: Checkpoint.Kind, named name: String? = nil, command: String? = nil,
    undoing: Checkpoint? = nil
  ) throws -> Checkpoint {
    try requireUpToDate(to: "make a checkpoint of", folder)
    editor.isHistoryBehind = false
    let checkpoint = try store.write { history -> Checkpoint? in
      // Damage can come to light in this very write, which then goes to an empty history.
      if record.isRegistered, try history.fact(.scannedAt) == nil { return nil }
      return try history.addCheckpoint(kind, named: name, command: command, undoes: undoing?.number)
    }
    guard let checkpoint else { throw outOfDate(cannot: "make a checkpoint of", folder) }
    return checkpoint
  }

  /// Marks the end of a command. `program` becomes the author of its versions.
  @discardableResult
  package func finish(_ checkpoint: Checkpoint, by program: String? = nil) throws -> Checkpoint {
    try requireUpToDate(to: "record the end of", BytePath(checkpoint.name))
    // What history lacks would be dated after the end, and an undo would pass it over.
    guard !editor.isHistoryBehind else {
      throw outOfDate(cannot: "record the end of", BytePath(checkpoint.name))
        .adding(
          "Once it can record again, `docwatch undo \(checkpoint.name)` takes back all since its start."
        )
    }
    return try store.write { try $0.finish(checkpoint, by: program) }
  }

  package func remove(_ checkpoint: Checkpoint) throws {
    try store.write { try $0.remove(checkpoint) }
  }

  /// The undo that has taken all of a checkpoint back, unless that has been undone itself.
  package func undo(of checkpoint: Checkpoint, among all: [Checkpoint]) -> Checkpoint? {
    all.last {
      $0.undoes == checkpoint.number && $0.start > checkpoint.start && $0.end != nil
        && undo(of: $0, among: all) == nil
    }
  }

  /// What `undo` takes back if it is given no name.
  package func lastRun() throws -> Checkpoint {
    let all = try checkpoints()
    guard let run = all.last(where: { $0.kind == .run }) else {
      throw DocwatchError(.notFound, cannot: "undo in", folder, "there is no run")
        .adding("Name a checkpoint or a version, or see `docwatch run`.")
    }
    func refuse(_ reason: String) -> DocwatchError {
      DocwatchError(.busy, cannot: "undo", BytePath(run.name), reason)
    }
    guard run.end != nil else {
      throw refuse(
        "it has not ended, or was killed; name it to take back all that has happened since its start"
      )
    }
    // Text that came back, and was edited since, could come back once more.
    if let undo = undo(of: run, among: all) {
      throw refuse("it has been undone already; `docwatch undo \(undo.name)` brings it back")
    }
    return run
  }

  package func requireUpToDate(to action: String, _ path: BytePath) throws {
    if isStale { throw outOfDate(cannot: action, path) }
  }

  private func outOfDate(cannot action: String, _ path: BytePath) -> DocwatchError {
    DocwatchError(.busy, cannot: action, path, "history does not know what is there now")
  }
}
