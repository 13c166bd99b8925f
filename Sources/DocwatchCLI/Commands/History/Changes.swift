import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Option {
  fileprivate static let cursor: Option = Option(
    name: "--since", argument: .one("CURSOR"),
    summary: "From an earlier answer; 0 for every file, or now for just a cursor")
}

extension Command {
  static let changes: Command = Command(
    name: "changes", summary: "List what changed since a script last asked", operands: "",
    operandCount: 0...0, options: [.cursor, .json],
    details: """
      Lists each file that was created, modified or deleted once, and then the cursor to give the
      next time. A cursor stays good across restarts. One that is too old is an error.
      """,
    example: "--since 0", run: runChanges)

  private static func runChanges(_ invocation: Invocation) throws -> ExitStatus {
    let workspace = try invocation.workspace()
    try workspace.requireHistory()
    let since = invocation[.cursor]?.text ?? HistoryTransaction.firstCursor
    let page: ChangePage
    do {
      page = try workspace.store.read { try $0.changes(since: since, limit: .max) }
    } catch {
      if invocation.has(.json), error.code == .expiredCursor {
        Terminal.output.write(JSONLine { $0.add("event", "expired") })
      }
      throw error
    }
    let prefix = workspace.prefix
    let changes = page.changes.compactMap { change in
      change.version.bytePath.relative(to: prefix).map { (change, $0) }
    }
    if invocation.has(.json) {
      Terminal.output.write(changes.map { $0.json(path: $1) })
    } else {
      Terminal.output.write(
        StyledText(changes.map { "\($0.event.rawValue.padded(to: 8))  \($1)\n" }))
    }
    invocation.report("cursor    \(page.cursor)") { line in
      line.add("event", "cursor")
      line.add("cursor", page.cursor)
    }
    return .done
  }
}
