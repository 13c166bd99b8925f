import DocwatchSystem

/// From what has been on disk since the last step to versions with parents.
extension Step {
  /// Syncthing misses a write that keeps the size and the time. And a version that is put back with its old
  /// time, as by `cp -p`, would be taken for its own ancestor.
  var needsNewTime: Bool {
    let (found, last) = (seen.disk, state.currentVersion)
    if found.id == last.id || found.id.hash == nil { return false }
    if found.id.modified == last.id.modified, found.vector == last.vector { return true }
    if found.author == device { return isPutBack }
    // A save here has the size and the time of another device's version, and is taken for that.
    return seen.saves.contains { $0.id == found.id && $0.isOnTop && $0.time > state.seenAt }
  }

  /// Whether the file has an earlier version's content and time again, under a new vector.
  private var isPutBack: Bool {
    seen.disk.id != state.current
      && state[seen.disk.id]?.vector ?? seen.disk.vector != seen.disk.vector
  }

  /// Whether a copy has the current version's content, so that a delivery may have followed that version.
  var wasMovedToCopy: Bool {
    seen.copies.contains { $0.id?.hash == state.current.hash }
  }

  /// Whether a loss while the daemon was down would show in a copy, and none does. Syncthing drops a copy only for a third
  /// device's. With two, a copy that has gone was merged, or deleted by a person.
  var hasNotLostUnseen: Bool {
    seen.copiesMadeUnseen == 0 && (seen.isLogWhole || isPair)
      && seen.copies.allSatisfy { copy in
        (stored?.copies ?? []).contains { $0.name == copy.name && $0.id.hash == copy.id?.hash }
      }
  }

  /// The laptop saves with the counter 100 and loses in that second, so its next save can get 100 again. Another device's
  /// copy may have replaced the laptop's, but the vector under that name still has the counters of both. If one of
  /// them is at most 100, the save counts as lost.
  private var mayHaveLostUnseen: Bool {
    guard seen.copiesMadeUnseen > 0, state.currentVersion.author == device,
      let counter = state.currentVersion.vector?[device]
    else { return false }
    return newCopies.contains { copy in
      guard let vector = copy.entry?.vector, vector[device] != nil else { return false }
      return vector.values.contains { $0 <= counter }
    }
  }

  var newCopies: [Copy] {
    seen.copies.filter { copy in !state.copies.contains { $0.name == copy.name } }
  }

  /// A backup can be put back here, and lose a conflict before a step has given it a new time. Then its copy
  /// holds an ancestor, which is too old to have won against the current version. So it was put back on top of that.
  /// With no delivery since the last step, the copy is from before the current version, and has only shown late.
  private mutating func putBackThatHasLost() -> (original: Version.ID, id: Version.ID)? {
    guard seen.showsDelivery(since: stored), !wasMovedToCopy,
      seen.copies.allSatisfy({ $0.id != nil })
    else { return nil }
    for copy in newCopies {
      guard let id = copy.id, let entry = copy.entry, !entry.isDeleted, entry.modifiedBy == device,
        id.hash != state.current.hash, isTooOldToWin(id, over: state.current),
        graph().ancestors(of: [state.current]).contains(id)
      else { continue }
      return (id, id.asRestoredBackup(counter: entry.vector[device]))
    }
    return nil
  }

