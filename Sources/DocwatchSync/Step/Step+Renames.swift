import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// To Syncthing a rename is a deletion and a new file. So if one device renames `a` to `b` while another edits
/// `a`, the edit brings `a` back. Here it goes into `b` instead.
extension Step {
  /// Marks a deletion as a rename. A deletion that has lost to an edit never arrives, and then only the new
  /// file shows it: it is an earlier version of this one, down to its time.
  mutating func noteRename() {
    if let target = seen.movedTo, state.current.hash == nil,
      state.currentVersion.notes.movedTo == nil
    {
      state[state.current]?.notes.movedTo = target
    }
    guard let renamed = seen.renamed, renamed.id != state.current, let original = state[renamed.id]
    else {
      return
    }
    // `cp -p` makes such a file too. A device with Docwatch knows which it was, and sees to its own renames.
    let deletions = state.nodes.filter { $0.id.hash == nil && $0.author == renamed.author }
    let wasDeleted = !deletions.isEmpty
    // If the deletion has come first, the edit may have brought the file back already.
    let hasEditedSince = !([original] + deletions).contains {
      $0.vector?[renamed.author] == state.currentVersion.vector?[renamed.author]
    }
    let words = renamed.path.name.text.lowercased().split { !$0.isLetter }
    let isCopy =
      hasEditedSince || words.contains { ["copy", "backup", "bak", "old", "orig"].contains($0) }
    guard
      wasDeleted && state.current.hash == nil
        || !isCopy && (wasDeleted || !seen.peers.contains(renamed.author))
    else { return }
    var deletion = Version(
      id: Version.ID(hash: nil, modified: renamed.id.modified), author: renamed.author)
    deletion.after = renamed.id
    deletion.isExact = true
    deletion.notes.movedTo = renamed.path
    state.hold(deletion)
  }

  /// Returns false if none of the versions is a rename to a file that is still there.
  mutating func carryOverRename(_ heads: [Version.ID], since: Timestamp) -> Bool {
    let graph = graph()
    let all = [state.current] + heads
    let edits = all.filter { $0.hash != nil }
    let deletions = all.filter { $0.hash == nil }.compactMap { graph.nodes[$0] }
    guard !edits.isEmpty, !seen.isReadOnly,
      let rename = deletions.first(where: { $0.notes.movedTo != nil }),
      let target = rename.notes.movedTo.flatMap(archive.file), target.path != seen.path
    else { return false }
    guard hasPassed(delayOfTurn(for: [rename.id]), since: since) else { return true }

    var moved = Draft(content: target.content, heads: [rename.id])
    for edit in edits { merge(edit, into: &moved, at: target.path) }
    for kept in moved.notes.keeps.compactMap({ graph.nodes[$0] }) {
      effects.first.append(
        .keepCopy(
          Effect.Conflict(path: target.path, winner: rename, loser: kept, base: moved.notes.base)))
    }
    if moved.content != target.content {
      effects.first.append(
        .write(
          target.path, moved.content, replacing: ContentHash(of: target.content),
          from: moved.source))
    }
    var left = Draft(heads: all)
    left.notes.movedTo = target.path
    if state.current.hash == nil {
      include(left)
      requestStep(after: .milliseconds(1))
    } else {
      intend(left)
      effects.last.append(
        .write(seen.path, nil, replacing: state.current.hash, from: Effect.Source()))
    }
    return true
  }
}
