import DocwatchHistory
import DocwatchSystem

/// What an undo does to one file.
package struct UndoStep {
  package enum Action {
    /// Removes a file that was created, if it still is this version.
    case remove(DocumentVersion)
    /// Takes what lies between two versions out of the file, and keeps what came later.
    case revert(before: DocumentVersion, after: DocumentVersion)
    /// Moves the file back to where this version was.
    case move(backTo: DocumentVersion)
    /// Brings back a file that was deleted.
    case restore(DocumentVersion)
    case leave(reason: String)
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
  /// A file's times come from a clock that lags by up to one tick of the kernel.
  static let clockLag: Duration = .milliseconds(10)

  /// In the order in which they are to be taken: removals, edits, moves, restores.
  package let steps: [UndoStep]
  let period: ClosedRange<Timestamp>
}

/// What to undo.
package enum UndoTarget {
  /// A run, an undo or a restore; or all since a moment.
  case checkpoint(Checkpoint)
  case version(DocumentVersion)
}
