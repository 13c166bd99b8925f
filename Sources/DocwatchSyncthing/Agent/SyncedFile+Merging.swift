import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import DocwatchMerge
import DocwatchService
import FoundationEssentials

/// One of Syncthing's conflict copies.
struct SyncCopy {
  let path: BytePath
  let id: Node.ID
  let reading: Reading
}

/// Each device merges those of its own versions that the file has lost, whether or not Syncthing
/// has left a copy of them: it drops some.
extension SyncedFile {
  /// Returns whether none is left to wait for.
  func mergeOwnVersions(in state: inout FileState, copies: [SyncCopy]) throws -> Bool {
    var waiting: Set<Node.ID> = []
    while !isOutdated {
      let graph = graph(of: state)
      let ancestors = graph.ancestors(of: [state.current])
      // What has a descendant is carried by that, or merged by its author.
      let carried = Set(state.unmerged).intersection(ancestors).subtracting([state.current])
      for head in graph.newest(among: carried) {
        if try testimony(on: head, in: graph, given: state) == .awaited {
          waiting.insert(head)
        } else {
          state.release(graph.ancestors(of: [head]))
        }
      }
      let heads = graph.newest(among: Set(state.unmerged).subtracting(ancestors))
      guard let lost = heads.first(where: { !waiting.contains($0) }) else { return waiting.isEmpty }
      if try !merge(lost, in: &state, graph: graph, copies: copies) { waiting.insert(lost) }
    }
    return false
  }

  /// Returns false if it has to wait.
  private func merge(_ lost: Node.ID, in state: inout FileState, graph: Graph, copies: [SyncCopy])
    throws -> Bool
  {
    let current = state.current
    if lost.hash == nil || lost.hash == current.hash { return try settle(lost, in: &state) }
    let testimony = try testimony(on: lost, in: graph, given: state)
    if testimony == .awaited { return false }
    let past = graph.ancestors(of: [lost])
    // Two devices that make the same merge give it different times.
    if graph.ancestors(of: [current]).subtracting(past).contains(where: { $0.hash == lost.hash }) {
      return try settle(lost, in: &state)
    }
    let isBeyondGap =
      graph.bases(of: [lost], [current]) == nil && isCovered(lost, in: graph, given: state)
      && !copies.contains { $0.id == lost }
    if isBeyondGap {
      state.release(past)
      return true
    }
    let merge = GraphMerge(graph: graph, kind: FileMerge.Kind(of: path), fetch: content)
    do {
      // An edit stands against a deletion.
      if current.hash == nil {
        return try write(merge.content(of: lost), including: lost, in: &state)
      }
      if testimony == .never { throw GraphMerge.Obstacle.noAncestor }
      let merged = try merge.merge(lost, current)
      if ContentHash(of: merged) == current.hash { return try settle(lost, in: &state) }
      return try write(merged, including: lost, in: &state)
    } catch let obstacle as GraphMerge.Obstacle {
      if case .needs(let hash) = obstacle, !isRefused(hash) { return false }
      let overlaps = if case .overlap = obstacle { true } else { false }
      try keepBoth(lost, copies: copies, overlaps: overlaps)
      state.release(past)
      return true
    }
  }

  /// Whether a delivered version has a counter of this device's that can only have come from `lost`,
  /// or from a save after it that the daemon has missed.
  private func isCovered(_ lost: Node.ID, in graph: Graph, given state: FileState) -> Bool {
    let own = graph.nodes[lost]
    let others = graph.nodes.values.filter { $0.author == device && $0.id != lost }
    return graph.ancestors(of: [state.current]).contains { id in
      guard let delivered = graph.nodes[id], delivered.author != device,
        let vector = delivered.vector, vector.covers(own?.vector ?? [:]),
        let counter = vector[device], !others.contains(where: { $0.counter == counter })
      else { return false }
      return counter == own?.counter || counter > state.settledCounter
    }
  }

