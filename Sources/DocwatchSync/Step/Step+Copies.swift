import DocwatchHistory
import DocwatchSystem

/// Syncthing's conflict copies. One that is there holds a version to merge. One that has gone was
///
/// | removed by                    | as shown by                                     | so its version is |
/// |-------------------------------|-------------------------------------------------|-------------------|
/// | a daemon                      | the graph, in which the file includes it        | done with         |
/// | a person                      | a deletion whose vector covers the copy's       | settled           |
/// | Syncthing, for one more copy  | another copy or deletion under the same name    | still to merge    |
extension Step {
  typealias Copy = FileObservation.Copy

  mutating func reviewCopies() {
    var gone = state.copies
    state.copies = []
    for copy in seen.copies {
      guard let id = copy.id else { continue }
      // Several that have had one name can be remembered, while their removal waits for an explanation.
      let named = gone.filter { $0.name == copy.name }
      let known = named.first { $0.id.hash == id.hash } ?? named.first
      // What a person has written into a copy is no version of the file.
      if let known, copy.age != nil, known.id.hash == id.hash || isEdit(of: known, copy) {
        gone.removeAll { $0 == known }
        var updated = known
        if known.id.hash == id.hash, let entry = copy.entry {
          updated.vector = entry.vector
          noteFurtherMaker(of: known.id, entry)
        }
        updated.isBeingRemoved = false
        updated.deletedAt = nil
        updated.isPastReplacement = known.isPastReplacement || isPastReplacement(copy)
        state.copies.append(updated)
      } else if known?.id.hash != id.hash {
        let version = self.version(in: copy, id)
        var new = FileState.KnownCopy(name: copy.name, id: version.id)
        new.backdatedAt = makeWayForSameNameCopy(beside: copy, holding: version)
        hold(version, from: copy)
        if copy.age == nil {
          gone.append(new)
        } else {
          (new.vector, new.isPastReplacement) = (
            copy.entry?.vector, isPastReplacement(copy)
          )
          state.copies.append(new)
        }
      }
    }
    deferred = Set(
      seen.copies.filter(\.isOld).compactMap { old in
        state.copies.first { $0.name == old.name }?.id
      })
    let present = Set(state.copies.map(\.id.hash))
    for copy in gone {
      if !present.contains(copy.id.hash) {
        reviewRemoval(of: copy)
      } else if !copy.isBeingRemoved, state.currentVersion.author == device,
        seen.copies.last(where: { $0.name == copy.name })?.entry?.modifiedBy == device
      {
        // The version has a second copy, so it is still to be merged. But a person here has had this one before them.
        state[state.current]?.notes.mayBePasted = true
      }
    }
    reviewUnseenRemovals()
    settleChosenSide()
    reviewPossibleLosses()
  }

  /// A device without Docwatch that has lost the same version in the same second has its copy take the first one's place.
  private mutating func noteFurtherMaker(of lost: Version.ID, _ entry: Copy.Entry) {
    guard !entry.isDeleted, !seen.docwatchDevices.contains(entry.modifiedBy),
      let counter = entry.vector[entry.modifiedBy]
    else { return }
    state[lost]?.notes.noteCopies([entry.modifiedBy: counter])
  }

  /// A person who edits the file until it equals a copy has chosen that side, for good.
  private mutating func settleChosenSide() {
    let (graph, current) = (graph(), state.currentVersion)
    let parents = graph.parents[current.id] ?? []
    guard !current.notes.isMerge, parents.allSatisfy({ $0.hash != current.id.hash }) else { return }
    for kept in Set(parents.flatMap(graph.kept)).subtracting(graph.settled).sorted()
    where kept.hash == current.id.hash && !kept.isAlike(current.id) {
      settle(kept, on: current.id)
    }
  }

  /// Whether there are so many copies that Syncthing deletes the oldest, here or where one is on its way from.
  private var isAtCopyLimit: Bool {
    Set(seen.copies.map(\.name)).count + (archive.isFetchingCopy() ? 1 : 0) >= seen.copyLimit
      ?? .max
  }

