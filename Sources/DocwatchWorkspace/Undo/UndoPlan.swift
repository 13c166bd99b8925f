import DocwatchHistory
import DocwatchSystem

/// What an undo does to one file.
package struct UndoStep {
  package enum Action {
    /// Removes a file that was created, if it still is this version.
    case remove(DocumentVersion)
    /// Takes what lies between two versions out of the file, and keeps what came later.
    case revert(before: DocumentVersion, after: DocumentVersion)
    /// Moves the file to the place of an earlier version.
    case move(to: BytePath, before: DocumentVersion)
    /// Moves a folder back, with all that is in it by then.
    case moveFolder(backTo: BytePath)
    /// Removes a link that history has not recorded, and that stands where a file is to go.
    case removeLink(BytePath)
    /// Brings back a file that was deleted.
    case restore(DocumentVersion)
    case leave(reason: String)

    /// Steps are taken in this order.
    var rank: Int {
      switch self {
      case .remove, .removeLink: 0
      case .revert: 1
      case .move: 2
      // A link is recorded with its target's content, so that must be there first.
      case .restore(let version): version.link == nil ? 3 : 4
      case .moveFolder: 5
      case .leave: 6
      }
    }

    var vacatesPath: Bool {
      switch self {
      case .remove, .removeLink, .move, .moveFolder: true
      case .revert, .restore, .leave: false
      }
    }
  }

  package let path: BytePath
  package let action: Action

  init(_ path: BytePath, _ action: Action) {
    self.path = path
    self.action = action
  }
}

/// How to take back what happened between two times.
package struct UndoPlan {
  /// In the order in which they are to be taken: removals, edits, moves, restores, folders.
  package let steps: [UndoStep]
  let period: ClosedRange<Timestamp>
  /// Folders that the change has renamed, and whose files go back one by one.
  let dissolvedFolders: [BytePath]
  /// What is undone, for people, and its checkpoint if the plan is for all of it.
  let subject: (name: String, whole: Checkpoint?)
}

extension ClosedRange<Timestamp> {
  /// Whether what is at a path was made in this time. Nil where the filesystem does not tell.
  func hasBirth(of path: BytePath) -> Bool? {
    (try? FileStatus(of: path))?.born.map {
      $0 > lowerBound - FileStamp.clockLag && $0 <= upperBound
    }
  }
}
