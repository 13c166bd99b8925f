import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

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
    let (name, erased) = (workspace.shown(path), try workspace.forget(path))
    invocation.report("Erased \(erased.versions.counting("version")) of \(name).") { line in
      line.add("path", bytes: name.bytes)
      line.add("versions", erased.versions)
    }
    if erased.comesBack {
      Terminal.errors.report(
        "\(name) still exists, and will be recorded again unless .docwatchignore names it.")
    }
    for damaged in erased.damagedStores {
      Terminal.errors.report(
        "The damaged history in \(damaged) may hold it too; delete that folder to be sure.")
    }
    return .done
  }
}