  /// Syncthing too writes over a copy, with another of the same second. Counters are times in seconds.
  private func isEdit(of known: FileState.KnownCopy, _ copy: Copy) -> Bool {
    guard let made = known.vector?.values.max(), let vector = copy.entry?.vector else {
      return false
    }
    return vector.covers(known.vector ?? [:]) && vector.values.contains { $0.isClearlyAfter(made) }
  }

  /// The version that a new copy holds.
  private mutating func version(in copy: Copy, _ id: Version.ID) -> Version {
    let known = graph().nodes
    // A copy on a filesystem with coarse times has lost the exact time.
    let alike = known.keys.filter { id.modified.isCoarse && $0.isAlike(id) }
    let maker = copy.entry.flatMap { $0.isDeleted ? nil : $0.modifiedBy } ?? ""
    let backup = id.asRestoredBackup(counter: copy.entry?.vector[maker])
    let match = [backup, id, alike.max()].lazy.compactMap { $0.flatMap { known[$0] } }.first
    // If another copy has taken its name, the index tells only who has made that one.
    var node = match ?? Version(id: id, author: copy.age == nil ? "" : maker)
    if node.id != backup, let replaced = versionReplaced(byBackup: node, in: copy) {
      node = Version(id: backup, author: maker)
      (node.after, node.isExact) = (replaced, true)
    }
    if known[node.id] == nil, maker == device, let delivery = seen.missedDelivery {
      node.notes.likelyParent = known.values.filter {
        $0.author == delivery.author && $0.id.modified <= delivery.time
      }.map(\.id).max()
    }
    if let counter = copy.entry?.vector[maker] { node.notes.copiedAt = [maker: counter] }
    // Its author may have lost it in the same second, and that copy would not show.
    if node.vector != nil, seen.plainDevices.contains(node.author),
      seen.connected.contains(node.author) || !seen.wasWatched
    {
      node.notes.copiedAt = (node.notes.copiedAt ?? [:]).merging(
        [node.author: 0], uniquingKeysWith: max)
    }
    // This device would have seen its own version lose. If it had built on that by the last step, a copy from elsewhere says nothing of the
    // counters here: it holds a backup, or was made long ago.
    let isOwnPast =
      node.author == device && maker != device
      && graph().ancestorsInOrder(of: [stored?.current ?? node.id]).dropFirst().contains(node.id)
    if !isOwnPast, !hasLostOnlyItsMode(node, to: copy) { node.notes.hasLost = true }
    return node
  }

  /// A save can lose to its own child, if its mode has been changed here meanwhile. The child's vector still leads
  /// to it, unless the loss came so soon that this device can have used the counter again.
  private mutating func hasLostOnlyItsMode(_ version: Version, to copy: Copy) -> Bool {
    guard version.author == device, let vector = version.vector, let counter = vector[device],
      let entry = copy.entry, !entry.isDeleted, entry.modifiedBy == device,
      entry.vector[device]?.isClearlyAfter(counter) == true, let winner = copy.winner,
      winner != device
    else { return false }
    return graph().nodes.values.contains {
      $0.author == winner && $0.vector?.follows(vector, on: winner) == true
    }
  }

  /// If a phone has built on a version, and later moves that very version to a copy, somebody has put it back with its
  /// old time. Returns what the phone had written by then.
  private mutating func versionReplaced(byBackup backup: Version, in copy: Copy) -> Version.ID? {
    guard let entry = copy.entry, !entry.isDeleted, case let maker = entry.modifiedBy,
      !seen.docwatchDevices.contains(maker), !backup.notes.hasLost,
      let copiedAt = entry.vector[maker]
    else { return nil }
    // Else it can be another phone's backup, which this one has received.
    guard writingDevices.isSubset(of: seen.docwatchDevices + [maker]) else { return nil }
    let graph = graph()
    return graph.nodes.values.filter {
      $0.author == maker && $0.vector?[maker] ?? .max < copiedAt && !$0.notes.hasLost
        && $0.id.modified > backup.id.modified && graph.ancestors(of: [$0.id]).contains(backup.id)
    }.map(\.id).max()
  }

