import DocwatchHistory
import DocwatchMerge
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Comparing notes with the other devices.
extension SyncedFile {
  /// The most content that goes into one record.
  private static let supplyLimit: Int = RecordFolder.sizeLimit / 2

  /// Merges what can be, prunes what all have, and works out this device's record.
  func reconcile() throws {
    if finding == .pending { return }
    for peer in pass.peers {
      peerRecords[peer] = pass.records.read(SyncLayout.record(of: path, by: peer))
    }
    let isAsked = peerRecords.values.contains { !$0.nodes.isEmpty }
    guard finding == .current, var state else {
      self.state = nil
      if isAsked, try !isAwaitingDelivery() { record = Record(path: path) }
      return
    }
    defer { self.state = state }
    guard state.awaitsAgreement || isAsked || pass.mayHaveCopies(of: path) else { return }

    adoptOwnVersions(in: &state)
    let hasWork =
      state.mayHaveLostSave || state.unmerged.contains { $0 != state.current }
      || pass.mayHaveCopies(of: path)
    let copies = hasWork ? try readCopies() : []
    let isPlaced = try placeLostVersions(in: &state, copies: copies)
    let isMerged = try mergeOwnVersions(in: &state, copies: copies)
    try removeMerged(copies, given: state)
    try breakVectorTie(given: state)

    let isIdle = isPlaced && isMerged && state.currentNode.vector != nil
    let isAgreed = pass.peers.allSatisfy { [current = state.current] peer in
      guard let answer = peerRecords[peer], answer.isIdle else { return false }
      // One deletion is as good as another.
      return answer.at.map { $0 == current || ($0.hash ?? current.hash) == nil } ?? true
    }
    if isIdle, isAgreed, state.awaitsAgreement { state.prune(graph(of: state), on: device) }
    guard state.awaitsAgreement || isAsked else { return }
    record = Record(
      path: path, at: state.current,
      heard: peerRecords.compactMapValues { $0.isIdle ? nil : $0.at },
      isIdle: isIdle,
      nodes: state.awaitsAgreement ? state.nodes : [], wants: wants.sorted(),
      supplies: try supplies(given: state))
  }

  func graph(of state: FileState) -> Graph {
    if let built, built.nodes == state.nodes { return built.graph }
    let graph = Graph(state.nodes + pass.peers.flatMap { peerRecords[$0]?.nodes ?? [] })
    built = (state.nodes, graph)
    return graph
  }

  enum AncestryEvidence {
    case complete, awaited
    /// A device without Docwatch has had a hand in it.
    case never
  }

  /// Whether the others have recorded all that they will about what lies between a version and the
  /// current one. A version can arrive before the record that says what it was made from.
  func evidence(on version: Node.ID, in graph: Graph, given state: FileState) throws
    -> AncestryEvidence
  {
    let between = graph.ancestors(of: [version])
      .symmetricDifference(graph.ancestors(of: [state.current]))
    let nodes = between.compactMap { graph.nodes[$0] }
    let authors = Set(nodes.map(\.author)).subtracting([device])
    for author in authors where !pass.peers.contains(author) {
      let announcement = try pass.syncthing.entry(of: SyncLayout.announcement(of: author))
      return announcement?.global.deleted == false ? .awaited : .never
    }
    var peersToHear: Set<Device> = []
    for id in between where graph.isUnsettled(id) {
      if let node = graph.nodes[id], node.after == nil, node.author != device,
        !graph.gaps.contains(id)
      {
        peersToHear.insert(node.author)
        continue
      }
      let agreed = state.nodes[0].vector ?? [:]
      peersToHear.formUnion(
        pass.peers.filter { peer in nodes.contains { $0.vector?[peer] ?? 0 > agreed[peer] ?? 0 } })
    }
    let haveAnswered = peersToHear.allSatisfy { peer in
      peerRecords[peer].map { $0.at == nil || $0.heard[device] == state.current } ?? false
    }
    return haveAnswered ? .complete : .awaited
  }

  /// Syncthing takes two versions with one vector for the same, and would never bring either.
  private func breakVectorTie(given state: FileState) throws {
    let own = state.currentNode
    guard own.author == device, own.id.hash != nil, own.vector != nil,
      peerRecords.values.contains(where: { answer in
        answer.at != own.id
          && answer.nodes.contains { $0.id == answer.at && $0.vector == own.vector }
      })
    else { return }
    try place.touch()
    needsAnotherPass = true
  }

  /// From history, or from a device that has supplied it.
  func content(_ hash: ContentHash) throws -> Data? {
    if let content = try pass.store.read({ try $0.content(hash) }) { return content }
    // Our record asks for it even if a peer has supplied it, which would drop it once we stop asking.
    if !wants.contains(hash) { wants.append(hash) }
    return peerRecords.values.flatMap(\.supplies).compactMap { $0.hash == hash ? $0.content : nil }
      .first { ContentHash(of: $0) == hash }
  }

  /// Whether every device has said that it cannot supply a content.
  func isRefused(_ hash: ContentHash) -> Bool {
    pass.peers.allSatisfy { peer in
      peerRecords[peer].map { $0.at == nil || $0.supplies.contains { $0.hash == hash } } ?? false
    }
  }

  /// Only versions of this very file, and only text.
  private func supplies(given state: FileState) throws -> [Record.Supply] {
    let wanted = Set(peerRecords.values.flatMap(\.wants)).sorted().prefix(64)
    var room = Self.supplyLimit
    return try wanted.map { hash in
      let isOwn = state.contents.contains(hash)
      let content = isOwn ? try pass.store.read { try $0.content(hash) } : nil
      guard let content, content.count <= room, FileDiff.isText([UInt8](content)) else {
        return Record.Supply(hash: hash, content: nil)
      }
      room -= content.count
      return Record.Supply(hash: hash, content: content)
    }
  }

  /// Whether a peer's record has arrived before its file: Syncthing's index lists the file, and
  /// history has never seen it.
  private func isAwaitingDelivery() throws -> Bool {
    guard pass.isWatched(path), try pass.store.read({ try $0.newest(at: path) }) == nil,
      let entry = try pass.syncthing.entry(of: path)
    else { return false }
    return !entry.global.deleted && !entry.local.invalid
  }
}
