import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  static let words: Option = Option(name: "--words", summary: "Show the words that changed")
  fileprivate static let until: Option = Option(
    name: "--until", argument: .one("TIME"),
    summary: "Up to then, not up to now; for a run, its end")
  fileprivate static let stat: Option = Option(
    name: "--stat", summary: "Only count the lines that changed in each file")
}

extension Command {
  static let diff: Command = Command(
    name: "diff", summary: "Show what changed in a file or a folder", operands: "[PATH [V [V]]]",
    operandCount: 0...3, options: [.at, .until, .stat, .words, .json, .noPager],
    details: """
      Without a version it shows a file's latest change, with one all changes since, and with two the
      changes between them. V is an id from `docwatch log`, or a time. A folder needs a time.

      The output is a unified diff that `patch -p1` accepts. The exit status is 1 if they differ.
      """,
    example: "plan.md --at monday --words", run: runDiff)

  private static func runDiff(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    var names =
      try [invocation.versionName(in: workspace)].compactMap { $0 }
      + invocation.operands.dropFirst().map { try invocation.versionName($0, in: workspace) }
    if let until = invocation[.until] {
      guard !names.isEmpty else { throw UsageError("Say from when, with --at.", in: .diff) }
      names.append(.time(try invocation.time(until, in: workspace, isEnd: true)))
    }
    guard names.count <= 2 else { throw UsageError("Give two versions at most.", in: .diff) }
    if try workspace.isFolder(path) {
      guard case .time(let start)? = names.first,
        case .time(let end) = names.dropFirst().first ?? .time(.distantFuture)
      else {
        throw UsageError("A folder is compared with how it was at a time, with --at.", in: .diff)
      }
      return try show(
        workspace.differences(in: path, from: start, to: end), in: workspace, invocation)
    }

    let pair = try workspace.diff(path, from: names.first, to: names.dropFirst().first)
    if invocation.has(.stat) {
      let versions = [pair.old, pair.new].map { $0.content == nil ? nil : $0.version }
      return try show(
        pair.differs ? [FileDifference(before: versions[0], after: versions[1])] : [],
        in: workspace, invocation)
    }
    let diff = UnifiedDiff(
      old: pair.old.content, new: pair.new.content, oldName: pair.name, newName: pair.name,
      byWords: invocation.has(.words))
    if invocation.has(.json) {
      var line = JSONLine()
      line.add("path", bytes: pair.name.bytes)
      line.add("old", pair.old.version?.id)
      line.add("new", pair.new.version?.id)
      line.add("diff", bytes: diff.text)
      Terminal.output.write(line)
    } else {
      Terminal.output.write(diff)
    }
    return pair.differs ? .found : .done
  }

  private static func show(
    _ found: [FileDifference], in workspace: Workspace, _ invocation: Invocation
  ) throws -> ExitStatus {
    let differences = found.filter { !$0.isSameLink }
    if invocation.has(.stat) {
      try showCounts(of: differences, in: workspace, invocation)
    } else {
      for difference in differences.withoutRenamesOverOthers {
        let diff = try difference.diff(in: workspace, byWords: invocation.has(.words))
        if invocation.has(.json) {
          var line = difference.json(in: workspace)
          line.add("diff", bytes: diff?.text)
          Terminal.output.write(line)
        } else if let diff {
          Terminal.output.write(diff)
        } else {
          Terminal.errors.report(
            "\(difference.name(in: workspace)) was \(difference.event), and is too large to show.")
        }
      }
    }
    return differences.isEmpty ? .done : .found
  }

  private static func showCounts(
    of differences: [FileDifference], in workspace: Workspace, _ invocation: Invocation
  ) throws {
    var total = (added: 0, removed: 0)
    for difference in differences {
      let counts = difference.isStored ? try workspace.contents(of: difference).lineCounts : nil
      total = (total.added + (counts?.added ?? 0), total.removed + (counts?.removed ?? 0))
      let columns: StyledText =
        counts.map {
          "\(Terminal.output.paint("+\($0.added)".padded(toRight: 6), .green)) \(Terminal.output.paint("-\($0.removed)".padded(toRight: 6), .red))"
        } ?? "\((difference.isStored ? "binary" : "too large").padded(toRight: 13))"
      invocation.report(
        "\(difference.event.padded(to: 8))  \(columns)  \(difference.name(in: workspace))"
      ) { line in
        line = difference.json(in: workspace)
        line.add("added", counts?.added)
        line.add("removed", counts?.removed)
      }
    }
    guard !invocation.has(.json), !differences.isEmpty else { return }
    Terminal.output.write(
      "\(differences.count.counting("file")) changed, \(total.added.counting("line")) added, \(total.removed) removed\n"
    )
  }
}

extension FileDifference {
  /// Whether it is a link that has stayed as it was, whatever has become of its target.
  fileprivate var isSameLink: Bool {
    !isRename && after?.link != nil && before?.link == after?.link
  }
}

extension [FileDifference] {
  /// The same change as one that a patch can say: `patch` renames only to a name that was free, and from one that
  /// stays so. Other renames are given as what happened at each name.
  fileprivate var withoutRenamesOverOthers: [FileDifference] {
    let before = Dictionary(uniqueKeysWithValues: compactMap(\.before).map { ($0.bytePath, $0) })
    let after = Dictionary(uniqueKeysWithValues: compactMap(\.after).map { ($0.bytePath, $0) })
    let renames = filter {
      $0.isRename && before[$0.path] == nil && $0.before.flatMap { after[$0.bytePath] } == nil
    }
    let taken = Set(renames.flatMap { [$0.before?.bytePath, $0.path] })
    let others = Set(before.keys).union(after.keys).filter { !taken.contains($0) }
    return (renames + others.map { FileDifference(before: before[$0], after: after[$0]) }).sorted {
      $0.path < $1.path
    }
  }
}
