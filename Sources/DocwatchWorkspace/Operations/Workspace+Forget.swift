import DocwatchHistory
import DocwatchSystem

extension Workspace {
  package struct Forgotten {
    package let versions: Int
    /// Whether the file is still there and watched, so that what it holds now is recorded again.
    package let comesBack: Bool
    /// Histories that were set aside as damaged, and may hold it too.
    package let damagedStores: [BytePath]
  }

  /// Which of the files at or below a path to forget.
  package enum Selection: String {
    case all, deleted, ignored
  }

  /// Erases every version of a file, or of the files in a folder, for good. Throws if there is none.
  package func forget(_ path: BytePath, _ selection: Selection, progress: WorkProgress.Handler)
    throws -> Forgotten
  {
    // A folder inside or around this one may have a history of its own, from another time.
    let stores = ContainerRecord.all(in: record.stateFolder, warn: store.warn)
      .filter { path.isWithin($0.root) || $0.root.isWithin(path) }
      .map { HistoryStore($0, warn: store.warn) }
    var count = 0
    for store in stores where store.exists {
      let chosen: HistoryStore.Selection =
        switch selection {
        case .all: .all
        case .deleted: .deleted
        case .ignored: .ignored(isWatched: store.record.watchFilter())
        }
      let erased = try store.forget(
        path.relative(to: store.record.root) ?? "", chosen, progress: progress)
      count += erased.versions
      guard let device = store.record.sync?.device else { continue }
      for path in erased.paths {
        try store.record.root.appending(SyncLayout.record(of: path, by: device)).remove()
      }
    }
    askApps()
    guard count > 0 else {
      let reason = selection == .all ? "no such file" : "no \(selection) file there"
      throw DocwatchError(.notFound, cannot: "forget", shown(path), "history has \(reason)")
    }
    return Forgotten(
      versions: count,
      comesBack: selection == .all && (try? FileStatus(of: path)) != nil
        && record.watchFilter()(historyPath(of: path)),
      damagedStores: stores.flatMap(\.damagedStores))
  }
}
