import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  static let dryRun: Option = Option(
    name: "--dry-run", summary: "Say what would be done, and change nothing")
}

extension Command {
  static let restore: Command = Command(
    name: "restore", summary: "Put back a version of a file, or a folder as it was",
    operands: "[PATH]", operandCount: 0...1, options: [.versionID, .at, .dryRun, .json],
    details: """
      What is replaced stays in history, so a restore can be undone, and open apps see it at once.
      A deleted file needs no --version or --at to get its last version back.

      A folder needs --at. Files that were created after that time are removed; those that
      were moved into it from outside stay, and so do links and ignored files. It ends by printing
      the command that undoes it.
      """,
    example: #"plan.md --at "10 min ago""#, run: runRestore)

  private static func runRestore(_ invocation: Invocation) throws -> ExitStatus {
    Terminal.goOnIfReaderLeaves()
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let name = try invocation.versionName(in: workspace)
    guard try workspace.isFolder(path) else {
      let step = try workspace.planRestore(ofFile: path, to: name)
      guard name != nil || (try? FileStatus(of: path)) == nil else {
        throw UsageError("Say which version, with --version or --at.", in: .restore)
      }
      return report(
        step, try invocation.has(.dryRun) ? nil : workspace.perform(step), of: nil, in: workspace,
        invocation)
    }
    guard case .time(let time) = name else {
      throw UsageError("A folder is restored to a time, with --at.", in: .restore)
    }
    let steps = try workspace.planRestore(ofFolder: path, to: time)
    if steps.isEmpty, !invocation.has(.json) {
      Terminal.output.write("Nothing has changed since then.\n")
    }
    let when = invocation[.at] ?? invocation[.versionID] ?? ""
    let checkpoint =
      invocation.has(.dryRun)
      ? nil
      : try workspace.beginRestore(
        steps, command: "\(workspace.shown(path).text) --at \(when.text)")
    var status = ExitStatus.done
    if invocation.has(.dryRun) {
      for step in steps { _ = report(step, nil, of: nil, in: workspace, invocation) }
    } else {
      try workspace.perform(steps, progress: ProgressLine.show) { step, result in
        do {
          status = max(
            status, try report(step, result.get(), of: checkpoint, in: workspace, invocation))
        } catch {
          Terminal.errors.report("\(error)")
          status = .failure
        }
      }
    }
    if let checkpoint { invocation.sayHowToUndo(try workspace.finish(checkpoint), in: workspace) }
    return status
  }

  /// `result` is nil in a dry run.
  private static func report(
    _ step: RestoreStep, _ result: SaveResult?, of checkpoint: Checkpoint?, in workspace: Workspace,
    _ invocation: Invocation
  ) -> ExitStatus {
    let (name, isDry) = (workspace.shown(step.path), result == nil)
    var (restored, skipped): (DocumentVersion?, String?)
    let (verb, text): (String, StyledText)
    switch step.action {
    case .restore(let version):
      restored = version
      version.warnIfTorn(in: workspace)
      verb = "restore"
      text =
        "\(isDry ? "Would restore" : "Restored") \(name) to version \(version.id) of \(version.time.asLocalTime)"
    case .remove:
      verb = "remove"
      text = "\(isDry ? "Would remove" : "Removed") \(name)"
    case .skip(let reason):
      skipped = reason
      verb = "skip"
      text = "\(isDry ? "Would leave" : "Left") \(name): \(reason)"
    }
    return invocation.report(result, of: name, shown: workspace.shown, text) { line in
      line.add("action", verb)
      line.add("path", bytes: name.bytes)
      line.add("version", restored?.id)
      line.add("reason", skipped)
      line.add("dry_run", isDry)
      line.add("checkpoint", checkpoint?.name)
    }
  }
}
