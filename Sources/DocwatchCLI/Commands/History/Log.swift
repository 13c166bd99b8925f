import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let limit: Option = Option(
    name: "--limit", short: "-n", argument: .one("COUNT"), summary: "Show only so many versions")
  fileprivate static let patch: Option = Option(
    name: "--patch", short: "-p", summary: "Show what each version changed")
}

extension Command {
  static let log: Command = Command(
    name: "log", summary: "List the versions of a file or a folder", operands: "[PATH]",
    operandCount: 0...1, options: [.json, .limit, .since, .patch, .words, .noPager],
    details: """
      Lists versions, newest first: id, time, size, what happened, and who did it. A file's log
      goes back through its renames, and is there after its deletion.

      [overwritten] marks a version that another program seems to have saved over unseen. See
      `docwatch rescue`. [inferred] marks a merge against an ancestor that was guessed from the
      content; `docwatch undo VERSION` takes it back.
      """,
    example: "plan.md --since yesterday -p", run: runLog)

  private static func runLog(_ invocation: Invocation) throws -> ExitStatus {
    let limit = try invocation.count(.limit) ?? .max
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    var width = 0
    try workspace.log(of: path, since: invocation.since(in: workspace), limit: limit) { versions in
      width = max(width, String(versions.map(\.number).max() ?? 0).count)
      try write(versions, idWidth: width, in: workspace, invocation)
    }
    return .done
  }

  private static func write(
    _ versions: [DocumentVersion], idWidth width: Int, in workspace: Workspace,
    _ invocation: Invocation
  ) throws {
    if invocation.has(.patch) || invocation.has(.words) {
      for version in versions {
        // The other end of a rename has the change.
        let diff =
          version.event == .moved
          ? nil
          : try workspace.difference(madeBy: version).diff(
            in: workspace, byWords: invocation.has(.words))
        if invocation.has(.json) {
          var line = version.json(in: workspace)
          line.add("diff", bytes: diff?.text)
          Terminal.output.write(line)
        } else {
          Terminal.output.write(version.row(in: workspace, idWidth: width))
          diff.map(Terminal.output.write)
          Terminal.output.write("\n")
        }
      }
    } else if invocation.has(.json) {
      Terminal.output.write(versions.map { $0.json(in: workspace) })
    } else {
      Terminal.output.write(StyledText(versions.map { $0.row(in: workspace, idWidth: width) }))
    }
  }
}
