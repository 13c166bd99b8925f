import DocwatchFormats
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// An unsaved edit, when Syncthing has replaced its base with a version that lacks a part of that base.
///
/// The file held `a b`, and the app has deleted `b`. Then `a c` wins a conflict against `a b`, which Syncthing
/// puts into a copy. To merge now would give `a c`, as if both had deleted `b`, and the daemon's merge of the copy
/// would bring `b` back. So the document waits for that merge, `a b c`, and deletes `b` from it.
extension Reconciler {
  /// Long enough for the daemon to give up on a device that shows no sign of life, but not on one with a record.
  private static var longestWait: Duration { .seconds(12) }

  func waitIfBaseHasLost(to theirs: Value, as syntax: FileSyntax) throws(Interruption) {
    let (state, now) = (memory.snapshot, context.clock.now)
    guard state.isDirty, let base = file.base, context.isSynced(),
      awaitedMerge?.base == base || mayHaveLost(base)
    else {
      return
    }
    let deadline =
      awaitedMerge.flatMap { $0.base == base ? $0.deadline : nil } ?? now + Self.longestWait
    awaitedMerge = (base, deadline)
    // An edit elsewhere in the file comes through: to undo the delivery again gives the app's own value.
    let merged = codec.merge(base: state.base, mine: state.value, theirs: theirs, as: syntax)
    let undone = codec.merge(base: theirs, mine: merged.value, theirs: state.base, as: syntax)
    guard merged.hasConflict || !codec.isSame(undone.value, state.value), now < deadline else {
      return
    }
    throw .wait(until: now + .milliseconds(50))
  }

  /// Any new copy counts, since Syncthing keeps only one of two that are made in the same second.
  private func mayHaveLost(_ content: Data) -> Bool {
    path.parent.entries.contains { copy in
      ConflictName.document(ofSyncthingCopy: copy.name) == path.name
        && ((try? FileStatus(of: copy).stamp.age < Self.longestWait) == true
          || (try? copy.contents(limit: content.count)) == content)
    }
  }
}
