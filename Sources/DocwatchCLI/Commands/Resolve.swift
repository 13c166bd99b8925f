import DocwatchEngine
import DocwatchMerge
import DocwatchService
import DocwatchStorage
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
      removed, so this can be undone with `docwatch restore`.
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
    let conflicts = try workspace.conflicts().filter { $0.document == path || $0.copy == path }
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
        ? edit(conflict, seen: seen, in: workspace)
        : workspace.editor.resolve(
          conflict, seen: seen, as: choices == [.mine] ? .mine : .theirs, undo: .required)
      let (document, copy) = (workspace.shown(conflict.document), workspace.shown(conflict.copy))
      let reported = invocation.report(
        result, of: document, shown: workspace.shown, "Resolved \(document), and removed \(copy)."
      ) { line in
        line.add("path", bytes: document.bytes)
        line.add("copy", bytes: copy.bytes)
      }
      status = max(status, reported)
    }
    if !hadHistory {
      Terminal.errors.report(
        "Both versions are kept in \(workspace.store.folder); `docwatch remove --purge` erases that."
      )
    }
    return status
  }

  private static func edit(_ conflict: Conflict, seen: Reading, in workspace: Workspace) throws
    -> SaveResult
  {
    let name = workspace.shown(conflict.document)
    let mine = try workspace.editor.files.read(conflict.document)?.content ?? Data()
    guard
      let marked = FileDiff.marked(
        ours: [UInt8](mine), theirs: [UInt8](seen.content), labels: ("mine", "theirs"))
    else {
      throw DocwatchError(
        .undecodable, cannot: "edit", name, "it is not text; use --mine or --theirs")
    }
    // It keeps the document's name, by which an editor knows the syntax.
    let folder = workspace.record.folder.appending("editing/\(UInt32.random(in: 0...UInt32.max))")
    let draft = folder.appending(name.name)
    // Beside the history, so that a purge takes a draft that was left.
    if !workspace.record.isStored { try workspace.record.save() }
    try folder.createFolders(permissions: 0o700)
    try draft.replace(with: Data(marked), isPrivate: true)
    // By custom the variable is a shell command. The path stays an argument.
    let editor = BytePath(environment: "VISUAL") ?? BytePath(environment: "EDITOR") ?? "vi"
    let result: SaveResult
    do {
      let shell = try ChildProgram([
        "/bin/sh", "-c", BytePath(editor.bytes + #" "$@""#.utf8), editor, draft,
      ])
      guard (try? shell.run()) != nil else { throw Refusal(.system, "\(editor) has failed") }
      let edited = try draft.contents(limit: .max)
      if FileDiff.hasMarkers([UInt8](edited)) {
        throw Refusal(.undecodable, "conflict markers are left")
      }
      result = try workspace.editor.resolve(
        conflict, seen: seen, as: .combined(edited, from: mine), undo: .required)
    } catch {
      let isTouched = (try? draft.contents(limit: .max)) != Data(marked)
      if !isTouched { try? folder.removeTree() }
      throw DocwatchError(cannot: "resolve", name, error).adding(
        isTouched ? "Nothing was changed; your text is in \(draft)." : "Nothing was changed.")
    }
    try folder.removeTree()
    return result
  }
}
