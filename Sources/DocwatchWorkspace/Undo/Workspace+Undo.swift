import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// What a step of an undo has done, or would do.
package struct UndoOutcome {
  package let step: UndoStep
  /// Nil if nothing was saved.
  package var save: SaveResult?
  /// Whether the file is any different for it.
  package var hasChanged: Bool = true
  /// The lines, from 1, in which a later edit overlaps. Nil if none does, and empty if that is the whole file.
  package var overlaps: [ClosedRange<Int>]?
  /// The step has not been taken.
  package var failure: DocwatchError?
}

/// Carrying out an undo. Each step checks the file again as it changes it, so that an edit made since the plan
/// is kept too, and whatever is replaced or removed goes into history first.
extension Workspace {
  /// What the plan would do. Steps that would change nothing are left out.
  package func preview(_ plan: UndoPlan) throws -> [UndoOutcome] {
    try plan.steps.compactMap { step in
      var outcome = UndoOutcome(step: step)
      switch step.action {
      case .revert(let before, let after):
        let change = FileDifference(before: before, after: after)
        outcome.hasChanged = revertedRights(of: step.path, change) != nil
        if change.hasOtherContent {
          let current = try editor.files.read(step.path)?.content
          let merge = try reverseMerge(step.path, holding: current, from: after, to: before)
          outcome.overlaps = merge.overlaps
          if merge.content != current { outcome.hasChanged = true }
        }
        return outcome.hasChanged || outcome.overlaps != nil ? outcome : nil
      case .leave: outcome.hasChanged = false
      case .remove, .move, .restore: break
      }
      return outcome
    }
  }

  /// Takes the steps, and tells `report` of each that has changed or left something.
  package func perform(_ plan: UndoPlan, report: (UndoOutcome) -> Void) {
    let emptied = EmptiedFolders(for: plan, in: record.root)
    // Where the files are that have made room for others.
    var parked: [BytePath: BytePath]?
    for step in plan.steps {
      var outcome = UndoOutcome(step: step)
      do {
        switch step.action {
        case .remove(let version): try remove(step.path, ifStill: version)
        case .revert(let before, let after): outcome = try revert(step, from: after, to: before)
        case .move(let before):
          parked = parked ?? parkBlockedFiles(of: plan)
          try move(
            parked?[step.path] ?? step.path, to: place(of: before), as: before,
            at: plan.period.lowerBound)
        case .restore(let before):
          step.path.removeEmptyFolders()
          guard (try? FileStatus(of: step.path)) == nil else { throw Refusal.placeTaken }
          outcome.save = try putBack(before, at: step.path, asOf: plan.period.lowerBound)
        case .leave: outcome.hasChanged = false
        }
      } catch {
        let failure = DocwatchError(cannot: "undo the change of", shown(step.path), error)
        outcome.failure =
          parked?[step.path].map { failure.adding("The file is now \(shown($0)).") } ?? failure
        outcome.hasChanged = false
      }
      if case .revert = step.action, !outcome.hasChanged, outcome.overlaps == nil,
        outcome.failure == nil
      {
        continue
      }
      report(outcome)
    }
    emptied.remove()
  }

  private func place(of version: DocumentVersion) -> BytePath {
    record.root.appending(version.bytePath)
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

  private func revert(_ step: UndoStep, from after: DocumentVersion, to before: DocumentVersion)
    throws -> UndoOutcome
  {
    var outcome = UndoOutcome(step: step, hasChanged: false)
    let (change, file) = (
      FileDifference(before: before, after: after), try step.path.followingLinks()
    )
    let rights = revertedRights(of: file, change)
    // The earlier content must not be open to more people for a moment, nor be kept out by `chmod a-w`.
    if let rights, let present = file.permissions, change.hasOtherContent {
      try file.setPermissions(present & rights.permissions | (present | rights.permissions) & 0o700)
    }
    if change.hasOtherContent {
      outcome.save = try editor.save(step.path, as: .restore, undo: .required) { [self] current in
        guard let current else { return nil }
        let merge = try reverseMerge(step.path, holding: current, from: after, to: before)
        outcome.overlaps = merge.overlaps
        return merge.content
      }
      outcome.hasChanged = outcome.save != .unchanged
    }
    if let rights {
      try rights.apply(to: file)
      try editor.recordAsItIs(step.path)
      outcome.hasChanged = true
    }
    return outcome
  }

  /// Nil unless the change set the rights that the file still has.
  private func revertedRights(of path: BytePath, _ change: FileDifference) -> AccessRights? {
    change.hasOtherRights && AccessRights(of: path) == change.after?.rights
      ? change.before?.rights : nil
  }

  /// Two files can have changed places, and a file can be in the folder that took its place. So each file whose
  /// place is not free yet waits under another name. Returns those names.
  private func parkBlockedFiles(of plan: UndoPlan) -> [BytePath: BytePath] {
    var blocked: [(file: BytePath, before: DocumentVersion)] = []
    for step in plan.steps {
      guard case .move(let before) = step.action else { continue }
      let nearest = sequence(first: place(of: before), next: \.parent).first {
        (try? FileStatus(of: $0)) != nil
      }
      if nearest == place(of: before)
        || nearest.flatMap({ try? FileStatus(of: $0).kind }) != .folder
      {
        blocked.append((step.path, before))
      }
    }
    var parked: [BytePath: BytePath] = [:]
    for (file, before) in blocked {
      // Outside of a folder that has to go.
      let folder = file.isWithin(place(of: before)) ? place(of: before).parent : file.parent
      let spot = folder.appending("docwatch-undo-\(before.id)")
      if (try? move(file, to: spot, as: before, at: plan.period.lowerBound)) != nil {
        parked[file] = spot
      }
    }
    return parked
  }

  private func move(
    _ file: BytePath, to place: BytePath, as before: DocumentVersion, at time: Timestamp
  ) throws {
    place.removeEmptyFolders()
    try createFolders(above: place, as: before.bytePath, at: time)
    try place.parent.createFolders(permissions: 0o777)
    guard place.parent.canonical() == place.parent, try file.move(toFree: place) else {
      throw Refusal.placeTaken
    }
    try editor.recordAsItIs(place, movedFrom: file)
  }
}

extension Refusal {
  fileprivate static let placeTaken: Refusal = Refusal(
    .alreadyExists, "another file has taken its place")
}
