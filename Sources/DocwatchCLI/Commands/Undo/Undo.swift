import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Command {
  static let undo: Command = Command(
    name: "undo", summary: "Take back a run or a version, and keep later edits",
    operands: "[NAME|VERSION] [PATH...]",
    operandCount: 0...Int.max, options: [.dryRun, .json],
    details: """
      Takes back the edits, creations, deletions and renames of the last run; or of the run, undo or restore
      NAME; or all since the checkpoint NAME; or one VERSION. With paths, only for those.

      Every later edit stays, also in the same file. Where one overlaps, or is in a file that the run created,
      that part is left and named, and the exit status is 1.

      What you saved during a run counts as the run's. To keep that, name only the other paths or versions.
      """,
    example: "run-3 plan.md", run: runUndo)

  private static func runUndo(_ invocation: Invocation) throws -> ExitStatus {
    Terminal.goOnIfReaderLeaves()
    var workspace = try invocation.workspace()
    // From outside, a path tells which folder is meant.
    if !workspace.hasHistory, !invocation.operands.isEmpty,
      let other = try? invocation.target(operand: invocation.operands.count - 1).workspace,
      other.hasHistory
    {
      workspace = other
    }
    try workspace.requireHistory()
    let named = try invocation.operands.first.flatMap { try workspace.undoTarget(named: $0.text) }
    let paths = try invocation.operands.indices.dropFirst(named == nil ? 0 : 1).map { index in
      let path = try invocation.targetPath(operand: index)
      guard try workspace.isFolder(path) || !workspace.versions(of: path).isEmpty,
        path.isWithin(workspace.record.root)
      else {
        let names = index == 0 ? try workspace.checkpoints().map(\.name) : []
        throw UsageError(
          unknown: index == 0 ? "checkpoint or recorded path" : "recorded path",
          invocation.operands[index], among: names, in: .undo)
      }
      return path
    }
    let target = try named ?? .checkpoint(workspace.lastRun())
    let plan = try workspace.planUndo(
      of: target, limitedTo: paths.isEmpty ? [workspace.record.root] : paths)
    var status: ExitStatus?
    let checkpoint = try workspace.perform(
      plan, isDryRun: invocation.has(.dryRun), progress: ProgressLine.show
    ) { status = max(status ?? .done, report($0, of: $1, in: workspace, invocation)) }
    if let checkpoint {
      invocation.sayHowToUndo(checkpoint, in: workspace)
    } else if status == nil, !invocation.has(.json) {
      Terminal.output.write("There is nothing to undo.\n")
    }
    return status ?? .done
  }

  private static func report(
    _ outcome: UndoOutcome, of checkpoint: Checkpoint?, in workspace: Workspace,
    _ invocation: Invocation
  )
    -> ExitStatus
  {
    if let failure = outcome.failure {
      Terminal.errors.warn(failure)
      return .failure
    }
    let (name, isDry) = (workspace.shown(outcome.step.path), invocation.has(.dryRun))
    let reason = outcome.remainder
    var destination: BytePath?
    let action: String
    var lines: [StyledText] = []
    switch outcome.step.action {
    case .remove:
      action = "remove"
      lines = ["\(isDry ? "Would remove" : "Removed") \(name)"]
    case .removeLink(let target):
      action = "remove"
      lines = ["\(isDry ? "Would remove" : "Removed") \(name), a link to \(target)"]
    case .revert:
      action = outcome.hasChanged ? "revert" : "skip"
      if outcome.hasChanged { lines = ["\(isDry ? "Would revert" : "Reverted") \(name)"] }
    case .move(let place, _), .moveFolder(let place):
      action = "move"
      destination = workspace.shown(place)
      lines = ["\(isDry ? "Would move" : "Moved") \(name) back to \(workspace.shown(place))"]
    case .restore(let version):
      action = "restore"
      lines = ["\(isDry ? "Would restore" : "Restored") \(name)"]
      version.warnIfTorn(in: workspace)
    case .leave: action = "skip"
    }
    if let reason {
      lines.append(
        "\(isDry ? "Would leave" : "Left") \(outcome.hasChanged ? "part of " : "")\(name): \(reason)"
      )
    }
    let status = invocation.report(
      outcome.save, of: name, shown: workspace.shown, StyledText(lines, separator: "\n")
    ) { line in
      line.add("action", action)
      line.add("path", bytes: name.bytes)
      line.add("to", bytes: destination?.bytes)
      line.add("reason", reason)
      line.add("dry_run", isDry)
      line.add("checkpoint", checkpoint?.name)
    }
    return reason == nil ? status : .found
  }
}
