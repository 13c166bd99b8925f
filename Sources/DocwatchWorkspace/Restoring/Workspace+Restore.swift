import DocwatchEngine
import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// What a restore does to one file. A restore is a plan of these, which can be shown, and then
/// performed one by one.
package struct RestoreStep {
  package enum Action {
    case restore(DocumentVersion)
    case remove
    case skip(reason: String)
  }

  package let path: BytePath
  package let action: Action
  /// The time to which the folder is restored; nil if the file was asked for by name.
  let time: Timestamp?
  /// For a batch: what the file must still hold, if not just anything that history has. Nil inside stands for no file.
  var replaces: ContentHash??

  package init(_ path: BytePath, _ action: Action, at time: Timestamp? = nil) {
    self.time = time
    self.path = path
    self.action = action
  }
}

extension Workspace {
  /// The step that puts a version of a file back. Throws if history does not have its content.
  package func planRestore(ofFile file: BytePath, to name: VersionName?) throws -> RestoreStep {
    let version = try log(ofFile: file).existingVersion(name)
    if !version.hasContent { _ = try content(of: version) }
    return RestoreStep(file, .restore(version))
  }

  /// The steps that make a folder what it was. Removals come first, as a file may stand where a
  /// folder was.
  package func planRestore(ofFolder path: BytePath, to time: Timestamp) throws -> [RestoreStep] {
    // If the whole container is gone, history has taken none of its files for deleted.
    let isGone = (try? FileStatus(of: record.root)) == nil
    if !isGone { try requireUpToDate(to: "restore", shown(path)) }
    let folder = historyPath(of: path)
    var (removals, others): ([RestoreStep], [RestoreStep]) = ([], [])
    try store.read { transaction in
      for now in try transaction.newest(in: folder, after: isGone ? .distantPast : time) {
        let file = record.root.appending(now.bytePath)
        let then = try transaction.version(of: now.bytePath, at: time)
        if let then, then.size != nil {
          let difference = FileDifference(before: then, after: now)
          guard
            isGone || !then.hasContent || difference.hasOtherContent || difference.hasOtherLink
              || difference.hasOtherRights
          else { continue }
          others.append(
            RestoreStep(
              file, then.hasContent ? .restore(then) : .skip(reason: "it was too large to keep"),
              at: time))
        } else if !isGone, now.size != nil {
          if let reason = try transaction.reasonToLeave(
            now, in: folder, at: time, hasPast: then != nil)
          {
            others.append(RestoreStep(file, .skip(reason: reason)))
          } else {
            removals.append(RestoreStep(file, .remove))
          }
        }
      }
    }
    let isWatched = record.watchFilter()
    return try leavingIgnoreFilesThatHide(
      (removals + others).compactMap { sparingWhatHistoryLacks($0, isWatched: isWatched) })
  }

  /// The checkpoint by which these steps can be undone; nil if they change nothing, or bring back a whole container.
  package func beginRestore(_ steps: [RestoreStep], command: String) throws -> Checkpoint? {
    let changes = steps.contains { if case .skip = $0.action { false } else { true } }
    return changes && !isStale ? try begin(.restore, command: command) : nil
  }

  /// What it replaces or removes goes into history first, or it throws and leaves the file.
  package func perform(_ step: RestoreStep) throws -> SaveResult {
    switch step.action {
    case .restore(let version):
      return try putBack(version, at: step.path, asOf: step.time)
    case .remove:
      if case .nothing = try editor.remove(step.path, undo: .required, origin: .restore) {
        return .unchanged
      }
      return .written
    case .skip: return .unchanged
    }
  }

  private func leavingIgnoreFilesThatHide(_ steps: [RestoreStep]) throws -> [RestoreStep] {
    var changed: [BytePath: Data] = [:]
    for step in steps where isIgnoreFile(step.path) {
      switch step.action {
      case .restore(let version): changed[step.path] = try content(of: version)
      case .remove: changed[step.path] = Data()
      case .skip: break
      }
    }
    let reasons = try reasonsToKeep(ignoreFiles: changed)
    return steps.map { step in
      reasons[step.path].map { RestoreStep(step.path, .skip(reason: $0)) } ?? step
    }
  }

  /// Nothing is written through a link, and history does not know what an ignored file holds now. Nil for a
  /// link that is as it was: what it leads to is another file's matter.
  private func sparingWhatHistoryLacks(_ step: RestoreStep, isWatched: (BytePath) -> Bool)
    -> RestoreStep?
  {
    let (file, status) = (step.path, try? FileStatus(of: step.path))
    if case .restore(let version) = step.action, let link = version.link,
      link == (try? file.linkTarget()),
      file.canonical().isWithin(record.root)
    {
      return nil
    }
    if status?.kind == .link || file.parent.canonical() != file.parent {
      return RestoreStep(file, .skip(reason: "it is a link, or lies behind one"))
    }
    guard record.isRegistered, status != nil, !isWatched(historyPath(of: file)) else { return step }
    return RestoreStep(file, .skip(reason: "it is ignored"))
  }
}

extension HistoryTransaction {
  /// A file is removed only if it is known to be new, or comes back under the name that it had.
  fileprivate func reasonToLeave(
    _ file: DocumentVersion, in folder: BytePath, at time: Timestamp, hasPast: Bool
  )
    throws -> String?
  {
    let log = try log(ofFile: file.bytePath)
    guard hasPast || log.last.map({ $0.event == .created || $0.timestamp <= time }) == true else {
      return "its history does not go back that far"
    }
    if let then = log.first(where: { $0.timestamp <= time && $0.bytePath != file.bytePath }),
      then.size != nil, !then.bytePath.isWithin(folder)
    {
      return "it was outside this folder then"
    }
    return file.hasContent ? nil : "it is too large for history to keep"
  }
}
