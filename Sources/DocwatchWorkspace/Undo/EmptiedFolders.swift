import DocwatchSystem

/// The folders that an undo is to remove if it leaves them empty: those that the change has made or renamed. They
/// are told by the disk, before the undo.
struct EmptiedFolders {
  private var folders: Set<BytePath> = []

  init(for plan: UndoPlan, in root: BytePath) {
    func add(_ folder: BytePath, ifBornIn period: ClosedRange<Timestamp>) {
      guard !folders.contains(folder), (try? FileStatus(of: folder))?.kind == .folder,
        period.hasBirth(of: folder) == true
      else { return }
      folders.insert(folder)
      for entry in folder.entries { add(entry, ifBornIn: plan.period) }
    }
    for step in plan.steps where step.action.vacatesPath {
      for folder in step.path.folders.prefix(while: { $0 != root }) {
        // One that holds the change's files can be younger, if the change has been undone and brought back.
        add(folder, ifBornIn: plan.period.lowerBound...Timestamp.distantFuture)
        if plan.dissolvedFolders.contains(where: folder.isWithin) { folders.insert(folder) }
      }
    }
  }

  func remove() {
    for folder in folders.sorted(by: >) { folder.removeIfEmptyFolder() }
  }
}
