import DocwatchStorage
import DocwatchSystem

/// How far to bring a document. Each goal includes those before it.
package enum Goal: Comparable, Sendable {
  /// Memory holds all that is on disk.
  case current
  /// The disk holds all that was in memory.
  case saved
  /// As `saved`, but an edit that cannot be saved is put in the state folder.
  case secured
  /// As `secured`, and no displaced file is still being read.
  case finished
}

/// What one pass over a document is to do, besides bringing memory up to date with the disk.
package struct PassRequest<Value> {
  package var goal: Goal = .current
  /// Whether to write even while backing off after a failure.
  package var isUrgent: Bool = false
  /// Leaves newer edits unsaved, so that finishing comes to an end while the app goes on editing.
  var skipsNewerEdits: Bool = false
  /// Leaves edits out of the file, for a document that is saved only on request. From the goal `secured`
  /// on they go to the state folder.
  var holdsEditsBack: Bool = false
  package var hints: [FileHint] = []
  /// Temporary files that a crash may have left. A pass that saves clears them up.
  package var leftovers: Set<BytePath> = []
  /// Conflict copies that may have come or gone.
  package var conflicts: Set<BytePath> = []
  package var transactions: [Transaction<Value>] = []

  package init(_ goal: Goal = .current, isUrgent: Bool = false) {
    self.goal = goal
    self.isUrgent = isUrgent
  }
}

package struct PassOutcome {
  package var isCurrent: Bool = false
  package var isSaved: Bool = false
  /// Whether edits have been held back, as was asked. That is as far as any goal can get them.
  var isHeldBack: Bool = false
  package var result: SaveResult = .unchanged
  package var failure: DocwatchError?
  /// When to make another pass, even if no event comes.
  package var retryAt: Instant?
  /// Whether files that our saves displaced are still being looked after.
  package var isFollowing: Bool = false
  /// Where the document is to go, to make the pass again there.
  var movedTo: BytePath?

  package func reaches(_ goal: Goal) -> Bool {
    switch goal {
    case .current: isCurrent
    case .saved, .secured: isSaved || isHeldBack
    case .finished: reaches(.saved) && !isFollowing && failure == nil
    }
  }

  mutating func retry(at time: Instant?) {
    if let time { retryAt = min(retryAt ?? time, time) }
  }
}

/// Why a stage of a pass ends early. Any other error is a failure to save.
enum Interruption: Error {
  /// Another program is in the middle of something.
  case wait(until: Instant)
  /// The document's folder has just been made, and its lock has yet to be taken.
  case lockAgain
  /// The file has been renamed, and the document is to follow it.
  case moved(to: BytePath)
  case readFailed(DocwatchError)
}

/// A change to make between the read and the write, under the lock. It belongs to one pass at a time.
package final class Transaction<Value> {
  /// Gives nil if there is no new value. Nil itself once it has run.
  var change: ((Value) -> Value?)?

  package init(_ change: @escaping (Value) -> Value?) {
    self.change = change
  }
}
