import DocwatchHistory
import DocwatchSystem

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
    let versions: [DocumentVersion]
    if try workspace.isFolder(path) {
      versions = try workspace.store.read {
        try $0.log(ofFolder: workspace.historyPath(of: path), since: since, limit: limit)
      }
    } else {
      versions = Array(
        try FileLog(path, in: workspace).versions.filter { $0.timestamp >= since }.prefix(limit))
    }
    let width = String(versions.map(\.number).max() ?? 0).count
    let lines = versions.map {
      invocation.has(.json) ? $0.json(in: workspace).text : $0.row(in: workspace, idWidth: width)
    }
    Terminal.output.write(lines.joined())
    return .done
  }
}

extension Workspace {
  /// Whether a path is a folder, or was one before it was deleted.
  func isFolder(_ path: BytePath) throws -> Bool {
    if let status = try? FileStatus(of: path) { return status.kind == .folder }
    let name = historyPath(of: path)
    return try store.read { transaction in
      try transaction.newest(at: name) == nil
        && !transaction.log(ofFolder: name, since: .distantPast, limit: 1).isEmpty
    }
  }
}
