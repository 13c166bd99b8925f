import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let dismiss: Option = Option(
    name: "--dismiss", summary: "It was meant: take off the flag, and leave the file")
}

extension Command {
  static let rescue: Command = Command(
    name: "rescue", summary: "Merge back an edit that a stale writer overwrote", operands: "PATH",
    operandCount: 1...1, options: [.versionID, .dismiss, .json],
    details: """
      A program that read a file before a save, and wrote its copy after it, has undone that save.
      History flags the version that was lost. This merges each such version into the file.

      With --version it takes any version, flagged or not, and merges back what that one changed.

      Where it overlaps with later edits, it becomes a conflict copy, and the exit status is 1.

      With --dismiss, PATH can be a folder.
      """,
    example: "plan.md", run: runRescue)

  private static func runRescue(_ invocation: Invocation) throws -> ExitStatus {
    Terminal.goOnIfReaderLeaves()
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let dismisses = invocation.has(.dismiss)
    let only = invocation[.versionID]
    var flagged = try workspace.overwritten(in: path).filter {
      only == nil || $0.version.id == only?.text
    }
    if let only, flagged.isEmpty, !dismisses {
      flagged = [
        (
          try workspace.log(ofFile: path).existingVersion(
            invocation.versionName(only, in: workspace)), path
        )
      ]
    }
    guard !flagged.isEmpty else {
      throw DocwatchError(
        .notFound, cannot: "rescue", workspace.shown(path),
        "no \(only == nil ? "" : "such ")version is flagged as overwritten")
    }
    guard dismisses || flagged.allSatisfy({ $0.file == path }) else {
      throw UsageError("Name one file; a folder goes with --dismiss only.", in: .rescue)
    }
    defer { workspace.askApps() }
    if dismisses { try workspace.dismiss(flagged.map(\.version)) }

    var status = ExitStatus.done
    for (version, file) in flagged {
      let save = dismisses ? nil : try workspace.rescue(version, into: file)
      let (id, name) = (version.id, workspace.shown(file))
      let copy = save?.copies.last.map(workspace.shown)
      let (result, text): (String, StyledText) =
        switch save {
        case nil: ("dismissed", "Version \(id) of \(name) is no longer flagged.")
        case .unchanged: ("unchanged", "All that version \(id) changed is in \(name) already.")
        case .written, .merged: ("merged", "Merged version \(id) back into \(name).")
        case .conflicted: ("conflict", "Version \(id) overlaps with later edits of \(name).")
        }
      let reported = invocation.report(save, of: name, shown: workspace.shown, text) { line in
        line.add("path", bytes: name.bytes)
        line.add("version", id)
        line.add("result", result)
        line.add("copy", bytes: copy?.bytes)
      }
      status = max(status, reported)
    }
    return status
  }
}
