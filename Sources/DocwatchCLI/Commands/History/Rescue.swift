import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import DocwatchMerge
import DocwatchService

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

      Where it overlaps with later edits, it becomes a conflict copy, and the exit status is 1.
      """,
    run: runRescue)

  private static func runRescue(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let (name, only) = (workspace.shown(path), invocation[.versionID]?.text)
    let flagged = try workspace.store.read { try $0.overwritten() }
      .filter {
        $0.current == workspace.historyPath(of: path) && (only == nil || $0.version.id == only)
      }
    guard !flagged.isEmpty else {
      throw DocwatchError(
        .notFound, cannot: "rescue", name, "no such version is flagged as overwritten")
    }
    defer { workspace.askApps() }
    var status = ExitStatus.done
    for (version, _) in flagged {
      let copy =
        invocation.has(.dismiss)
        ? nil : try merge(version, into: path, in: workspace).map(workspace.shown)
      try workspace.store.write { try $0.dismissOverwrite(of: version.number) }
      if copy != nil { status = .found }
      let (result, text) =
        invocation.has(.dismiss)
        ? ("dismissed", "Version \(version.id) of \(name) is no longer flagged.")
        : copy.map {
          (
            "conflict",
            "Version \(version.id) overlaps with later edits, and is now \($0). See `docwatch resolve`."
          )
        }
          ?? ("merged", "Merged version \(version.id) back into \(name).")
      invocation.report(text) { line in
        line.add("path", bytes: name.bytes)
        line.add("version", version.id)
        line.add("result", result)
        line.add("copy", bytes: copy?.bytes)
      }
    }
    return status
  }

  /// Returns the conflict copy, if it took one.
  private static func merge(
    _ version: DocumentVersion, into path: BytePath, in workspace: Workspace
  ) throws -> BytePath? {
    // Merging an earlier one may have brought this one back too.
    guard let sides = try workspace.store.read({ try $0.sides(ofOverwritten: version.number) })
    else { return nil }
    var overlaps = false
    try workspace.save(path, as: .merge, permissions: version.permissions) { current in
      guard let current else { return sides.lost }
      let merged = FileMerge.Kind(of: path).mergeCleanly(base: sides.base, current, sides.lost)
      overlaps = merged == nil
      return merged
    }
    return overlaps ? try workspace.keepAsConflict(sides.lost, of: path) : nil
  }
}
