import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Command {
  static let conflicts: Command = Command(
    name: "conflicts", summary: "List the documents that have conflict copies", operands: "",
    operandCount: 0...0, options: [.json],
    details: """
      Lists Docwatch's copies and Syncthing's, each after its document, and for a conflict between
      devices who wrote each side and when. The exit status is 1 if there are any.
      See `docwatch resolve`.
      """,
    example: "-C ~/Notes", run: runConflicts)

  private static func runConflicts(_ invocation: Invocation) throws -> ExitStatus {
    let workspace = try invocation.workspace()
    try workspace.refresh()
    let conflicts = try workspace.conflicts()
    for conflict in conflicts {
      let (document, copy) = (workspace.shown(conflict.document), workspace.shown(conflict.copy))
      let origins = try workspace.origins(of: conflict)
      let (mine, theirs) = try workspace.sides(of: conflict)
      invocation.report("\(document)\(mine.byline)  <>  \(copy)\(theirs.byline)") { line in
        line.add("path", bytes: document.bytes)
        line.add("copy", bytes: copy.bytes)
        line.add("base", origins?.baseVersion?.id)
        line.add("mine", mine?.json)
        line.add("theirs", theirs?.json)
      }
    }
    if conflicts.isEmpty, !invocation.has(.json), Terminal.output.isInteractive {
      Terminal.output.write("No conflicts.\n")
    }
    return conflicts.isEmpty ? .done : .found
  }
}
