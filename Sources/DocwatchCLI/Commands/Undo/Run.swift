import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let name: Option = Option(
    name: "--name", argument: .one("NAME"), summary: "What to call the run (default: run-NUMBER)")
}

extension Command {
  static let run: Command = Command(
    name: "run", summary: "Run a command so that it can be undone", operands: "-- CMD [ARGS...]",
    operandCount: 1...Int.max, options: [.name, .json], takesCommandLine: true,
    details: """
      Runs the command in the current folder, between two checkpoints of the registered one. It gets the
      terminal and the signals, and its exit status is passed on. No shell is involved. At the end, standard
      error has a summary of what has changed.

      Docwatch cannot tell who writes a file: what you save during the run counts as the run's. To leave that
      out, give `docwatch undo` the paths or the versions that it is to take back.
      """,
    example: "-- sed -i s/colour/color/g plan.md", run: runRun)

  /// How many files the summary names.
  private static let listedFiles: Int = 20

  private static func runRun(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, words) = (try invocation.workspace(), invocation.operands)
    let name = try invocation[.name].map { try invocation.newCheckpointName($0) }
    try workspace.refresh()
    // Elsewhere history holds only the files that an app has opened.
    guard workspace.record.isRegistered else {
      throw DocwatchError(
        .noHistory, cannot: "record a run in", workspace.folder, "it is not registered"
      )
      .adding("`docwatch add` registers it. The command was not run.")
    }
    let program: ChildProgram
    do {
      program = try ChildProgram(words)
    } catch {
      return cannotRun(error)
    }
    let run = try workspace.begin(
      .run, named: name, command: words.map(\.text.asShellWord).joined(separator: " "))
    let status: Int32
    do {
      status = try program.runInForeground()
    } catch {
      try workspace.remove(run)
      return cannotRun(error)
    }
    do {
      // The command may have changed the folder's settings.
      let workspace = try Workspace(workspace.folder)
      try workspace.refresh()
      try summarize(
        workspace.finish(run, by: words[0].name.text), status: status, in: workspace, invocation)
    } catch {
      let advice =
        (try? FileStatus(of: workspace.record.root)) == nil
        ? "`docwatch restore \(workspace.folder.text.asShellWord) --at \(run.name.asShellWord)` brings the folder back."
        : "`docwatch undo \(run.name.asShellWord)` takes back all since its start, your later edits too."
      Terminal.errors.warn(
        DocwatchError(cannot: "record the end of", BytePath(run.name), error).adding(advice))
    }
    return ExitStatus(rawValue: status)
  }

  /// The statuses are a shell's.
  private static func cannotRun(_ error: DocwatchError) -> ExitStatus {
    Terminal.errors.warn(error)
    return ExitStatus(rawValue: error.code == .notFound ? 127 : 126)
  }

  private static func summarize(
    _ run: Checkpoint, status: Int32, in workspace: Workspace, _ invocation: Invocation
  ) throws {
    let changes = try workspace.differences(
      in: workspace.record.root, from: run.start, to: run.end ?? run.start)
    let undo = invocation.undoCommand(for: run, in: workspace)
    guard !invocation.has(.json) else {
      var line = run.json
      line.add("status", Int(status))
      line.add("changes", changes.map { $0.json(in: workspace) })
      line.add("undo", undo)
      return Terminal.output.write(line)
    }
    guard !changes.isEmpty else {
      return Terminal.errors.write("\(run.name) changed no file that history keeps.\n")
    }
    var lines: [StyledText] = ["\(run.name) changed \(changes.count.counting("file")):"]
    lines += changes.prefix(listedFiles).map {
      "  \($0.event.padded(to: 8))  \($0.name(in: workspace))\($0.isStored ? "" : "  [too large to undo]")"
    }
    if changes.count > listedFiles { lines.append("  and \(changes.count - listedFiles) more") }
    lines += [
      "What anyone saved here meanwhile counts as the run's.", "To take this back: \(undo)\n",
    ]
    Terminal.errors.write(StyledText(lines, separator: "\n"))
  }
}
