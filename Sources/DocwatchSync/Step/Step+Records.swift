import DocwatchHistory
import DocwatchMerge
import DocwatchSystem

/// Comparing notes with the other devices. A series of saves on one device needs no record, since its vectors
/// tell it all. A device writes one if it has news, has to wait, or is asked, and withdraws it once all have
/// confirmed the same version.
extension Step {
  /// Syncthing rests for a quarter of a second after each announcement. So a record that nobody waits for is
  /// left as it is while saves go on, and holds none of them up.
  private static let quietTime: Duration = .seconds(1)
  /// How long a save is given to reach the other devices.
  private static let sendingTime: Duration = .seconds(3)
  /// See `trimWhileMerging`. The others have kept for themselves what they have been told before.
  private static let levelsOfBases: (remembered: Int, told: Int) = (3, 1)

  mutating func exchangeRecords() {
    let (graph, answers) = (graph(), answers)
    // What the others have told is passed on, and is still known when their records are gone.
    state.add(all: Set(toldVersions.map(\.id)).sorted().compactMap { graph.nodes[$0] })
    breakVectorTie()
    // A save that has not got out may yet lose, and its copy will not tell what it was made from.
    if seen.peers.isEmpty || seen.isSent {
      state.isUnsent = false
    } else if state.isUnsent, hasPassed(Self.sendingTime, since: state.seenAt) {
      state.isUnsent = false
      state.hasNews = true
    }
    let isConfirmed = seen.peers.allSatisfy { peer in
      guard let answer = answers[peer], answer.isIdle else { return false }
      // Devices can know one version under two times, and one deletion is as good as another.
      return answer.at.map { $0.hash == state.current.hash } ?? true
    }
    if isIdle, isConfirmed {
      state.agreed = state.current
      state.hasNews = false
    }
    // A device that is merging has yet to learn of what has followed its version.
    let busy = answers.filter { !$0.value.isIdle && isAtWork($0.key) }
    let unmerged = state.waits.map(\.version) + deferred + busy.values.compactMap(\.at)
    if isIdle, busy.isEmpty {
      state.trimWhileIdle(graph)
    } else {
      state.trimWhileMerging(unmerged, in: graph, levels: Self.levelsOfBases.remembered)
    }

    let (own, record) = (seen.records[device], record(for: answers, unmerged: unmerged, in: graph))
    guard record != own else { return }
    let isAwaited = !isIdle || own?.isIdle == false || answers.values.contains { !$0.isIdle }
    let lacksNews = state.hasNews && own?.nodes.contains { $0.id == lastNews(in: graph) } != true
    guard isAwaited || lacksNews || hasPassed(Self.quietTime, since: state.seenAt) else { return }
    effects.last.append(.publish(record))
  }

  private func record(for answers: [Device: Record], unmerged: [Version.ID], in graph: Graph)
    -> Record?
  {
    guard !seen.peers.isEmpty,
      state.hasNews || !isIdle || answers.values.contains(where: \.asksForAnswer)
    else { return nil }
    var record = Record(path: seen.path)
    record.at = state.current
    record.heard = answers.compactMapValues { $0.isIdle ? nil : $0.at }
    record.isIdle = isIdle
    if state.hasNews || state.agreed != state.current || !isIdle || !record.heard.isEmpty {
      var told = state
      told.trimWhileMerging(unmerged, in: graph, levels: Self.levelsOfBases.told)
      record.tell(of: told.nodes, agreed: state.agreed)
    }
    var asked = wants
    asked.add(earlierWants)
    record.wants = isIdle ? [] : asked.prefix(Record.wantLimit).sorted()
    record.supplies = supplies(
      for: Set(answers.values.flatMap { $0.wants.prefix(Record.wantLimit) }))
    return record
  }

  /// What this device's record has asked for, and is to go on asking for: a content is supplied only for that long. Those that this
  /// step's merges have done without are left out.
  private var earlierWants: [ContentHash] {
    let earlier = seen.records[device]?.wants ?? []
    return notInHistory.isEmpty ? earlier : earlier.filter(notInHistory.contains)
  }

  /// The latest version that is no plain save on top of its author's own.
  private func lastNews(in graph: Graph) -> Version.ID? {
    graph.ancestorsInOrder(of: [state.current]).first { id in
      guard let node = graph.nodes[id], node.author == device else { return false }
      let parents = graph.parents[id] ?? []
      return parents.count != 1 || graph.nodes[parents[0]]?.author != device
    }
  }

  /// Only versions of this very file, and only text. A record has the file's mode, so a deleted file shares nothing.
  private func supplies(for wanted: Set<ContentHash>) -> [Record.Supply] {
    if wanted.isEmpty { return [] }
    // The nodes will not do: a record can name any hash as a version of its file.
    let own = Set(state.held.map(\.hash) + archive.versions().map(\.hash))
    var room = Record.sizeLimit / 2
    return wanted.sorted().map { hash in
      guard state.current.hash != nil, own.contains(hash),
        let content = archive.content(hash),
        content.count <= room,
        FileDiff.isText([UInt8](content))
      else { return Record.Supply(hash: hash, content: nil) }
      room -= content.count
      return Record.Supply(hash: hash, content: content)
    }
  }

  /// Syncthing takes two versions with one vector for the same, and would never bring either. Only a device with Docwatch
  /// would tell of that. It can happen once a counter is used again. And a save in place can get the time of a delivery, which
  /// Syncthing sets after the rename: with the same size, it then passes for that.
  private mutating func breakVectorTie() {
    let current = state.currentVersion
    guard current.id.hash != nil, state.intent == nil else { return }
    let tied = answers.filter { _, answer in
      answer.at != current.id
        && answer.nodes.contains { $0.id == answer.at && $0.vector == current.vector }
    }
    let needsNewTime =
      current.author == device
      ? !tied.isEmpty || !seen.plainDevices.isEmpty && sharesItsCounter(current)
      : tied[current.author]?.at?.modified == current.id.modified
    if needsNewTime { effects.last.append(.touch) }
  }
}
