import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

extension Workspace {
  /// `paths` limit it to the files that are, or were, at or below one of them.
  package func planUndo(of target: UndoTarget, limitedTo paths: [BytePath]) throws -> UndoPlan {
    try requireUpToDate(to: "undo in", folder)
    return try UndoPlanner(target, limitedTo: paths, in: self).plan()
  }
}

/// Decides what an undo does, from three pictures of each file: before the change, after it, and now.
///
/// | The change | Later | The undo |
/// |---|---|---|
/// | Edited or renamed it | Anything but a deletion | Merges the reverse edit, and moves it back |
/// | Created it | Nothing | Removes it |
/// | Created it | An edit or a rename | Leaves it |
/// | Deleted it | Nothing | Brings it back |
/// | Deleted it | Another file has its place | Leaves that |
private struct UndoPlanner {
  /// A file's change, and what has become of its result.
  private typealias Case = (change: FileDifference, now: DocumentVersion?)

  private let target: UndoTarget
  private let limits: [BytePath]
  private let workspace: Workspace
  private let period: ClosedRange<Timestamp>
  private let cases: [Case]
  private let folders: RenamedFolders
  /// By the rules there are now, and by those that were there at the start.
  private let isWatched: (BytePath) -> Bool
  private let wasWatched: (BytePath) -> Bool

  private var root: BytePath { workspace.record.root }

  init(_ target: UndoTarget, limitedTo limits: [BytePath], in workspace: Workspace) throws {
    self.target = target
    self.limits = limits
    self.workspace = workspace
    let (root, period) = (workspace.record.root, target.period)
    self.period = period
    let changes = try workspace.changes(of: target)
    var later: [BytePath: FileDifference] = [:]
    for difference in try workspace.store.read({
      try $0.differences(from: period.upperBound, to: .distantFuture, allowingBackups: false)
    }) {
      if let path = difference.before?.bytePath { later[path] = difference }
    }
    func isChosen(_ path: BytePath) -> Bool { limits.contains(where: path.isWithin) }
    cases = changes.map { change in
      (change, change.after.flatMap { later[$0.bytePath] }.map(\.after) ?? change.after)
    }
    .filter { change, now in
      [change.before, change.after, now].contains {
        $0.map { isChosen(root.appending($0.bytePath)) } == true
      }
    }
    folders = try RenamedFolders(cases.map(\.change), in: period, of: workspace) { move in
      if case .version = target { false } else { isChosen(move.old) || isChosen(move.new) }
    }

    var oldRules: [BytePath: Data] = [:]
    for before in changes.compactMap(\.before)
    where before.hasContent && workspace.isIgnoreFile(before.bytePath) {
      oldRules[before.bytePath] = try workspace.content(of: before)
    }
    isWatched = workspace.record.watchFilter()
    wasWatched = workspace.record.ignoreRules.filter(in: root, assuming: oldRules)
  }

  func plan() throws -> UndoPlan {
    let steps = try leavingIgnoreFilesThatHide(
      cases.flatMap { try self.steps(undoing: $0.change, now: $0.now) })
    let placed =
      try Obstacles(in: workspace, during: period).leavingWhatIsBlocked(steps)
      + folders.steps
    let all = try placed + remarksOnWhatHistoryLacks(besides: Set(placed.map(\.path)))
    let subject: (String, Checkpoint?) =
      switch target {
      case .checkpoint(let checkpoint): (checkpoint.name, limits.contains(root) ? checkpoint : nil)
      case .version(let version): ("version \(version.id)", nil)
      }
    return UndoPlan(
      steps: all.sorted { ($0.action.rank, $0.path) < ($1.action.rank, $1.path) }, period: period,
      dissolvedFolders: folders.dissolved.map(\.new), subject: subject)
  }

  /// Where a version is to go, before the folders go back.
  private func place(of version: DocumentVersion) -> BytePath {
    folders.placeNow(of: root.appending(version.bytePath))
  }

  /// `now` is what has become of `change.after`.
  private func steps(undoing change: FileDifference, now: DocumentVersion?) throws -> [UndoStep] {
    let path = root.appending(now?.bytePath ?? change.path)
    func leave(_ reason: String) -> [UndoStep] { [UndoStep(path, .leave(reason: reason))] }
    if change.after != nil, now == nil {
      // Whoever deleted the file later wanted neither version. But `a.rst` may only look like an edit of `a.md`.
      guard let before = change.before, change.isRename, change.hasOtherContent else { return [] }
      return leave(
        "it has been deleted since; it was made from version \(before.id) of \(workspace.shown(before.bytePath))"
      )
    }
    if case .checkpoint(let run) = target, run.kind == .run {
      let origins = try workspace.store.read {
        try $0.origins(at: change.path, from: period.lowerBound, to: period.upperBound)
      }
      if origins == [.sync] { return [] }
      if origins.contains(.sync) {
        return leave("another device changed it during the run too; undo single versions")
      }
    }
    guard let after = change.after, let now else {
      return change.before.map(steps(restoring:)) ?? []
    }
    if let reason = try reasonToDoubt(change, now: now) { return leave(reason) }

    let since = FileDifference(before: after, after: now)
    let isUntouched =
      !since.isRename && !since.hasOtherLink && (after.link != nil || !since.hasOtherContent)
    guard let before = change.before else {
      guard isUntouched else {
        return leave("it was \(since.isRename ? "moved" : "edited") after it had been created")
      }
      return after.hasContent || after.link != nil
        ? [UndoStep(path, .remove(now))] : leave("it is too large for history to keep")
    }
    guard !change.hasOtherLink, !(change.hasOtherContent && isNewHardLink(path, after)) else {
      guard isUntouched, before.hasContent, after.hasContent else {
        return leave("it has been a link, and has changed since")
      }
      return [UndoStep(path, .remove(now)), UndoStep(place(of: before), .restore(before))]
    }
    // A later rename stands.
    let move =
      change.isRename && !since.isRename && place(of: before) != path
      ? [UndoStep(path, .move(to: place(of: before), before: before))] : []
    // What a link leads to within the container is undone under its own name.
    if now.link != nil, path.canonical().isWithin(root) { return move }
    guard change.hasOtherContent || change.hasOtherRights else { return move }
    guard !change.hasOtherContent || [before, after, now].allSatisfy(\.hasContent) else {
      return leave("it is, or was, too large for history to keep") + move
    }
    return [UndoStep(path, .revert(before: before, after: after))] + move
  }