  private mutating func hold(_ lost: Version, from copy: Copy) {
    let known = graph().nodes.values
    state.hold(lost)
    guard let entry = copy.entry, let id = copy.id, !entry.isDeleted || lost.author == device else {
      return
    }
    // The copy's counter is the time of the loss. Any counter from then on its maker may use again. A deletion has
    // overwritten that counter, but the loss came no earlier than the version itself.
    let maker = entry.isDeleted ? device : entry.modifiedBy
    guard let loss = entry.isDeleted ? id.modified.counter : entry.vector[maker] else { return }
    for version in known where version.author == maker && version.id.modified <= id.modified {
      if version.vector?[version.author] ?? 0 >= loss { state[version.id]?.notes.hasLost = true }
    }
  }

  private mutating func reviewRemoval(of known: FileState.KnownCopy) {
    let copy = seen.copies.last { $0.name == known.name }
    repeatHastyRemoval(of: known, copy?.entry)
    if let copy, copy.id?.hash == known.id.hash, let result = copy.resolvedAs {
      let version = state[result]?.id ?? state.nodes.last { $0.id.hash == result.hash }?.id
      return decide(against: known.id, on: version ?? state.current)
    }
    if copy?.isOld == true, !graph().ancestors(of: [state.current]).contains(known.id) {
      return settle(known.id, on: state.current)
    }
    let isOpenConflict = self.isOpenConflict(known.id)
    // A version that keeps it may have lost its own place, and be merged back later.
    if graph().nodes.values.contains(where: { $0.notes.keeps.contains(known.id) }) {
      state.uncopied.add([known.id])
    }
    guard isOpenConflict || !graph().ancestors(of: [state.current]).contains(known.id) else {
      return
    }
    guard let entry = copy?.entry, entry.isDeleted, !isAtCopyLimit, !known.isBeingRemoved else {
      return
    }
    let remover = entry.modifiedBy
    if seen.peers.contains(remover), isLeftToDaemon(of: remover, removalOf: known) { return }
    guard known.vector.map({ entry.vector.follows($0, on: remover) }) ?? (remover == device),
      copy?.id?.hash == known.id.hash,
      !mayHaveBeenReplaced(known, lostTo: copy?.winner, on: remover)
    else { return }
    if remover == device {
      settleHere([known.id])
    } else if isOpenConflict {
      // If it was not left as a conflict, its deleter may have looked at a merged file, and has rejected nothing.
      settle(known.id, on: state.current)
      state[state.current]?.notes.noteSettledOnPhone(known.id)
    }
  }

  /// The daemon on the device that has deleted a copy tells of its merge, or of what a person has decided there. If it
  /// stays silent, it is down, and the deletion counts as one on a phone.
  private mutating func isLeftToDaemon(of remover: Device, removalOf copy: FileState.KnownCopy)
    -> Bool
  {
    let answer = answers[remover]
    if answer?.heard[device] == state.current, answer?.at?.hash == state.current.hash {
      return true
    }
    let deletedAt = copy.deletedAt ?? seen.now
    if hasPassed(Timeout.forProof, since: deletedAt) { return false }
    var awaited = copy
    awaited.deletedAt = deletedAt
    state.copies.append(awaited)
    deferred.insert(copy.id)
    isIdle = false
    return true
  }

  /// While the daemon was down, this device has made a copy, and a person here has deleted it.
  private mutating func reviewUnseenRemovals() {
    let count = seen.copies.count {
      $0.id == nil && $0.entry?.isDeleted == true && $0.entry?.modifiedBy == device
        && $0.entry?.vector.count == 1
    }
    // Any further one Syncthing may have dropped before anybody saw it.
    guard count > 0, count >= seen.copiesMadeUnseen, !isAtCopyLimit else { return }
    let (graph, copied) = (graph(), state.copies.map(\.id))
    let lost = graph.newest(
      among: Set(state.held).subtracting(graph.ancestors(of: [state.current]))
    )
    .filter { !copied.contains($0) }
    if lost.count <= count { settleHere(lost) }
  }

