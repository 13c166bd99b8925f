import DocwatchHistory
import DocwatchSystem

/// The folders that a change has renamed. History has a rename for each file in them, but one that can go back as a
/// whole takes along what history does not have, such as `.git`. Paths are absolute.
struct RenamedFolders {
  /// Where each was, and where it is.
  typealias Move = (old: BytePath, new: BytePath)

  /// None of them has anything to do with another's paths.
  private var whole: [Move] = []
  private(set) var dissolved: [Move] = []

  /// `mayMove` says whether a folder is within what is to be undone.
  init(
    _ changes: [FileDifference], in period: ClosedRange<Timestamp>, of workspace: Workspace,
    mayMove: (Move) -> Bool
  ) throws {
    let root = workspace.record.root
    var places: [Int: BytePath] = [:]
    for folder in Set(changes.compactMap(\.after).flatMap(\.bytePath.folders)).map(root.appending) {
      if let identity = FolderState(of: folder)?.identity { places[identity] = folder }
    }
    let found: [Move] = try workspace.store.read { transaction in
      try Set(changes.compactMap(\.before).flatMap(\.bytePath.folders)).compactMap { old in
        try transaction.folder(old, at: period.lowerBound).flatMap { places[$0.identity] }.map {
          (root.appending(old), $0)
        }
      }
    }
    for move in found.sorted(by: { $0.old < $1.old }) where placeNow(of: move.old) != move.new {
      let isEntangled = whole.contains { other in
        [other.old, other.new].contains { path in
          [move.old, move.new].contains { $0.isWithin(path) || path.isWithin($0) }
        }
      }
      // A link may have been left at the old name.
      let isFree =
        ((try? FileStatus(of: move.old)) == nil
          || (move.old.isLinkToFolder && period.hasBirth(of: move.old) == true))
        && move.old.folders.allSatisfy { (try? FileStatus(of: $0))?.kind ?? .folder == .folder }
      if isFree, !isEntangled, mayMove(move) { whole.append(move) } else { dissolved.append(move) }
    }
  }

  var steps: [UndoStep] {
    whole.flatMap { move in
      [
        (try? move.old.linkTarget()).map { UndoStep(move.old, .removeLink($0)) },
        UndoStep(move.new, .moveFolder(backTo: move.old)),
      ].compactMap { $0 }
    }
  }

  /// Where something must be put to be at `path` once the folders have gone back.
  func placeNow(of path: BytePath) -> BytePath {
    whole.lazy.compactMap { path.relative(to: $0.old).map($0.new.appending) }.first ?? path
  }
}
