import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Command {
  static let status: Command = Command(
    name: "status", summary: "Show the container at a glance", operands: "", operandCount: 0...0,
    options: [.json],
    details: """
      Shows whether the daemon is watching, where history is and how large, and each document that
      is open, unsaved, unreadable, conflicted or overwritten.
      """,
    example: "-C ~/Notes", run: runStatus)

  private static func runStatus(_ invocation: Invocation) throws -> ExitStatus {
    let workspace = try invocation.workspace()
    let daemon = try workspace.refresh()
    let files = workspace.record.isRegistered ? nil : try workspace.listing()
    let totals =
      try files.map { (files: $0.count, bytes: $0.reduce(0) { $0 + $1.size }) }
      ?? workspace.store.read { try $0.totals(in: workspace.prefix) }
    let documents = try workspace.conditions(files: files?.map(\.bytePath))
      .map { (name: workspace.shown($0.key), condition: $0.value) }.sorted { $0.name < $1.name }
    let summary = try workspace.summary(daemon: daemon)

    var rows =
      [("Folder", "\(workspace.folder)"), ("Files", "\(totals.files), \(totals.bytes.asSize)")]
      + summary.rows
    if workspace.silentApps > 0 {
      rows.append(
        ("Apps", "\(workspace.silentApps.counting("running app")) did not say what is open"))
    }
    let details: [StyledText] = documents.map {
      "\n  \($0.name)\($0.condition.remarks)\(advice(on: $0.condition, in: workspace))"
    }
    let table = StyledText(table: rows, width: 9)
    invocation.report(details.isEmpty ? table : "\(table)\n\(StyledText(details))") { line in
      line.add("container", bytes: workspace.folder.bytes)
      line.add("files", totals.files)
      line.add("size", totals.bytes)
      summary.add(&line)
      line.add("documents", documents.map { json(of: $0.name, $0.condition, in: workspace) })
    }
    return .done
  }

  private static func advice(on condition: DocumentCondition, in workspace: Workspace) -> StyledText
  {
    let lines =
      [condition.error]
      + [
        condition.isSetAside
          ? "An edit waits in the state folder; the app's next open merges it." : nil
      ]
      + condition.copies.map { "Conflicts with \(workspace.shown($0)). See `docwatch resolve`." }
      + condition.overwritten.map {
        "Version \($0.id) was overwritten unseen. See `docwatch rescue`."
      }
    return StyledText(
      lines.compactMap { $0.map { "\n      \(Terminal.output.paint($0, .faint))" } })
  }

  private static func json(
    of name: BytePath, _ condition: DocumentCondition, in workspace: Workspace
  ) -> JSONLine {
    JSONLine { line in
      line.add("path", bytes: name.bytes)
      condition.add(to: &line)
      line.add("conflicts", paths: condition.copies.map(workspace.shown))
      line.add("overwritten", condition.overwritten.map { $0.json(in: workspace) })
    }
  }
}
