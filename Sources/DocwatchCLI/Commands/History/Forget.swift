import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Command {
  static let forget: Command = Command(
    name: "forget", summary: "Erase a file's or a folder's history for good", operands: "PATH",
    operandCount: 1...1, options: [.json],
    details: """
      Erases every version, with its conflict copies and under earlier names too, from the database,
      its free pages and its log.
      The file itself is not touched: unless it is deleted or named in .docwatchignore, what it
      holds now is recorded again.
      """,
    run: runForget)

  private static func runForget(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let name = workspace.shown(path)
    // A folder inside or around this one may have a history of its own, from another time.
    let stores = ContainerRecord.all(in: workspace.record.stateFolder, warn: Terminal.errors.warn)
      .filter { path.isWithin($0.root) || $0.root.isWithin(path) }
      .map { HistoryStore($0, warn: Terminal.errors.warn) }
    let erased = try stores.filter(\.exists).reduce(0) { count, store in
      let erased = try store.forget(path.relative(to: store.record.root) ?? "")
      if let device = store.record.sync?.device {
        for path in erased.paths {
          try store.record.root.appending(SyncLayout.record(of: path, by: device)).remove()
        }
      }
      return count + erased.versions
    }
    workspace.askApps()
    guard erased > 0 else {
      throw DocwatchError(.notFound, cannot: "forget", name, "history has no such file")
    }
    invocation.report("Erased \(erased.counting("version")) of \(name).") { line in
      line.add("path", bytes: name.bytes)
      line.add("versions", erased)
    }
    let isWatched = workspace.record.ignoreRules.filter(in: workspace.record.root)
    if (try? FileStatus(of: path)) != nil, isWatched(workspace.historyPath(of: path)) {
      Terminal.errors.report(
        "\(name) still exists, and will be recorded again unless .docwatchignore names it.")
    }
    for damaged in stores.flatMap(\.damagedStores) {
      Terminal.errors.report(
        "The damaged history in \(damaged) may hold it too; delete that folder to be sure.")
    }
    return .done
  }
}
