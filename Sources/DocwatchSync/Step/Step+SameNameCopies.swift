import DocwatchSystem

/// A conflict copy is named after the winner and the second. So two devices that lose together give their copies
/// one name, and Syncthing drops the older of the two. This device has its own in history, and a phone has not. So
/// it dates its copy back, until a phone's has had the time to replace it.
extension Step {
  /// How long a copy stays once it is merged. Its deletion would take another copy of that name that is on its way with it.
  private enum RemovalDelay {
    static let usual: Duration = .seconds(3)
    static let ifBackdated: Duration = .seconds(12)
    /// If no connected device has it, none has had the chance to tell of another copy of that name either. Syncthing tries
    /// a fetch that has failed again after a minute.
    static let ifUnsent: Duration = .seconds(90)
  }

  /// For a copy that has only just appeared, or that no other device has yet. If it is dated back, returns the counter that it gets by that.
  mutating func makeWayForSameNameCopy(beside copy: Copy, holding version: Version) -> UInt64? {
    var counter: UInt64?
    let maker = copy.entry?.modifiedBy ?? device
    if maker == device, state.held.contains(version.id), !copy.isBackdated,
      let age = copy.age, age < RemovalDelay.usual || (!copy.isShared && !copy.isOld),
      seen.plainDevices.contains(where: { $0 != seen.disk.author }),
      let modified = copy.id?.modified, Copy.isBackdated(modified - Copy.backdating, at: seen.now)
    {
      effects.first.append(.setTime(copy: copy.name, modified - Copy.backdating))
      counter = max((copy.entry?.vector[device] ?? 0) &+ 1, seen.now.counter)
    }

    let involved = [maker, version.author, seen.disk.author]
    state.possibleLosses.removeAll { $0.isAnswered(by: version) }
    for other in seen.newlyConnected where !involved.contains(other) && !copy.isOld {
      if state.possibleLosses.contains(where: { $0.device == other && $0.isWaitOver }) { continue }
      // One from an earlier conflict says nothing of this one.
      let made = copy.entry?.vector[maker] ?? seen.now.counter
      let hasCopy = seen.copies.compactMap(\.entry).contains {
        $0.modifiedBy == other && !made.isClearlyAfter($0.vector[other] ?? 0)
      }
      state.possibleLosses.removeAll { $0.device == other }
      if !hasCopy { state.possibleLosses.append(.init(device: other, time: seen.now)) }
    }
    return counter
  }

  /// A copy that is deleted at once can use that counter again, and a device that has it would then keep it for good.
  /// So it comes back, to be removed as any other that is done with.
  mutating func repeatHastyRemoval(of copy: FileState.KnownCopy, _ entry: Copy.Entry?) {
    guard let entry, entry.isDeleted, let used = copy.backdatedAt, entry.vector == [device: used]
    else { return }
    effects.last.append(.bringBack(copy: copy.name, copy.id))
  }

  mutating func reviewPossibleLosses() {
    state.possibleLosses.removeAll { !$0.isRecent(at: seen.now) || $0.isAnswered(by: seen.disk) }
    for (index, loss) in state.possibleLosses.enumerated()
    where hasPassed(RemovalDelay.ifBackdated, since: loss.time) {
      state.possibleLosses[index].isWaitOver = true
    }
  }

  /// Whether another copy of that name would have shown itself by now. One that other devices need gets as long to reach them.
  mutating func hasWaitedForSameNameCopy(_ copy: Copy, age: Duration) -> Bool {
    guard copy.isBackdated || isEvidenceOfCrossing(copy) else {
      return hasPassed(RemovalDelay.usual, since: seen.now - age)
    }
    return hasPassed(RemovalDelay.ifBackdated, since: seen.now - age) && !archive.isFetchingCopy()
      && (copy.isShared || hasPassed(RemovalDelay.ifUnsent, since: seen.now - age))
  }

  mutating func isPastReplacement(_ copy: Copy) -> Bool {
    hasPassed(RemovalDelay.usual, since: seen.now - (copy.age ?? .zero)) && copy.isShared
      && !archive.isFetchingCopy()
  }

  /// Whether the copy that a device has deleted can have been its own, under the same name. Then nobody has looked
  /// at this one. The winner has none, and the maker's is the one that is known.
  func mayHaveBeenReplaced(_ copy: FileState.KnownCopy, lostTo winner: Device?, on remover: Device)
    -> Bool
  {
    if copy.isPastReplacement { return false }
    if remover == device {
      let counters = [stored?.currentVersion.vector, seen.disk.vector].map {
        $0?.filter { $0.key != device }
      }
      return counters[0] != counters[1]
    }
    return copy.vector?[remover] == nil && winner != remover
  }

  /// For a copy that stays.
  mutating func restoreTime(of copy: Copy, age: Duration) {
    guard copy.isBackdated, copy.entry?.modifiedBy == device, let id = copy.id,
      hasWaitedForSameNameCopy(copy, age: age)
    else { return }
    effects.last.append(.setTime(copy: copy.name, id.modified))
  }
}
