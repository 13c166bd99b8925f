import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let limit: Option = Option(
    name: "--limit", short: "-n", argument: .one("COUNT"), summary: "Show only so many versions")
  fileprivate static let since: Option = Option(
    name: "--since", argument: .one("TIME"), summary: "Show only what happened from then on")
}

extension Command {
  static let log: Command = Command(
    name: "log", summary: "List the versions of a file or a folder", operands: "[PATH]",
    operandCount: 0...1, options: [.json, .limit, .since],
    details: """
      Lists versions, newest first: id, time, size, what happened, and who did it. A file's log
      goes back through its renames, and is there after its deletion.

      [overwritten] marks a version that another program seems to have saved over unseen. See
      `docwatch rescue`.
      """,
    run: runLog)

  private static func runLog(_ invocation: Invocation) throws -> ExitStatus {
    let limit = try invocation.count(.limit) ?? .max
    let since =
      try invocation[.since].map { try invocation.time($0) - Invocation.rounding * 2 }
      ?? .distantPast
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let versions = try workspace.log(of: path, since: since, limit: limit)
    if invocation.has(.json) {
      Terminal.output.write(versions.map { $0.json(in: workspace) })
    } else {
      let width = String(versions.map(\.number).max() ?? 0).count
      Terminal.output.write(StyledText(versions.map { $0.row(in: workspace, idWidth: width) }))
    }
    return .done
  }
}
