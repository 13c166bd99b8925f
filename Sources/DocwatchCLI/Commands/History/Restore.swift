import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Option {
  fileprivate static let dryRun: Option = Option(
    name: "--dry-run", summary: "Say what would be done, and change nothing")
}

extension Command {
  static let restore: Command = Command(
    name: "restore", summary: "Put back a version of a file, or a folder as it was",
    operands: "[PATH]", operandCount: 0...1, options: [.versionID, .at, .dryRun, .json],
    details: """
      What is replaced stays in history, so a restore can be undone, and open apps see it at once.
      A deleted file needs no --version or --at to get its last version back.

      A folder needs --at. Files that were created after that time are removed; those that
      were moved into it from outside stay, and so do links and ignored files.
      """,
    run: runRestore)

  private static func runRestore(_ invocation: Invocation) throws -> ExitStatus {
    let (name, (workspace, path)) = (try VersionName(invocation), try invocation.target())
    try workspace.requireHistory()
    guard try workspace.isFolder(path) else {
      let log = try FileLog(path, in: workspace)
      guard name != nil || (try? FileStatus(of: path)) == nil else {
        throw UsageError("Say which version, with --version or --at.", in: .restore)
      }
      let version = try name.map(log.existingVersion) ?? log.lastWithFile
      try RestoreStep(path: workspace.historyPath(of: path), action: .restore(version)).run(
        in: workspace, invocation)
      return .done
    }
    guard case .time(let moment) = name else {
      throw UsageError("A folder is restored to a time, with --at.", in: .restore)
    }
    let isGone = (try? FileStatus(of: workspace.record.root)) == nil
    guard isGone || !workspace.isStale else {
      throw DocwatchError(
        .busy, cannot: "restore", workspace.shown(path), "history does not know what is there now")
    }
    let steps = try workspace.store.read {
      try RestoreStep.plan(for: workspace.historyPath(of: path), at: moment, isGone: isGone, in: $0)
    }
    if steps.isEmpty, !invocation.has(.json) {
      Terminal.output.write("Nothing has changed since then.\n")
    }
    var status = ExitStatus.done
    let isWatched = workspace.record.ignoreRules.filter(in: workspace.record.root)
    for step in steps {
      do {
        try step.sparingOthers(in: workspace.record, isWatched: isWatched(step.path))
          .run(in: workspace, invocation)
      } catch {
        Terminal.errors.report("\(error)")
        status = .failure
      }
    }
    return status
  }
}

/// What a restore does to one file.
private struct RestoreStep {
  enum Action {
    case restore(DocumentVersion)
    case remove
    case skip(reason: String)
  }

  /// Within the history.
  let path: BytePath
  let action: Action

  /// Removals come first, as a file may stand where a folder was. If the whole container
  /// `isGone`, history has taken none of its files for deleted.
  static func plan(
    for folder: BytePath, at moment: Timestamp, isGone: Bool, in transaction: HistoryTransaction
  ) throws
    -> [RestoreStep]
  {
    var (removals, others): ([RestoreStep], [RestoreStep]) = ([], [])
    for now in try transaction.newest(in: folder, after: isGone ? .distantPast : moment) {
      let (path, then) = (now.bytePath, try transaction.version(of: now.bytePath, at: moment))
      if let then, then.size != nil {
        guard isGone || !then.hasContent || then.hash != now.hash else { continue }
        let action: Action =
          then.hasContent ? .restore(then) : .skip(reason: "it was too large to keep")
        others.append(RestoreStep(path: path, action: action))
      } else if !isGone, now.size != nil {
        if let reason = try reasonToLeave(
          now, in: folder, at: moment, hasPast: then != nil, transaction)
        {
          others.append(RestoreStep(path: path, action: .skip(reason: reason)))
        } else {
          removals.append(RestoreStep(path: path, action: .remove))
        }
      }
    }
    return removals + others
  }

  /// A file is removed only if it is known to be new, or comes back under the name that it had.
  private static func reasonToLeave(
    _ file: DocumentVersion, in folder: BytePath, at moment: Timestamp, hasPast: Bool,
    _ transaction: HistoryTransaction
  ) throws -> String? {
    let log = try transaction.log(ofFile: file.bytePath)
    guard hasPast || log.last.map({ $0.event == .created || $0.timestamp <= moment }) == true else {
      return "its history does not go back that far"
    }
    if let then = log.first(where: { $0.timestamp <= moment && $0.bytePath != file.bytePath }),
      then.size != nil, then.bytePath.relative(to: folder) == nil
    {
      return "it was outside this folder then"
    }
    return file.hasContent ? nil : "it is too large for history to keep"
  }

  /// History does not know where a link led, nor what an ignored file holds now.
  func sparingOthers(in record: ContainerRecord, isWatched: Bool) -> RestoreStep {
    let file = record.root.appending(path)
    let status = try? FileStatus(of: file)
    if status?.kind == .link || file.parent.canonical() != file.parent {
      return RestoreStep(path: path, action: .skip(reason: "it is a link, or lies behind one"))
    }
    guard record.isRegistered, !isWatched, status != nil else { return self }
    return RestoreStep(path: path, action: .skip(reason: "it is ignored"))
  }

  func run(in workspace: Workspace, _ invocation: Invocation) throws {
    let (file, name, isDry) = (
      workspace.record.root.appending(path), workspace.shown(path), invocation.has(.dryRun)
    )
    var (verb, text): (String, String)
    var (restored, skipped): (DocumentVersion?, String?)
    switch action {
    case .restore(let version):
      let content = try workspace.store.read { try $0.content(of: version) }
      if !isDry {
        file.removeEmptyFolders()
        try workspace.save(file, as: .restore, permissions: version.permissions) { _ in content }
      }
      (verb, restored) = ("restore", version)
      text =
        "\(isDry ? "Would restore" : "Restored") \(name) to version \(version.id) of \(version.time.asLocalTime)"
    case .remove:
      if !isDry { try workspace.remove(file) }
      (verb, text) = ("remove", "\(isDry ? "Would remove" : "Removed") \(name)")
    case .skip(let reason):
      (verb, text, skipped) = (
        "skip", "\(isDry ? "Would leave" : "Left") \(name): \(reason)", reason
      )
    }
    invocation.report(text) { line in
      line.add("action", verb)
      line.add("path", bytes: name.bytes)
      line.add("version", restored?.id)
      line.add("reason", skipped)
      line.add("dry_run", isDry)
    }
  }
}
