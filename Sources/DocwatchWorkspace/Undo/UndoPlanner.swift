import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

extension Workspace {
  /// `paths` limit it to the files that are, or were, at or below one of them.
  package func planUndo(of target: UndoTarget, limitedTo paths: [BytePath]) throws -> UndoPlan {
    guard !isStale else {
      throw DocwatchError(
        .busy, cannot: "undo in", folder, "history does not know what is there now")
    }
    return try UndoPlanner(target, in: self).plan(limitedTo: paths.map(historyPath))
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
  private let target: UndoTarget
  private let workspace: Workspace
  private let period: ClosedRange<Timestamp>
  private let isWatched: (BytePath) -> Bool

  private var root: BytePath { workspace.record.root }

  init(_ target: UndoTarget, in workspace: Workspace) {
    self.target = target
    self.workspace = workspace
    isWatched = workspace.record.watchFilter()
    period =
      switch target {
      case .checkpoint(let checkpoint):
        checkpoint.start...max(checkpoint.end ?? .distantFuture, checkpoint.start)
      case .version(let version): version.timestamp - .nanoseconds(1)...version.timestamp
      }
  }

  func plan(limitedTo paths: [BytePath]) throws -> UndoPlan {
    var later: [BytePath: FileDifference] = [:]
    for difference in try workspace.store.read({
      try $0.differences(from: period.upperBound, to: .distantFuture)
    }) {
      if let path = difference.before?.bytePath { later[path] = difference }
    }
    var steps: [UndoStep] = []
    for change in try changes() {
      let now = change.after.flatMap { later[$0.bytePath] }.map(\.after) ?? change.after
      let places = [change.before, change.after, now].compactMap { $0?.bytePath }
      guard
        paths.isEmpty || paths.contains(where: { path in places.contains { $0.isWithin(path) } })
      else { continue }
      steps += try self.steps(undoing: change, now: now)
    }
    let ordered = try leavingWhatIsInTheWay(keepingFilesHidden(steps)).sorted {
      ($0.action.rank, $0.path) < ($1.action.rank, $1.path)
    }
    return UndoPlan(steps: ordered, period: period)
  }

  private func changes() throws -> [FileDifference] {
    guard case .version(var version) = target else {
      return try workspace.differences(in: root, from: period.lowerBound, to: period.upperBound)
    }
    if version.event == .moved, let destination = version.otherPath,
      let arrival = try workspace.store.read({
        try $0.version(of: destination, at: version.timestamp)
      })
    {
      version = arrival
    }
    let change = try workspace.difference(madeBy: version)
    guard change.before != nil || version.event == .created else {
      throw DocwatchError(
        .notFound, cannot: "undo version \(version.id) of", workspace.shown(version.bytePath),
        "history does not have what was there before")
    }
    // A rename has also taken away the file that had the name.
    let replaced = try workspace.store.read {
      try $0.version(of: version.bytePath, at: period.lowerBound)
    }
    return [change]
      + (change.isRename && replaced?.size != nil
        ? [FileDifference(before: replaced, after: nil)] : [])
  }

  /// `now` is what has become of `change.after`.
  private func steps(undoing change: FileDifference, now: DocumentVersion?) throws -> [UndoStep] {
    let path = root.appending(now?.bytePath ?? change.path)
    func leave(_ reason: String) -> [UndoStep] { [UndoStep(path, .leave(reason: reason))] }
    // Whoever deleted the file later wanted neither version.
    if change.after != nil, now == nil { return [] }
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
    guard isWatched(now.bytePath) else { return leave("it is ignored") }
    guard path.parent.canonical() == path.parent else { return leave("it lies behind a link") }
    if !change.isRename, predatesPeriod(path, isNew: change.before == nil) {
      return leave("it is older than the change, and only came into history then")
    }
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
    guard !change.hasOtherLink else {
      guard isUntouched, before.hasContent, after.hasContent else {
        return leave("it has been a link, and has changed since")
      }
      return [
        UndoStep(path, .remove(now)), UndoStep(root.appending(before.bytePath), .restore(before)),
      ]
    }
    // A later rename stands.
    let move = change.isRename && !since.isRename ? [UndoStep(path, .move(backTo: before))] : []
    // What a link leads to within the container is undone under its own name.
    if now.link != nil, path.canonical().isWithin(root) { return move }
    guard change.hasOtherContent || change.hasOtherRights else { return move }
    guard !change.hasOtherContent || [before, after, now].allSatisfy(\.hasContent) else {
      return leave("it is, or was, too large for history to keep") + move
    }
    return [UndoStep(path, .revert(before: before, after: after))] + move
  }

  private func steps(restoring before: DocumentVersion) -> [UndoStep] {
    let path = root.appending(before.bytePath)
    // To history, a link is gone with its target.
    if let link = before.link, link == (try? path.linkTarget()) { return [] }
    return [
      UndoStep(
        path,
        before.hasContent
          ? .restore(before) : .leave(reason: "it was too large for history to keep"))
    ]
  }

  /// A file that was ignored looks created, or edited, when the rules change.
  private func predatesPeriod(_ path: BytePath, isNew: Bool) -> Bool {
    guard case .checkpoint = target, let status = try? FileStatus(of: path),
      isNew || status.kind == .file
    else { return false }
    return ((isNew ? status.born : nil) ?? status.stamp.changed) < period.lowerBound
      - UndoPlan.clockLag
  }

  private func keepingFilesHidden(_ steps: [UndoStep]) throws -> [UndoStep] {
    var changed: [BytePath: Data] = [:]
    for step in steps where workspace.isIgnoreFile(step.path) {
      switch step.action {
      case .remove, .move: changed[step.path] = Data()
      case .restore(let version): changed[step.path] = try workspace.content(of: version)
      case .revert(let before, let after):
        changed[step.path] = try workspace.reverseMerge(step.path, from: after, to: before).content
      case .leave: break
      }
    }
    var reasons = try workspace.reasonsToKeep(ignoreFiles: changed)
    let kept = Set(reasons.keys)
    return steps.compactMap { step in
      guard kept.contains(step.path) else { return step }
      return reasons.removeValue(forKey: step.path).map { UndoStep(step.path, .leave(reason: $0)) }
    }
  }

  /// A file that cannot go back to its place stays where it is, and may then be in the way of another.
  private func leavingWhatIsInTheWay(_ planned: [UndoStep]) throws -> [UndoStep] {
    var steps = planned
    while true {
      let vacated = Set(steps.filter(\.action.vacatesPath).map(\.path))
      var isSettled = true
      steps = try steps.compactMap { step in
        switch step.action {
        case .move(let before) where !isFree(root.appending(before.bytePath), once: vacated):
          isSettled = false
          return UndoStep(
            step.path,
            .leave(reason: "another file has its old name, \(workspace.shown(before.bytePath))"))
        case .restore(let before) where !isFree(step.path, once: vacated):
          let present = try workspace.store.read { try $0.newest(at: before.bytePath) }
          if present?.hash == before.hash { return nil }
          return UndoStep(step.path, .leave(reason: "another file has taken its place"))
        default: return step
        }
      }
      if isSettled { return steps }
    }
  }

  private func isFree(_ path: BytePath, once vacated: Set<BytePath>) -> Bool {
    func isEmptied(_ path: BytePath) -> Bool {
      guard let kind = (try? FileStatus(of: path))?.kind else { return true }
      return kind == .folder ? path.entries.allSatisfy(isEmptied) : vacated.contains(path)
    }
    let folders = sequence(first: path.parent, next: \.parent).prefix {
      $0 != root && $0 != $0.parent
    }
    let obstacle = Array(folders).last { ((try? FileStatus(of: $0))?.kind ?? .folder) != .folder }
    return isEmptied(obstacle ?? path)
  }
}

extension UndoStep.Action {
  fileprivate var rank: Int {
    switch self {
    case .remove: 0
    case .revert: 1
    case .move: 2
    case .restore: 3
    case .leave: 4
    }
  }

  fileprivate var vacatesPath: Bool {
    switch self {
    case .remove, .move: true
    case .revert, .restore, .leave: false
    }
  }
}
