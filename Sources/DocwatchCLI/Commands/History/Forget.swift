import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let deleted: Option = Option(
    name: "--deleted", summary: "Only the files that have been deleted")
  fileprivate static let ignored: Option = Option(
    name: "--ignored", summary: "Only the files that are ignored now")
}

extension Command {
  static let forget: Command = Command(
    name: "forget", summary: "Erase a file's or a folder's history for good", operands: "[PATH]",
    operandCount: 0...1, options: [.deleted, .ignored, .json],
    details: """
      Erases every version, with its conflict copies and under earlier names too, from the database,
      its free pages and its log.
      The file itself is not touched: unless it is deleted or named in .docwatchignore, what it
      holds now is recorded again.

      Without --deleted or --ignored it needs a PATH.
      """,
    example: "secrets.env", run: runForget)

  private static func runForget(_ invocation: Invocation) throws -> ExitStatus {
    let selection: Workspace.Selection =
      invocation.has(.deleted) ? .deleted : invocation.has(.ignored) ? .ignored : .all
    guard
      selection == .all
        ? !invocation.operands.isEmpty : !(invocation.has(.deleted) && invocation.has(.ignored))
    else {
      throw UsageError("Give a PATH, or one of --deleted and --ignored.", in: .forget)
    }
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let (name, erased) = (
      workspace.shown(path), try workspace.forget(path, selection, progress: ProgressLine.show)
    )
    let subject = selection == .all ? "\(name)" : "the \(selection) files in \(path)"
    invocation.report("Erased \(erased.versions.counting("version")) of \(subject).") { line in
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
