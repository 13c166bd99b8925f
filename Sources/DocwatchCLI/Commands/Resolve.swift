import DocwatchEngine
import DocwatchHistory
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
  fileprivate static let merge: Option = Option(
    name: "--merge", summary: "Merge the two against their ancestor in history")
  fileprivate static let device: Option = Option(
    name: "--device", argument: .one("NAME"),
    summary: "Where the two overlap, keep this device's side")
  fileprivate static let all: Option = Option(
    name: "--all", summary: "With --merge: every conflict, or those in the folder PATH")
}

extension Command {
  static let resolve: Command = Command(
    name: "resolve", summary: "Settle a conflict", operands: "[PATH]", operandCount: 0...1,
    options: [.mine, .theirs, .device, .edit, .merge, .all, .json],
    details: """
      PATH is the document, or one of its copies. Both versions go into history before the copy is
      removed, so this can be undone with `docwatch restore`. An ignored document is not recorded.

      After a conflict between devices, the document may hold another device's side. `docwatch
      conflicts` names the devices. If --merge meets an overlap, it merges all else and leaves the
      copy, and the exit status is 1.
      """,
    example: "trip.md --device laptop", run: runResolve)

  private static func runResolve(_ invocation: Invocation) throws -> ExitStatus {
    Terminal.goOnIfReaderLeaves()
    let choices = [Option.mine, .theirs, .device, .edit, .merge].filter(invocation.has)
    guard choices.count == 1, let choice = choices.first else {
      throw UsageError("Give one of --mine, --theirs, --device, --edit and --merge.", in: .resolve)
    }
    if invocation.has(.all), choice != .merge {
      throw UsageError("--all needs --merge.", in: .resolve)
    }
    if !invocation.has(.all), invocation.operands.isEmpty {
      throw UsageError("Give a PATH, or --all --merge.", in: .resolve)
    }
    let (workspace, path) = try invocation.target()
    try workspace.refresh()
    let hadHistory = workspace.hasHistory
    let conflicts =
      try invocation.has(.all)
      ? workspace.conflicts().filter { $0.document.isWithin(path) } : workspace.conflicts(of: path)
    guard !conflicts.isEmpty else {
      guard invocation.has(.all) else {
        throw DocwatchError(
          .notFound, cannot: "resolve", workspace.shown(path), "it has no conflict")
      }
      if !invocation.has(.json) { Terminal.output.write("No conflicts.\n") }
      return .done
    }
    if choice == .theirs || choice == .device, conflicts.count > 1 {
      let copies = conflicts.map { workspace.shown($0.copy).description }.joined(separator: ", ")
      let purpose = choice == .theirs ? "keep" : "settle"
      throw UsageError(
        "It has several copies, so name the one to \(purpose): \(copies).", in: .resolve)
    }
    let status =
      try choice == .merge
      ? merge(conflicts, in: workspace, invocation)
      : choose(choice, for: conflicts, in: workspace, invocation)
    if conflicts.contains(where: { workspace.undoForResolving($0) != .required }) {
      Terminal.errors.report("It is ignored, so history has neither version.")
    } else if !hadHistory, workspace.store.exists {
      Terminal.errors.report(
        "Both versions are kept in \(workspace.store.folder); `docwatch remove --purge` erases that."
      )
    }
    return status
  }

  private static func choose(
    _ choice: Option, for conflicts: [Conflict], in workspace: Workspace, _ invocation: Invocation
  ) throws -> ExitStatus {
    // A copy that cannot be used must be found before any other is settled.
    let copies = try conflicts.map { try workspace.editor.readCopy($0.copy) }
    var status = ExitStatus.done
    for case (let conflict, let seen?) in zip(conflicts, copies) {
      let (document, copy) = (workspace.shown(conflict.document), workspace.shown(conflict.copy))
      let (mine, theirs) = try workspace.sides(of: conflict)
      var keepsMine = choice == .mine
      var resolution: FileEditor.Resolution = keepsMine ? .mine : .theirs
      if let device = invocation[.device]?.text {
        guard let found = try workspace.resolution(of: conflict, seen: seen, for: device) else {
          let sides = "\(document)\(mine.byline) and \(copy)\(theirs.byline)"
          let count = mine?.device?.isCalled(device) == true ? "both" : "neither"
          throw DocwatchError(
            .notFound, cannot: "resolve", document,
            "\(BytePath(device)) is known to have written \(count) of \(sides)")
        }
        resolution = found
        keepsMine = mine?.device?.isCalled(device) == true
      }
      let result =
        try choice == .edit
        ? workspace.combine(conflict, seen: seen, edit: runEditor)
        : workspace.editor.resolve(
          conflict, seen: seen, as: resolution, undo: workspace.undoForResolving(conflict))
      let (kept, dropped) = keepsMine ? (mine, theirs) : (theirs, mine)
      let choiceMade =
        choice == .edit || kept.byline.isEmpty
        ? "" : " Kept the side\(kept.byline), and not the other\(dropped.byline)."
      let reported = invocation.report(
        result, of: document, shown: workspace.shown,
        "Resolved \(document), and removed \(copy).\(choiceMade)"
      ) { line in
        line.add("path", bytes: document.bytes)
        line.add("copy", bytes: copy.bytes)
        line.add("mine", mine?.json)
        line.add("theirs", theirs?.json)
      }
      status = max(status, reported)
    }
    return status
  }

  /// Trouble with one conflict holds up no other.
  private static func merge(
    _ conflicts: [Conflict], in workspace: Workspace, _ invocation: Invocation
  )
    -> ExitStatus
  {
    var status = ExitStatus.done
    for conflict in conflicts {
      let (document, copy) = (workspace.shown(conflict.document), workspace.shown(conflict.copy))
      do {
        guard let seen = try workspace.editor.readCopy(conflict.copy) else { continue }
        let merge = try workspace.merge(conflict, seen: seen)
        let basis = merge.isInferred ? ", from an inferred ancestor" : ""
        let text: String =
          switch (merge.isComplete, merge.result == .unchanged) {
          case (true, true): "Removed \(copy), which has nothing that \(document) lacks."
          case (true, false): "Merged \(copy) into \(document)\(basis), and removed it."
          case (false, true):
            "Left \(copy): it overlaps with \(document), or they have no known ancestor."
          case (false, false):
            "Merged a part of \(copy) into \(document)\(basis). It stays, since the rest overlaps."
          }
        let reported = invocation.report(
          merge.result, of: document, shown: workspace.shown, "\(text)"
        ) { line in
          line.add("path", bytes: document.bytes)
          line.add("copy", bytes: copy.bytes)
          line.add("resolved", merge.isComplete)
          line.add("inferred", merge.isInferred)
        }
        status = max(status, reported, merge.isComplete ? .done : .found)
      } catch {
        Terminal.errors.warn(DocwatchError(cannot: "merge", copy, error))
        status = .failure
      }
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
