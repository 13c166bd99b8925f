import DocwatchEngine
import DocwatchHistory
import DocwatchSystem

/// Takes the plain steps of an undo many at a time, as the restore of a folder does. A step is plain if its file
/// is as the change has left it, and only its content has to go back.
struct UndoBatches {
  private let steps: [UndoStep]
  private let restores: [RestoreStep]
  private let workspace: Workspace
  /// Where the last batch has ended, and what it has done.
  private var end: Int = 0
  private var results: Workspace.BatchResults = [:]

  init(of plan: UndoPlan, in workspace: Workspace) {
    (steps, self.workspace) = (plan.steps, workspace)
    restores = steps.map { Self.restore(for: $0, asOf: plan.period.lowerBound) }
  }

  /// To be asked for each step in turn. Nil if that has to be taken by itself.
  mutating func outcome(ofStep index: Int) throws -> UndoOutcome? {
    let step = steps[index]
    if index >= end {
      end =
        steps[Workspace.nextBatch(of: restores[index...]).indices]
        .prefix { $0.action.rank == step.action.rank }.endIndex
      results = try workspace.performTogether(restores[index..<end])
    }
    return try results.removeValue(forKey: step.path).map {
      UndoOutcome(step: step, save: try $0.get())
    }
  }

  private static func restore(for step: UndoStep, asOf time: Timestamp) -> RestoreStep {
    func plain(_ action: RestoreStep.Action, replacing hash: ContentHash?) -> RestoreStep {
      var restore = RestoreStep(step.path, action, at: time)
      restore.replaces = .some(hash)
      return restore
    }
    switch step.action {
    case .remove(let version) where version.link == nil:
      return plain(.remove, replacing: version.hash)
    case .restore(let before): return plain(.restore(before), replacing: nil)
    case .revert(let before, let after)
    where before.bytePath == after.bytePath && after.link == nil && before.rights == after.rights:
      return plain(.restore(before), replacing: after.hash)
    default: return RestoreStep(step.path, .skip(reason: "it is taken by itself"))
    }
  }
}
