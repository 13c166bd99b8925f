import DocwatchEngine
import DocwatchHistory
import DocwatchMerge
import DocwatchService
import DocwatchSystem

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

      With --dismiss, PATH can be a folder, as after a checkout that was meant.
      """,
    run: runRescue)

  private typealias Flag = (version: DocumentVersion, current: BytePath)

  private static func runRescue(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let (place, only) = (workspace.historyPath(of: path), invocation[.versionID]?.text)
    let flagged = try workspace.store.read { try $0.overwritten() }
      .filter { $0.current.relative(to: place) != nil && (only == nil || $0.version.id == only) }
    guard !flagged.isEmpty else {
      throw DocwatchError(
        .notFound, cannot: "rescue", workspace.shown(path),
        "no \(only == nil ? "" : "such ")version is flagged as overwritten")
    }
    func report(_ flag: Flag, _ result: String, copy: BytePath? = nil, _ text: (BytePath) -> String)
    {
      let name = workspace.shown(flag.current)
      invocation.report(text(name)) { line in
        line.add("path", bytes: name.bytes)
        line.add("version", flag.version.id)
        line.add("result", result)
        line.add("copy", bytes: copy?.bytes)
      }
    }
    defer { workspace.askApps() }
    if invocation.has(.dismiss) {
      try workspace.store.write { try flagged.map(\.version.number).forEach($0.dismissOverwrite) }
      for flag in flagged {
        report(flag, "dismissed") { "Version \(flag.version.id) of \($0) is no longer flagged." }
      }
      return .done
    }
    guard flagged.allSatisfy({ $0.current == place }) else {
      throw UsageError("Name one file; a folder goes with --dismiss only.", in: .rescue)
    }
    var status = ExitStatus.done
    for flag in flagged {
      let (id, copy) = (flag.version.id, try merge(flag.version, into: path, in: workspace))
      try workspace.store.write { try $0.dismissOverwrite(of: flag.version.number) }
      guard let copy = copy.map(workspace.shown) else {
        report(flag, "merged") { "Merged version \(id) back into \($0)." }
        continue
      }
      status = .found
      report(flag, "conflict", copy: copy) { _ in
        "Version \(id) overlaps with later edits, and is now \(copy). See `docwatch resolve`."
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
      overlaps = false
      guard let current else { return sides.lost }
      let merged = FileMerge.Kind(of: path).mergeCleanly(base: sides.base, current, sides.lost)
      overlaps = merged == nil
      return merged
    }
    return overlaps ? try workspace.keepAsConflict(sides.lost, of: path) : nil
  }
}
