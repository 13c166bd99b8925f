import DocwatchSystem

/// The folders that an undo is to remove if it leaves them empty. History knows only files, so these are told
/// by the disk, before the undo: they were made during the change, or they are a folder that was renamed.
struct EmptiedFolders {
  private var folders: Set<BytePath> = []

  init(for plan: UndoPlan, in root: BytePath) {
    func above(_ path: BytePath) -> some Sequence<BytePath> {
      sequence(first: path.parent, next: \.parent).prefix { $0 != root && $0 != $0.parent }
    }
    var seen: Set<BytePath> = []
    func add(_ folder: BytePath, ifBornBy end: Timestamp) {
      guard !seen.contains(folder), let status = try? FileStatus(of: folder),
        status.kind == .folder,
        let born = status.born, born > plan.period.lowerBound - UndoPlan.clockLag, born <= end
      else { return }
      seen.insert(folder)
      folders.insert(folder)
      for entry in folder.entries { add(entry, ifBornBy: plan.period.upperBound) }
    }
    // One that holds the change's files can be younger, if the change has been undone and brought back.
    func addIfNew(_ folder: BytePath) { add(folder, ifBornBy: .distantFuture) }
    for step in plan.steps {
      switch step.action {
      case .move(let before):
        // As many folders go as have to be made for the file's old path.
        let missing = above(root.appending(before.bytePath)).count {
          (try? FileStatus(of: $0)) == nil
        }
        folders.formUnion(above(step.path).prefix(missing))
        above(step.path).forEach(addIfNew)
      case .remove: above(step.path).forEach(addIfNew)
      case .revert, .restore, .leave: break
      }
    }
  }

  func remove() {
    for folder in folders.sorted(by: >) { folder.removeIfEmptyFolder() }
  }
}
