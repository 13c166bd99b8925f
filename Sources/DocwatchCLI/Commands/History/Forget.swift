import DocwatchFiles
import DocwatchHistory
import DocwatchService

extension Command {
  static let forget: Command = Command(
    name: "forget", summary: "Erase a file's or a folder's history for good", operands: "PATH",
    operandCount: 1...1, options: [.json],
    details: """
      Erases every version, under earlier names too, from the database, its free pages and its log.
      The file itself is not touched: unless it is deleted or named in .docwatchignore, what it
      holds now is recorded again.
      """,
    run: runForget)

  private static func runForget(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let (erased, name) = (
      try workspace.store.forget(workspace.historyPath(of: path)), workspace.shown(path)
    )
    if let device = workspace.record.sync?.device {
      for path in erased.paths {
        try workspace.record.root.appending(SyncLayout.record(of: path, by: device)).remove()
      }
    }
    workspace.askApps()
    guard erased.versions > 0 else {
      throw DocwatchError(.notFound, cannot: "forget", name, "history has no such file")
    }
    invocation.report("Erased \(erased.versions.counting("version")) of \(name).") { line in
      line.add("path", bytes: name.bytes)
      line.add("versions", erased.versions)
    }
    let isWatched = workspace.record.ignoreRules.filter(in: workspace.record.root)
    if (try? FileStatus(of: path)) != nil, isWatched(workspace.historyPath(of: path)) {
      Terminal.errors.report(
        "\(name) still exists, and will be recorded again unless .docwatchignore names it.")
    }
    for damaged in workspace.store.damagedStores {
      Terminal.errors.report(
        "The damaged history in \(damaged) may hold it too; delete that folder to be sure.")
    }
    return .done
  }
}