  /// Adds each version that has been on disk since the last step, in history's order, and makes the last one current.
  mutating func placeVersions() {
    let (found, last) = (versionOnDisk, state.currentVersion)
    noteDeliveryAndLoss(of: last, beside: found)
    var saves = seen.saves.filter { $0.time > state.seenAt }
    let proof = proofOfOwnSaves(saves, from: last, to: found)
    let final = saves.last?.id.hash == found.id.hash ? saves.popLast() : nil
    // History has missed that if the daemon was down.
    if saves.isEmpty, let putBack = putBackThatHasLost() {
      advance(to: Version(id: putBack.id, author: device), isExact: true)
    }
    for save in saves where save.id.hash != state.current.hash {
      if let putBack = putBackThatHasLost(), putBack.original == save.id {
        advance(to: Version(id: putBack.id, author: device), isExact: true)
        continue
      }
      let isOwn = proof.areAllOwn || wasMadeOnCurrent(save, isLocal: save.isLocal, by: proof)
      advance(to: Version(id: save.id, author: isOwn ? device : ""), isExact: isOwn)
    }
    if let final, final.isOnTop, final.id != found.id, final.id.hash != state.current.hash {
      // A version with the same bytes has come over this device's save, as when two devices merge.
      advance(to: Version(id: final.id, author: device), isExact: true)
    }
    if found.id == state.current {
      state.add(found)
    } else {
      let isOwn = final.map {
        $0.id == found.id && wasMadeOnCurrent($0, isLocal: found.author == device, by: proof)
      }
      // A save that has lost before any step saw it was followed by a delivery, even if history has missed that.
      let hasJustLost = state.current != last.id && seen.copies.contains { $0.id == state.current }
      advance(to: found, isExact: proof.areAllOwn && !hasJustLost || isOwn == true)
    }
    state.intent = nil
    state.seenAt = seen.saves.last.map { max($0.time, state.seenAt) } ?? state.seenAt
  }

  /// What is on disk, under the id that it has in the graph. That differs if Syncthing has not set the file's
  /// time yet, or if another device has put a backup back.
  private var versionOnDisk: Version {
    let disk = seen.disk
    let known = state.nodes.first { $0.id.hash == disk.id.hash && $0.vector == disk.vector }
    let id =
      known?.id
      ?? (isPutBack ? disk.id.asRestoredBackup(counter: disk.vector?[disk.author]) : nil)
    return id.map { Version(id: $0, author: disk.author, vector: disk.vector) } ?? disk
  }

  /// Notes whether the last step's version has reached the phone, and whether it has lost a conflict since.
  private mutating func noteDeliveryAndLoss(of last: Version, beside found: Version) {
    if let vector = seen.onPlainDevice, vector == last.vector {
      state[last.id]?.notes.wasOnPlainDevice = true
    }
    if found.id != last.id, found.vector?.covers(last.vector ?? [:]) == false || mayHaveLostUnseen {
      state[last.id]?.notes.hasLost = true
    } else if found.id != last.id, !seen.wasWatched, hasNotLostUnseen {
      state[last.id]?.notes.hasNotLost = true
    }
  }

  /// Whether a save has a new line that a conflict copy here has too, or may have had.
  private func mayHavePasted(into save: Version.ID, after before: Version.ID) -> Bool {
    let copies = seen.copies.map(\.id).filter { $0 != save }
    if copies.isEmpty { return false }
    let new = archive.lines(of: save, addedTo: [before])
    return copies.contains { $0.map(archive.lines)?.isDisjoint(with: new) != true }
  }

  private mutating func advance(to found: Version, isExact: Bool) {
    var node = found
    let before = state.currentVersion
    // What another device has written did not start from what was here. A vector tells what did.
    // A copy or a record can have told of this device's own save before history has.
    let isNew =
      state[node.id].map { !$0.isExact && !graph().ancestors(of: [before.id]).contains($0.id) }
      ?? true
    if isNew, node.author == device {
      node.after = before.id
      node.isExact = isExact
      node.notes.isOneSave = isExact && seen.wasWatched
      // A backup that is put back can be of a version that no daemon has seen.
      let isBackup = node.id.modified < state.seenAt
      node.notes.mayBePasted = isBackup || mayHavePasted(into: node.id, after: before.id)
      if isExact, let parent = parent(ofCrossingSave: node.id) {
        node.after = parent
        noteCrossing(of: before.id)
      } else if !isExact, mayHaveCrossedUnseen(node.id) {
        node.notes.mayHaveCrossed = true
      }
    }
    if let intent = state.intent, isExact, intent.hash == node.id.hash,
      intent.replaces == before.id.hash
    {
      node.includes = intent.includes
      node.notes = intent.notes ?? Version.Notes()
      state.uncopied.add(node.notes.keeps)
      state.intent = nil
      state.hasNews = true
    }
    if node.author == device, before.author != device || !isExact { state.hasNews = true }
    state.isUnsent = node.author == device
    state.hold(node)
    (state.previous, state.current) = (before.id, node.id)
  }
}
