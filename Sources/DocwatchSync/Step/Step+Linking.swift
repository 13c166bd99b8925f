import DocwatchSystem

/// A version that no vector places can still be shown to descend from one that has been here before it. Without that link
/// both would be merged, and the earlier one would bring back what the later one has taken back.
extension Step {
  /// Whether there is only one other device.
  var isPair: Bool {
    writingDevices.union(seen.peers + seen.plainDevices).subtracting([device]).count == 1
  }

  /// Whether this device has given its counter in a version to another one too.
  func sharesItsCounter(_ version: Version) -> Bool {
    state.nodes.contains {
      $0.id != version.id && $0.author == device && $0.vector?[device] == version.vector?[device]
    }
  }

  mutating func linkUnplacedVersions() {
    linkSavesThatHaveCrossedUnseen()
    linkToLostVersions()
    guard let stored, state.current != stored.current else { return }
    if seen.makesCopies {
      let last = stored.currentVersion
      // After a counter is used again, Syncthing can replace a version without a conflict.
      if !seen.wasWatched, last.author != device || !sharesItsCounter(last) {
        linkMissedSave(after: stored)
        linkSaveThatWasTakenBack(last)
      }
      linkQuickSaves(after: stored)
    } else {
      doubtUnwatchedCounters(after: stored)
    }
    linkSuccessors()
  }

  /// A version can lose on one device, while the phone has it and goes on from it. Its counter alone does not show that, since
  /// the phone keeps that counter after a loss too. Its counter and its new text together do.
  private mutating func linkToLostVersions() {
    guard state.nodes.contains(where: \.notes.hasLost) else { return }
    let graph = graph()
    for var next in graph.versions where graph.gaps.contains(next.id) {
      for lost in graph.lostVersions(countedIn: next) where !graph.areInLine(next.id, lost) {
        guard has(next.id, newTextOf: lost) == true else { continue }
        next.includes.add([lost])
        state.add(next)
      }
    }
  }

  /// Without copies, only a daemon that is watching sees its device lose a version and use the counter again. So a counter that
  /// none has watched does not make another device's version a descendant, if that lacks the new text.
  private mutating func doubtUnwatchedCounters(after stored: FileState) {
    let graph = graph()
    let arrived = graph.ancestors(of: [state.current]).subtracting(
      graph.ancestors(of: [stored.current]))
    for next in graph.versions where arrived.contains(next.id) && !next.isExact {
      for id in graph.parents[next.id] ?? [] where !next.includes.contains(id) {
        guard let author = state[id]?.author, author != next.author,
          author == device ? !seen.wasWatched : !seen.peers.contains(author),
          has(next.id, newTextOf: id) == false
        else { continue }
        state[id]?.notes.hasLost = true
      }
    }
  }

  /// Whether a version has the edit of another. Nil if that has added no line.
  private mutating func has(_ version: Version.ID, newTextOf other: Version.ID) -> Bool? {
    guard let parent = graph().parents[other]?.last,
      !archive.lines(of: other, addedTo: [parent]).isEmpty
    else { return nil }
    return has(version, editFrom: parent, to: other)
  }

  /// While the daemon is down, a person corrects the last save, and the correction loses. What is on a disk descends from what
  /// was there before, up to the first loss. So the first copy that Syncthing has made here since then descends from the last save.
  private mutating func linkMissedSave(after stored: FileState) {
    guard seen.isLogWhole || isPair else { return }
    let graph = graph()
    let losses = graph.nodes.values.compactMap { node in
      stored[node.id]?.notes.copiedAt?[device] == nil
        ? node.notes.copiedAt?[device].map { (counter: $0, node: node) } : nil
    }
    let earliest = losses.filter { loss in !losses.contains { $0.counter < loss.counter } }
    guard losses.count >= seen.copiesMadeUnseen, earliest.count == 1,
      case (let counter, var first) = earliest[0],
      first.vector == nil, graph.parents[first.id] == [], first.id.modified > stored.seenAt
    else { return }
    // Commands record saves too. The copy's own time can be by another device's clock, but its counter cannot.
    let recorded = seen.saves.filter {
      $0.time > stored.seenAt && $0.time < first.id.modified
        && counter.isClearlyAfter($0.time.counter)
    }
    let earlier = [stored.current] + recorded.map(\.id).filter { state[$0] != nil }
    guard !losses.contains(where: { loss in earlier.contains { $0.hash == loss.node.id.hash } }),
      !graph.ancestors(of: earlier).contains(first.id)
    else { return }
    first.includes.add(earlier)
    state.add(first)
  }

  /// While the daemon is down, a person takes the last save back, and then the phone's edit comes. Syncthing 2 makes no copy of
  /// the very content that the phone has edited. So a save that is gone, with no copy and no vector that covers it, was taken back.
  private mutating func linkSaveThatWasTakenBack(_ last: Version) {
    guard seen.isLogWhole, hasNotLostUnseen, seen.disk.vector?.covers(last.vector ?? [:]) == false,
      !graph().ancestors(of: [last.id]).contains(state.current)
    else { return }
    state[state.current]?.includes.add([last.id])
  }

  /// A script saves twice right after a delivery, which history misses. The delivery could have replaced the first save, but then
  /// the two would have no change in common.
  private mutating func linkQuickSaves(after stored: FileState) {
    guard seen.copiesMadeUnseen == 0 else { return }
    let saves = seen.saves.filter { $0.time > stored.seenAt }
    for (save, next) in zip(saves, saves.dropFirst())
    where save.isLocal && next.isLocal && next.time - save.time < .seconds(1) {
      guard let first = state[save.id], first.author.isEmpty, !first.notes.hasLost,
        let second = state[next.id], !second.isExact, ["", device].contains(second.author)
      else { continue }
      let before = archive.lines(of: stored.current)
      let changes = [save, next].map { archive.lines(of: $0.id).symmetricDifference(before) }
      if !changes[0].isDisjoint(with: changes[1]) { state[next.id]?.includes.add([save.id]) }
    }
  }

  /// A version that was replaced with no sign of a conflict is an ancestor if the next one has its edits, whatever
  /// has been deleted since.
  private mutating func linkSuccessors() {
    for (version, next) in zip(state.held, state.held.dropFirst()).reversed() {
      let graph = graph()
      guard graph.gaps.contains(next), graph.nodes[version]?.notes.hasLost == false,
        case let included = graph.ancestors(of: [state.current]),
        !included.contains(version), included.contains(next), has(next, editsOf: version)
      else { continue }
      state[next]?.includes.add([version])
    }
  }
}
