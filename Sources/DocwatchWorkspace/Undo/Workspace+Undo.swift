import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// What a step of an undo has done, or would do.
package struct UndoOutcome {
  package let step: UndoStep
  /// Nil if nothing was saved.
  package var save: SaveResult?
  /// Whether the file is any different for it.
  package var hasChanged: Bool = true
  /// Why a part of the change is still there.
  package var remainder: String?
  /// Why the step has not been taken, or not durably.
  package var failure: DocwatchError?
}

/// Carrying out an undo. Each step checks the file again as it changes it, so that an edit made since the plan
/// is kept too, and whatever is replaced or removed goes into history first.
extension Workspace {
  /// Takes the steps between two checkpoints, and tells `report` of each that has changed or left something.
  /// Returns the checkpoint, by which this can be undone. There is none for a dry run, or if nothing would change.
  package func perform(
    _ plan: UndoPlan, isDryRun: Bool = false, progress: WorkProgress.Handler = { _ in },
    report: (UndoOutcome, Checkpoint?) -> Void
  ) throws -> Checkpoint? {
    if let previews = try isDryRun ? plan.steps.compactMap(preview) : previewsIfNothingChanges(plan)
    {
      for outcome in previews { report(outcome, nil) }
      return nil
    }
    let checkpoint = try begin(.undo, command: plan.subject.name, undoing: plan.subject.whole)
    let emptied = EmptiedFolders(for: plan, in: record.root)
    // Where the files are that have made room for others.
    var parked: [BytePath: BytePath]?
    var hasFailed = false
    var batches = UndoBatches(of: plan, in: self)
    for (index, step) in plan.steps.enumerated() {
      progress(WorkProgress("Undoing changes", count: (index, plan.steps.count)))
      do {
        if case .move = step.action, parked == nil { parked = parkBlockedFiles(of: plan) }
        if case .moveFolder = step.action { emptied.remove() }
        let outcome =
          try batches.outcome(ofStep: index)
          ?? take(step, at: parked?[step.path], asOf: plan.period.lowerBound)
        outcome.map { report($0, checkpoint) }
      } catch {
        let failure = DocwatchError(cannot: "undo the change of", shown(step.path), error)
        // A file that has made room in vain gets its name again, unless that is taken too.
        let stranded = parked?[step.path].flatMap { spot in
          let name = historyPath(of: step.path)
          return (try? move(spot, to: step.path, as: name, at: .now)) == nil ? spot : nil
        }
        let explained =
          stranded.map { failure.adding("The file is now \(shown($0)).") } ?? failure
        report(UndoOutcome(step: step, hasChanged: false, failure: explained), checkpoint)
        hasFailed = true
      }
    }
    emptied.remove()
    if hasFailed { try store.write { try $0.noteIncomplete(checkpoint) } }
    return try finish(checkpoint)
  }

  /// Nil as soon as a step would change a file, so that a large undo is not worked out twice.
  private func previewsIfNothingChanges(_ plan: UndoPlan) throws -> [UndoOutcome]? {
    var previews: [UndoOutcome] = []
    for step in plan.steps {
      guard let outcome = try preview(step) else { continue }
      if outcome.hasChanged { return nil }
      previews.append(outcome)
    }
    return previews
  }

  /// Nil if the step would change nothing.
  private func preview(_ step: UndoStep) throws -> UndoOutcome? {
    switch step.action {
    case .revert(let before, let after): try revert(step, from: after, to: before, isDryRun: true)
    case .leave(let reason): UndoOutcome(step: step, hasChanged: false, remainder: reason)
    case .remove, .removeLink, .move, .moveFolder, .restore: UndoOutcome(step: step)
    }
  }

  /// `parked` is where the file is, if it has made room. Nil if there was nothing to do.
  private func take(_ step: UndoStep, at parked: BytePath?, asOf time: Timestamp) throws
    -> UndoOutcome?
  {
    switch step.action {
    case .remove(let version): try remove(step.path, ifStill: version)
    case .removeLink(let target):
      guard try editor.removeLink(step.path, to: target) else { throw Refusal.changedMeanwhile }
    case .revert(let before, let after):
      return try revert(step, from: after, to: before, isDryRun: false)
    case .move(let place, let before):
      let file = parked ?? step.path
      // Later text must not leave a private folder for more people to read.
      if let now = try store.read({ try $0.newest(at: historyPath(of: file)) }),
        now.hash != before.hash, now.link == nil
      {
        try narrow(file, toReadersOf: now, at: place)
      }
      try move(file, to: place, as: before.bytePath, at: time)
    case .moveFolder(let place):
      try move(step.path, to: place, as: historyPath(of: place), at: time)
    case .restore(let before):
      step.path.removeEmptyFolders()
      guard (try? FileStatus(of: step.path)) == nil else { throw Refusal.placeTaken }
      return UndoOutcome(step: step, save: try putBack(before, at: step.path, asOf: time))
    case .leave(let reason): return UndoOutcome(step: step, hasChanged: false, remainder: reason)
    }
    return UndoOutcome(step: step)
  }

  private func remove(_ path: BytePath, ifStill version: DocumentVersion) throws {
    if let link = version.link {
      guard try editor.removeLink(path, to: link) else { throw Refusal.changedMeanwhile }
    } else if let reading = try editor.files.read(path) {
      guard ContentHash(of: reading.content) == version.hash,
        try editor.remove(path, holding: reading, undo: .required, origin: .restore)
      else { throw Refusal.changedMeanwhile }
    }
  }

  /// Two files can have changed places, and a file can be in the folder that took its place. So each file whose
  /// place is not free yet waits under another name. Returns those names.
  private func parkBlockedFiles(of plan: UndoPlan) -> [BytePath: BytePath] {
    var blocked: [(file: BytePath, place: BytePath, before: DocumentVersion)] = []
    for step in plan.steps {
      guard case .move(let place, let before) = step.action else { continue }
      let nearest = ([place] + place.folders).first { (try? FileStatus(of: $0)) != nil }
      if nearest == place || nearest.flatMap({ try? FileStatus(of: $0).kind }) != .folder {
        blocked.append((step.path, place, before))
      }
    }
    var parked: [BytePath: BytePath] = [:]
    for (file, place, before) in blocked {
      // Outside of a folder that has to go.
      let spot = (file.isWithin(place) ? place : file).parent.appending(
        "docwatch-undo-\(before.id)")
      if (try? move(file, to: spot, as: before.bytePath, at: plan.period.lowerBound)) != nil {
        parked[file] = spot
      }
    }
    return parked
  }

  /// Moves a file or a folder. `former` is the path in history whose folders are the model for missing ones.
  private func move(_ source: BytePath, to place: BytePath, as former: BytePath, at time: Timestamp)
    throws
  {
    let isWatched = record.watchFilter()
    let files = try store.read { try $0.newest(in: historyPath(of: source), after: .distantPast) }
      .filter { $0.size != nil && isWatched($0.bytePath) }.map {
        record.root.appending($0.bytePath)
      }
    place.removeEmptyFolders()
    try createFolders(above: place, as: former, at: time)
    try place.parent.createFolders(permissions: 0o777)
    guard place.parent.canonical() == place.parent, try source.move(toFree: place) else {
      throw Refusal.placeTaken
    }
    for file in files {
      try editor.recordAsItIs(place.appending(file.relative(to: source) ?? ""), movedFrom: file)
    }
  }
}

extension Refusal {
  fileprivate static let placeTaken: Refusal = Refusal(
    .alreadyExists, "another file has taken its place")
}
