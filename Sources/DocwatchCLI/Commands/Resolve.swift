import DocwatchEngine
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Option {
  fileprivate static let mine: Option = Option(
    name: "--mine", summary: "Keep the document as it is")
  fileprivate static let theirs: Option = Option(
    name: "--theirs", summary: "Put the copy in its place")
  fileprivate static let edit: Option = Option(
    name: "--edit", summary: "Combine the two in $VISUAL or $EDITOR")
}

extension Command {
  static let resolve: Command = Command(
    name: "resolve", summary: "Settle a conflict", operands: "PATH", operandCount: 1...1,
    options: [.mine, .theirs, .edit, .json],
    details: """
      PATH is the document, or one of its copies. Both versions go into history before the copy is
      removed, so this can be undone with `docwatch restore`. An ignored document is not recorded.
      """,
    run: runResolve)

  private static func runResolve(_ invocation: Invocation) throws -> ExitStatus {
    let choices = [Option.mine, .theirs, .edit].filter(invocation.has)
    guard choices.count == 1 else {
      throw UsageError("Give one of --mine, --theirs and --edit.", in: .resolve)
    }
    let (workspace, path) = try invocation.target()
    try workspace.refresh()
    let hadHistory = workspace.hasHistory
    let conflicts = try workspace.conflicts(of: path)
    guard !conflicts.isEmpty else {
      throw DocwatchError(.notFound, cannot: "resolve", workspace.shown(path), "it has no conflict")
    }
    if choices == [.theirs], conflicts.count > 1 {
      let copies = conflicts.map { workspace.shown($0.copy).description }.joined(separator: ", ")
      throw UsageError("It has several copies, so name the one to keep: \(copies).", in: .resolve)
    }
    // A copy that cannot be used must be found before any other is settled.
    let copies = try conflicts.map { try workspace.editor.readCopy($0.copy) }
    var status = ExitStatus.done
    for case (let conflict, let seen?) in zip(conflicts, copies) {
      let result =
        try choices == [.edit]
        ? workspace.combine(conflict, seen: seen, edit: runEditor)
        : workspace.editor.resolve(
          conflict, seen: seen, as: choices == [.mine] ? .mine : .theirs,
          undo: workspace.undoForResolving(conflict))
      let (document, copy) = (workspace.shown(conflict.document), workspace.shown(conflict.copy))
      let reported = invocation.report(
        result, of: document, shown: workspace.shown, "Resolved \(document), and removed \(copy)."
      ) { line in
        line.add("path", bytes: document.bytes)
        line.add("copy", bytes: copy.bytes)
      }
      status = max(status, reported)
    }
    if conflicts.contains(where: { workspace.undoForResolving($0) != .required }) {
      Terminal.errors.report("It is ignored, so history has neither version.")
    } else if !hadHistory {
      Terminal.errors.report(
        "Both versions are kept in \(workspace.store.folder); `docwatch remove --purge` erases that."
      )
    }
    return status
  }

  private static func runEditor(on draft: BytePath) throws {
    // By custom the variable is a shell command. The path stays an argument.
    let editor = BytePath(environment: "VISUAL") ?? BytePath(environment: "EDITOR") ?? "vi"
    let shell = try ChildProgram([
      "/bin/sh", "-c", BytePath(editor.bytes + #" "$@""#.utf8), editor, draft,
    ])
    guard (try? shell.run()) != nil else { throw Refusal(.system, "\(editor) has failed") }
  }
}