  private func steps(restoring before: DocumentVersion) -> [UndoStep] {
    let path = place(of: before)
    // To history, a link is gone with its target.
    if let link = before.link, link == (try? path.linkTarget()) { return [] }
    return [
      UndoStep(
        path,
        before.hasContent
          ? .restore(before) : .leave(reason: "it was too large for history to keep"))
    ]
  }

  /// Why history may not show what has happened to a file. One that was ignored or forgotten looks created, or
  /// edited, when it comes into view.
  private func reasonToDoubt(_ change: FileDifference, now: DocumentVersion) throws -> String? {
    let path = root.appending(now.bytePath)
    guard isWatched(now.bytePath) else { return "it is ignored" }
    guard path.parent.canonical() == path.parent else { return "it lies behind a link" }
    guard case .checkpoint = target, !change.isRename, let status = try? FileStatus(of: path) else {
      return nil
    }
    guard wasWatched(change.path) else { return "it was ignored at the start" }
    guard change.before == nil else {
      let isOlder =
        status.kind == .file && status.stamp.changed < period.lowerBound - FileStamp.clockLag
      return isOlder ? "it was changed before the start, and only recorded later" : nil
    }
    let (first, isBackup) = try workspace.store.read { transaction in
      (
        try transaction.version(of: change.path, after: period.lowerBound),
        try now.hash.map { try transaction.had($0, by: period.lowerBound) } ?? false
      )
    }
    if first?.event == .found { return "its history does not go back that far" }
    let isOlder =
      max(status.born ?? status.stamp.changed, status.stamp.modified) < period.lowerBound
      - FileStamp.clockLag
    return isOlder && !isBackup
      ? "it is older than the change, and only came into history then" : nil
  }

  /// After `ln -f other file`, a write would change the other file too.
  private func isNewHardLink(_ path: BytePath, _ after: DocumentVersion) -> Bool {
    guard let status = try? FileStatus(of: path), status.linkCount > 1 else { return false }
    return after.modified ?? .distantPast < period.lowerBound - FileStamp.clockLag
      || period.hasBirth(of: path) == true
  }

  private func leavingIgnoreFilesThatHide(_ steps: [UndoStep]) throws -> [UndoStep] {
    var changed: [BytePath: Data] = [:]
    for step in steps where workspace.isIgnoreFile(step.path) {
      switch step.action {
      case .remove, .move: changed[step.path] = Data()
      case .restore(let version): changed[step.path] = try workspace.content(of: version)
      case .revert(let before, let after):
        changed[step.path] = try workspace.reverseMerge(step.path, from: after, to: before).content
      case .leave, .moveFolder, .removeLink: break
      }
    }
    var reasons = try workspace.reasonsToKeep(ignoreFiles: changed)
    let kept = Set(reasons.keys)
    return steps.compactMap { step in
      guard kept.contains(step.path) else { return step }
      return reasons.removeValue(forKey: step.path).map { UndoStep(step.path, .leave(reason: $0)) }
    }
  }

  /// Names new links to folders, and ignored files that stay behind in a renamed folder.
  private func remarksOnWhatHistoryLacks(besides handled: Set<BytePath>) throws -> [UndoStep] {
    guard case .checkpoint = target else { return [] }
    func ignored(in path: BytePath) -> BytePath? {
      guard (try? FileStatus(of: path))?.kind == .folder else {
        return isWatched(workspace.historyPath(of: path)) ? nil : path
      }
      return path.entries.lazy.compactMap(ignored).first
    }
    let links = try workspace.store.read { try $0.linkedFolders() }.map(root.appending)
      .filter {
        period.hasBirth(of: $0) == true && limits.contains(where: $0.isWithin)
          && !handled.contains($0)
      }
    return links.map {
      UndoStep($0, .leave(reason: "it is a link to a folder, and history does not have those"))
    }
      + folders.dissolved.compactMap { move in
        ignored(in: move.new).map {
          UndoStep(
            move.new,
            .leave(
              reason:
                "it was \(workspace.shown(move.old)), and ignored files such as \(workspace.shown($0)) stay in it"
            ))
        }
      }
  }
}
