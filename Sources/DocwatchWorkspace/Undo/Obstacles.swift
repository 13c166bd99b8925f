import DocwatchHistory
import DocwatchSystem

/// Finds what stands where an undo wants to put a file.
struct Obstacles {
  private let workspace: Workspace
  private let period: ClosedRange<Timestamp>

  init(in workspace: Workspace, during period: ClosedRange<Timestamp>) {
    self.workspace = workspace
    self.period = period
  }

  /// A file that cannot go back to its place stays where it is, and may then be in the way of another.
  func leavingWhatIsBlocked(_ planned: [UndoStep]) throws -> [UndoStep] {
    var vacated = Set(planned.filter(\.action.vacatesPath).map(\.path))
    var links: [UndoStep] = []
    // For each step that needs room, what has to go first; and for each of those, the steps that wait for it.
    var needs: [Int: [BytePath]] = [:]
    var waiting: [BytePath: [Int]] = [:]
    for (index, step) in planned.enumerated() {
      guard let place = Self.destination(of: step) else { continue }
      needs[index] = files(inTheWayOf: place)
      for file in needs[index] ?? [] {
        waiting[file, default: []].append(index)
        if !vacated.contains(file), let target = unrecordedLink(file) {
          vacated.insert(file)
          links.append(UndoStep(file, .removeLink(target)))
        }
      }
    }
    var blocked: Set<Int> = []
    var pending = needs.filter { !vacated.isSuperset(of: $1) }.map(\.key)
    while let index = pending.popLast() {
      guard blocked.insert(index).inserted, case .move = planned[index].action else { continue }
      pending += waiting[planned[index].path] ?? []
    }
    return try links
      + planned.enumerated().compactMap { try blocked.contains($0) ? leaving($1) : $1 }
  }

  private static func destination(of step: UndoStep) -> BytePath? {
    switch step.action {
    case .move(let place, _): place
    case .restore: step.path
    case .remove, .removeLink, .revert, .moveFolder, .leave: nil
    }
  }

  /// Nil if the file is back already.
  private func leaving(_ step: UndoStep) throws -> UndoStep? {
    guard case .restore(let before) = step.action else {
      let name = workspace.shown(Self.destination(of: step) ?? step.path)
      return UndoStep(step.path, .leave(reason: "another file has its old name, \(name)"))
    }
    let present = try workspace.store.read {
      try $0.newest(at: workspace.historyPath(of: step.path))
    }
    return present?.hash == before.hash
      ? nil : UndoStep(step.path, .leave(reason: "another file has taken its place"))
  }

  /// What is at the path or in a folder there, or stands where one of its folders should.
  private func files(inTheWayOf path: BytePath) -> [BytePath] {
    func files(at path: BytePath) -> [BytePath] {
      guard let kind = (try? FileStatus(of: path))?.kind else { return [] }
      return kind == .folder ? path.entries.flatMap(files) : [path]
    }
    let above = path.folders.prefix { $0 != workspace.record.root }
    return files(at: above.last { (try? FileStatus(of: $0))?.kind ?? .folder != .folder } ?? path)
  }

  /// What a link holds that was made during the change, and leads to a folder or to nothing.
  private func unrecordedLink(_ path: BytePath) -> BytePath? {
    period.hasBirth(of: path) == true && workspace.record.currentStamp(of: path) == nil
      ? try? path.linkTarget() : nil
  }
}
