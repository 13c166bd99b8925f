import DocwatchFiles
import DocwatchHistory
import DocwatchMerge
import DocwatchService
import FoundationEssentials

/// Comparing notes with the other devices.
extension SyncedFile {
  /// The most content that goes into one record.
  private static let supplyLimit: Int = RecordFolder.sizeLimit / 2

  /// Merges what can be, prunes what all have, and works out this device's record.
  func reconcile() throws {
    if finding == .pending { return }
    for peer in pass.peers {
      answers[peer] = pass.records.read(SyncLayout.record(of: path, by: peer))
    }
    let isAsked = answers.values.contains { !$0.nodes.isEmpty }
    guard finding == .current, var state else {
      self.state = nil
      if isAsked, try !isOnItsWay() { record = Record(path: path) }
      return
    }
    defer { self.state = state }
    guard state.isOpen || isAsked || pass.mayHaveCopies(of: path) else { return }

    // Others may have seen versions of this device's that its daemon has missed.
    for node in answers.values.flatMap(\.nodes)
    where node.id.author == device && node.id.step == 0 && node.id.counter > state.settledCounter {
      if !state.nodes.contains(where: {
        $0.id.author == device && $0.id.run == node.id.run && $0.id.placeInRun > node.id.placeInRun
      }) {
        state.add(Node(id: node.id, hash: node.hash, modified: node.modified), on: device)
      }
    }
    let hasWork =
      state.mayHaveLostSave || state.unmerged.contains { $0 != state.current }
      || pass.mayHaveCopies(of: path)
    let copies = hasWork ? try readCopies() : []
    let isPlaced = try placeLostVersions(in: &state, copies: copies)
    let isMerged = try mergeOwnVersions(in: &state, copies: copies)
    try removeMerged(copies, given: state)

    let isIdle = isPlaced && isMerged && state.current.step == 0
    let isAgreed = pass.peers.allSatisfy { peer in
      answers[peer].map { $0.isIdle && ($0.at ?? state.current) == state.current } ?? false
    }
    if isIdle, isAgreed, state.isOpen { state.prune(graph(of: state), on: device) }
    guard state.isOpen || isAsked else { return }
    record = Record(
      path: path, at: state.current, counter: state.counter(of: device), isIdle: isIdle,
      nodes: state.isOpen ? state.nodes : [], wants: wants.sorted(),
      supplies: try supplies(given: state))
  }

  func graph(of state: FileState) -> Graph {
    Graph(state.nodes + pass.peers.flatMap { answers[$0]?.nodes ?? [] })
  }

  enum Testimony {
    case complete, awaited
    /// A device without Docwatch has had a hand in it.
    case never
  }

  /// Whether each device that has changed the file between two versions has recorded all about that.
  /// A version can arrive before the record that says what was merged into it.
  func testimony(between first: Vector, and current: Node.ID) throws -> Testimony {
    var result = Testimony.complete
    for author in Set(first.keys).union(current.vector.keys)
    where author != device && first[author] != current.vector[author] {
      let counter = max(first[author] ?? 0, current.vector[author] ?? 0)
      if let answer = answers[author],
        answer.counter >= counter || (answer.at ?? current) == current
      {
        continue
      }
      guard
        try pass.peers.contains(author)
          || pass.syncthing.entry(of: SyncLayout.announcement(of: author))?.global.deleted == false
      else { return .never }
      result = .awaited
    }
    return result
  }

  /// From history, or from a device that has supplied it.
  func content(_ hash: ContentHash) throws -> Data? {
    if let content = try pass.store.read({ try $0.content(hash) }) { return content }
    // It stays wanted, and so supplied, for as long as a merge has a use for it.
    if !wants.contains(hash) { wants.append(hash) }
    return answers.values.flatMap(\.supplies).compactMap { $0.hash == hash ? $0.content : nil }
      .first { ContentHash(of: $0) == hash }
  }

  /// Whether every device has said that it cannot supply a content.
  func isRefused(_ hash: ContentHash) -> Bool {
    pass.peers.allSatisfy { peer in
      answers[peer].map { $0.at == nil || $0.supplies.contains { $0.hash == hash } } ?? false
    }
  }

  /// Only versions of this very file, and only text.
  private func supplies(given state: FileState) throws -> [Record.Supply] {
    let wanted = Set(answers.values.flatMap(\.wants)).sorted().prefix(64)
    var room = Self.supplyLimit
    return try wanted.map { hash in
      let isOwn = state.nodes.contains { $0.hash == hash }
      let content = isOwn ? try pass.store.read { try $0.content(hash) } : nil
      guard let content, content.count <= room, FileDiff.isText([UInt8](content)) else {
        return Record.Supply(hash: hash, content: nil)
      }
      room -= content.count
      return Record.Supply(hash: hash, content: content)
    }
  }

  /// Whether the record has come before a file that this device will follow.
  private func isOnItsWay() throws -> Bool {
    guard pass.isWatched(path), try pass.store.read({ try $0.newest(at: path) }) == nil,
      let entry = try pass.syncthing.entry(of: path)
    else { return false }
    return !entry.global.deleted && !entry.local.invalid
  }
}