  private func settle(_ lost: Node.ID, in state: inout FileState) throws -> Bool {
    state.include(lost)
    try dismissOverwrites(of: lost)
    return true
  }

  private func write(_ content: Data, including lost: Node.ID, in state: inout FileState) throws
    -> Bool
  {
    let (current, hash) = (state.current, ContentHash(of: content))
    state.intent = FileState.Intent(hash: hash, includes: lost)
    (state.stamp, hasSavedState, comesBack) = (nil, true, true)
    try pass.store.write { [state] in try $0.setSyncState(state.stored(), of: path) }

    let mode = try pass.store.read { try $0.timeline(of: path, from: 0, limit: 8) }
      .compactMap(\.permissions).last
    isOutdated = true
    try RecordedSave(place, named: path, in: pass.store, by: "docwatchd").run(
      as: .merge, isUndoable: false, sizeLimit: pass.store.record.limits.fileSize,
      permissions: mode
    ) { $0.map(ContentHash.init(of:)) == current.hash ? content : nil }
    touchedFiles.append(path)
    let timeline = try pass.store.read { [state] in try $0.timeline(of: path, from: state.seenAt) }
    guard let index = timeline.lastIndex(where: { $0.hash == hash && $0.origin == .merge }),
      index > 0, let id = Node.ID(timeline[index])
    else {
      state.intent = nil
      return false
    }
    state.advance(to: Node(id: id, author: device), through: Array(timeline[...index]), on: device)
    isOutdated = false
    try dismissOverwrites(of: lost)
    Log.write("Merged concurrent edits of \(place)")
    return true
  }

  private func keepBoth(_ lost: Node.ID, copies: [SyncCopy], overlaps: Bool) throws {
    if !copies.contains(where: { $0.id.hash == lost.hash }) {
      guard let content = try lost.hash.flatMap(content) else { return }
      _ = try storage(of: path).keepConflict(content)
    }
    try dismissOverwrites(of: lost)
    Log.write(
      "Kept both versions of \(place): \(overlaps ? "the edits overlap" : "no common ancestor is known")"
    )
  }

  /// To history, a version that lost a conflict looks like one that a stale writer overwrote.
  private func dismissOverwrites(of version: Node.ID) throws {
    guard let hash = version.hash else { return }
    try pass.store.write { try $0.dismissOverwrites(at: path, of: hash) }
  }

  /// Reads the file's conflict copies, and has history keep them.
  func readCopies() throws -> [SyncCopy] {
    let copies: [SyncCopy] = pass.copies(of: path).compactMap { copy in
      guard let reading = try? storage(of: copy).read(), reading.writer != .present else {
        return nil
      }
      let id = Node.ID(
        hash: ContentHash(of: reading.content), modified: Int(reading.stamp.modified))
      return SyncCopy(path: copy, id: id, reading: reading)
    }
    let unknown = try pass.store.read { ledger in
      try copies.filter { try ledger.newest(at: $0.path)?.hash != $0.id.hash }
    }
    if unknown.isEmpty { return copies }
    try pass.store.write { ledger in
      for copy in unknown {
        var sighting = Sighting(
          copy.path, .content(copy.reading.content), stamp: copy.reading.stamp)
        (sighting.origin, sighting.isNew) = (.sync, true)
        try ledger.record(sighting)
      }
    }
    return copies
  }

  /// Removes the copies of versions that the file includes.
  func removeMerged(_ copies: [SyncCopy], given state: FileState) throws {
    if copies.isEmpty { return }
    let merged = state.included(in: graph(of: state))
    for copy in copies where merged.contains(copy.id) {
      guard try storage(of: copy.path).remove(ifHolding: copy.reading.content) else { continue }
      try pass.store.write { try $0.record(Sighting(copy.path, .nothing, stamp: nil)) }
      touchedFiles.append(copy.path)
    }
  }
}
