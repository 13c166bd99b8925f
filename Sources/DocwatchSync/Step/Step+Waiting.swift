import DocwatchSystem

/// What a merge waits for. Each wait ends, so that nobody depends on a machine that is off.
extension Step {
  enum Timeout {
    /// For a version or a copy that is on its way, and for a device that shows no sign of life.
    static let short: Duration = .seconds(8)
    /// For a device that has a record on the file, and so is likely to tell more.
    static let forRecord: Duration = .seconds(25)
    /// For an ancestor's content that only another device has, and for a device that is in the middle of its work.
    static let forProof: Duration = .seconds(120)
    /// A device that has been in the middle of its work counts as off once it has been silent for so long.
    static let forSignOfLife: Duration = .seconds(60)
    /// The devices that could all write one merge take turns, this far apart.
    static let forTurn: Duration = .seconds(3)
  }

  /// Another device's merges can keep losing to saves here. If each began a new wait, this device's turn would never come.
  mutating func wait(for version: Version.ID) -> FileState.Wait {
    var wait =
      state.waits.first { $0.version == version } ?? .init(version: version, since: seen.now)
    let ancestors = graph().ancestors(of: [version])
    wait.earlierSince = state.waits.filter { ancestors.contains($0.version) }.map(\.lackingSince)
      .filter { $0 < wait.since }.min()
    return wait
  }

  mutating func isOver(_ wait: FileState.Wait) -> Bool {
    guard hasPassed(timeout(for: wait.version), since: wait.since), !isLeftToAuthor(wait) else {
      return false
    }
    // The time can have run out while this device was offline. A version from a device that has yet to answer shows
    // that the two are in touch again, and its record is a moment behind.
    return !peers(awaitedFor: wait.version).contains(state.currentVersion.author)
      || hasPassed(Timeout.short, since: state.seenAt)
      || hasPassed(Timeout.forProof, since: wait.since)
  }

  /// If all merged a version at once, their merges would conflict in turn. But an author whose merge has lost has had its try.
  private mutating func isLeftToAuthor(_ wait: FileState.Wait) -> Bool {
    guard let node = graph().nodes[wait.version], !node.notes.isMerge,
      answers[node.author]?.isIdle == false
    else { return false }
    return !hasPassed(Timeout.forRecord, since: wait.lackingSince)
  }

  private mutating func timeout(for lost: Version.ID) -> Duration {
    let awaited = peers(awaitedFor: lost)
    if !awaited.isEmpty {
      if awaited.contains(where: { isAtWork($0) }) { return Timeout.forProof }
      let records = awaited.compactMap { answers[$0] }
      if records.isEmpty { return Timeout.short }
      // A copy can come before its maker's record. That device merges it too, and from a proven ancestor.
      let isUntold = graph().nodes[lost].map { !$0.isExact && awaited.contains($0.author) } == true
      return records.allSatisfy(\.isIdle) && !isUntold ? Timeout.forRecord : Timeout.forProof
    }
    // A copy can show that a counter has been used twice.
    return seen.isBehind || archive.isFetchingCopy() ? Timeout.short : .zero
  }

  /// A device that still has records, on any file, has not been put away at rest. Its link may just have dropped.
  /// It counts as off once those records have not changed for long.
  mutating func isAtWork(_ peer: Device) -> Bool {
    archive.lastRecordTime(peer).map { !hasPassed(Timeout.forSignOfLife, since: $0) } == true
  }

  /// Only a common ancestor is worth a long wait. The versions after it merely help.
  mutating func hasWaitedForContent(of heads: [Version.ID]) -> Bool {
    if wants.isEmpty { return true }
    for (index, wait) in state.waits.enumerated() where heads.contains(wait.version) {
      state.waits[index].askedAt = wait.askedAt ?? seen.now
    }
    return hasPassed(
      lacksAncestor ? Timeout.forProof : Timeout.forRecord, since: firstAsked(for: heads))
  }

  func mayWaitForAncestor(of heads: [Version.ID]) -> Bool {
    isWithin(Timeout.forProof, after: firstAsked(for: heads))
  }

  private func firstAsked(for heads: [Version.ID]) -> Timestamp {
    state.waits.filter { heads.contains($0.version) }.compactMap(\.askedAt).reduce(seen.now, min)
  }

  /// Those that have not answered a record of this device since a version became known here.
  func peers(silentOn version: Version.ID) -> [Device] {
    let later = state.nodes.drop { $0.id != version }.map(\.id) + [state.current]
    return seen.peers.filter { peer in
      guard let answer = answers[peer] else { return true }
      return answer.at != nil && answer.heard[device].map(later.contains) != true
    }
  }

  /// Those that may yet tell more of what lies between a version and the current one. A file can
  /// arrive before the record that says what it was made from.
  mutating func peers(awaitedFor lost: Version.ID) -> [Device] {
    graph().between([lost], [state.current]).flatMap { peers(yetToTellOf: $0) }
  }

  private mutating func peers(yetToTellOf id: Version.ID) -> [Device] {
    let graph = graph()
    guard let node = graph.nodes[id], !node.isExact else { return [] }
    let isOpen = graph.gaps.contains(id) || node.author.isEmpty
    // An answer can be older than its device's latest save.
    let isOutdated =
      isOpen
      && answers[node.author].map { $0.at != nil && !$0.nodes.contains { $0.id == id } } == true
    return peers(silentOn: id).filter { isOpen || $0 == node.author }
      + (isOutdated ? [node.author] : [])
  }

  /// The author of a lost version merges at once, and the others in the order of their ids.
  mutating func delayOfTurn(for heads: [Version.ID]) -> Duration {
    let graph = graph()
    let authors = heads.compactMap { graph.nodes[$0]?.author }
    if authors.contains(device) { return .zero }
    return Timeout.forTurn * seen.peers.count { $0 < device || authors.contains($0) }
  }
}