  /// For copies that a person here has deleted since the last step. They may have had a merge before them that
  /// has lost its place since.
  private mutating func settleHere(_ lost: [Version.ID]) {
    let graph = graph()
    let others = Set(state.held).subtracting(graph.ancestors(of: [state.current] + lost))
    for version in lost {
      let isCertain =
        others.isSubset(of: stored?.held ?? [])
        && !graph.ancestors(of: Array(others)).contains(version)
      if isCertain {
        decide(against: version, on: state.current)
      } else {
        settle(version, on: state.current)
      }
    }
  }

  /// Takes note that a person is done with a lost version. It is no longer merged or kept, but a merge of it stands.
  private mutating func settle(_ lost: Version.ID, on version: Version.ID) {
    state.hasNews = true
    state.uncopied.removeAll { $0 == lost }
    state[version]?.notes.settles.add([lost])
  }

  /// Takes note that a person wants a version as it is, with whatever they have taken from a lost one. The
  /// decision is a new version after the two, and so stands against a merge that another device has made meanwhile.
  private mutating func decide(against lost: Version.ID, on version: Version.ID) {
    guard !graph().ancestors(of: [version]).contains(lost) else {
      if isOpenConflict(lost) { settle(lost, on: version) }
      return
    }
    var decision = Version(id: Version.ID(hash: version.hash, modified: seen.now), author: device)
    decision.after = version
    decision.isExact = true
    decision.includes = [lost]
    state.hold(decision)
    settle(lost, on: decision.id)
  }

  /// Whether the file has only a part of a version's edits. A later version with the same content is a person's
  /// choice of that side.
  mutating func isOnlyPartlyMerged(_ version: Version.ID) -> Bool {
    version.hash != state.current.hash
      && graph().kept(beside: state.current).contains(where: version.isAlike)
  }

  /// Whether a version is left out, and no person has looked into that yet.
  private mutating func isOpenConflict(_ version: Version.ID) -> Bool {
    isOnlyPartlyMerged(version)
      && !graph().settled.contains(where: version.isAlike)
  }

  /// Removes the copies of what the file includes, and sees to it that each version which is kept has one.
  mutating func clearCopies() {
    let graph = graph()
    let included = graph.ancestors(of: [state.current])
    var shown: Set<ContentHash?> = []
    for known in state.copies.sorted(by: { $0.name < $1.name }) {
      guard let copy = seen.copies.last(where: { $0.name == known.name }), let age = copy.age else {
        continue
      }
      let isEdited = copy.id?.hash != known.id.hash
      let isDone = included.contains(known.id) || graph.settled.contains(known.id)
      if isOpenConflict(known.id), shown.insert(known.id.hash).inserted {
        effects.last.append(.describe(copy: known.name, conflict(of: known.id)))
        restoreTime(of: copy, age: age)
      } else if isOpenConflict(known.id) || isDone, !isEdited,
        hasWaitedForSameNameCopy(copy, age: age)
      {
        effects.last.append(.remove(copy: known.name))
        state.copies.firstIndex(of: known).map { state.copies[$0].isBeingRemoved = true }
      }
    }
    guard isIdle else { return }
    for version in state.uncopied where !shown.contains(version.hash) && isOpenConflict(version) {
      effects.first.append(.keepCopy(conflict(of: version)))
      state.uncopied.removeAll { $0 == version }
    }
  }

  private mutating func conflict(of lost: Version.ID) -> Effect.Conflict {
    let graph = graph()
    let keeper = graph.ancestorsInOrder(of: [state.current]).compactMap { graph.nodes[$0] }
      .last { $0.notes.keeps.contains { $0.hash == lost.hash } }
    // The side that a person knows is the last edit, not a merge that has been written over it.
    let edits = sequence(first: keeper ?? state.currentVersion) { node in
      node.notes.isMerge ? node.after.flatMap { graph.nodes[$0] } : nil
    }
    let winner = Array(edits.prefix(graph.nodes.count)).last ?? state.currentVersion
    return Effect.Conflict(
      path: seen.path, winner: winner, loser: graph.nodes[lost] ?? Version(id: lost, author: ""),
      base: keeper?.notes.base)
  }
}
