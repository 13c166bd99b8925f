import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Option {
  fileprivate static let remove: Option = Option(
    name: "--remove", summary: "Remove it, so that it holds no versions any more")
}

extension Command {
  static let checkpoint: Command = Command(
    name: "checkpoint", summary: "Give this moment a name", operands: "NAME", operandCount: 1...1,
    options: [.remove, .json],
    details: """
      The name works wherever a time does, and `docwatch undo NAME` takes back all that has happened since.
      History keeps each file as it is now until the checkpoint is removed, or is older than --keep-days.
      """,
    example: "before-import", run: runCheckpoint)

  static let checkpoints: Command = Command(
    name: "checkpoints", summary: "List the checkpoints, runs, undos and restores", operands: "",
    operandCount: 0...0, options: [.json, .noPager],
    details: "Lists them newest first. `docwatch undo` takes any of their names.",
    example: "--json", run: runCheckpoints)

  private static func runCheckpoint(_ invocation: Invocation) throws -> ExitStatus {
    let workspace = try invocation.workspace()
    guard invocation.has(.remove) else {
      let name = try invocation.newCheckpointName(invocation.operands[0])
      try workspace.requireHistory()
      let checkpoint = try workspace.begin(.checkpoint, named: name)
      invocation.report("Checkpoint \(name), at \(checkpoint.start.date.asLocalTime).") {
        $0 = checkpoint.json
      }
      return .done
    }
    let checkpoint = try invocation.checkpoint(invocation.operands[0], in: workspace)
    try workspace.remove(checkpoint)
    invocation.report("Removed the checkpoint \(checkpoint.name).") { $0 = checkpoint.json }
    return .done
  }

  private static func runCheckpoints(_ invocation: Invocation) throws -> ExitStatus {
    let workspace = try invocation.workspace()
    try workspace.requireHistory()
    let all = try workspace.checkpoints()
    let width = all.map(\.name.count).max() ?? 0
    for checkpoint in all.reversed() {
      let undo = workspace.undo(of: checkpoint, among: all)
      let remarks = [
        checkpoint.command,
        checkpoint.kind != .checkpoint && checkpoint.end == nil ? "[not ended]" : nil,
        undo.map { "[undone by \($0.name)]" },
      ]
      let rest =
        ([checkpoint.start.date.asLocalTime, checkpoint.kind.rawValue] + remarks.compactMap { $0 })
        .joined(separator: "  ")
      invocation.report(
        "\(Terminal.output.paint(checkpoint.name.padded(to: width), .yellow))  \(rest)"
      ) { line in
        line = checkpoint.json
        line.add("undone_by", undo?.name)
      }
    }
    if all.isEmpty, !invocation.has(.json), Terminal.output.isInteractive {
      Terminal.output.write("No checkpoints.\n")
    }
    return .done
  }
}

extension Checkpoint {
  var json: JSONLine {
    JSONLine { line in
      line.add("name", name)
      line.add("kind", kind.rawValue)
      line.add("time", start.date.asTimestamp)
      line.add("end", end?.date.asTimestamp)
      line.add("command", command)
    }
  }
}
