import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import DocwatchMerge
import DocwatchService
import FoundationEssentials

/// One of Syncthing's conflict copies.
struct SyncCopy {
  let path: BytePath
  let mark: Mark
  let reading: Reading
}

/// Each device merges those of its own versions that the file has lost, whether or not Syncthing
/// has left a copy of them: it drops some.
extension SyncedFile {
  /// Returns whether none is left to wait for.
  func mergeOwnVersions(in state: inout FileState, copies: [SyncCopy]) throws -> Bool {
    var waiting: Set<Node.ID> = []
    while true {
      let graph = graph(of: state)
      let ancestors = graph.ancestors(of: [state.current])
      // What has a descendant is carried by that, or merged by its author.
      state.unmerged.removeAll { [current = state.current] in
        $0 != current && ancestors.contains($0)
      }
      let heads = graph.newest(among: Set(state.unmerged).subtracting(ancestors))
      guard let lost = heads.first(where: { !waiting.contains($0.id) }) else {
        return waiting.isEmpty
      }
      if try !merge(lost, in: &state, graph: graph, copies: copies) { waiting.insert(lost.id) }
    }
  }

  /// Returns false if it has to wait.
  private func merge(_ lost: Node, in state: inout FileState, graph: Graph, copies: [SyncCopy])
    throws -> Bool
  {
    let current = state.currentNode
    let merge = GraphMerge(graph: graph, kind: FileMerge.Kind(of: path), fetch: content)
    let isConcurrent = lost.id.step != 0 || !current.id.vector.covers(lost.id.vector)
    do {
      // An edit stands against a deletion.
      if lost.hash == nil || lost.hash == current.hash { return try settle(lost, in: &state) }
      if current.hash == nil,
        isConcurrent || copies.contains(where: { lost.mark?.matches($0.mark) == true })
      {
        return try write(merge.content(of: lost), including: lost, in: &state)
      }
      switch try testimony(between: lost.id.vector, and: current.id) {
      case .awaited: return false
      case .never: throw GraphMerge.Obstacle.noAncestor
      case .complete: break
      }
      let merged = try merge.merge(lost, current)
      if ContentHash(of: merged) == current.hash { return try settle(lost, in: &state) }
      return try write(merged, including: lost, in: &state)
    } catch let obstacle as GraphMerge.Obstacle {
      if case .needs(let hash) = obstacle, !isRefused(hash) { return false }
      let overlaps = if case .overlap = obstacle { true } else { false }
      // Without a copy, a version that Syncthing takes for an ancestor is one, across a gap.
      if overlaps || isConcurrent { try keepBoth(lost, copies: copies, overlaps: overlaps) }
      let abandoned = graph.ancestors(of: [lost.id])
      state.unmerged.removeAll { [current = state.current] in
        $0 != current && abandoned.contains($0)
      }
      return true
    }
  }

  private func settle(_ lost: Node, in state: inout FileState) throws -> Bool {
    state.include(lost.id)
    try dismissOverwrites(of: lost)
    return true
  }

  private func write(_ content: Data, including lost: Node, in state: inout FileState) throws
    -> Bool
  {
    let current = state.currentNode
    let id = Node.ID(author: device, vector: current.id.vector, step: current.id.step + 1)
    var node = Node(id: id, hash: ContentHash(of: content), includes: [lost.id])
    (state.intent, state.stamp, hasSavedState) = (node, nil, true)
    try pass.store.write { [state] in try $0.setSyncState(state.stored(), of: path) }

    var isWritten = false
    let witness: Witness = { [self] sighting in
      var sighting = sighting
      sighting.path = path
      if sighting.origin != .external { sighting.app = "docwatchd" }
      if case .content(content) = sighting.finding {
        node.modified = sighting.stamp.map { Int($0.modified) }
      }
      do { try pass.store.write { try $0.record(sighting) } } catch { Log.warn(error) }
    }
    let mode = try pass.store.read { try $0.timeline(of: path, from: 0, limit: 8) }.compactMap(
      \.permissions
    ).last
    try SafeSave(place, origin: .merge, witness: witness)
      .run(sizeLimit: pass.store.record.limits.fileSize, permissions: mode) { onDisk in
        isWritten = onDisk.map(ContentHash.init(of:)) == current.hash
        return isWritten ? content : nil
      }
    (state.intent, comesBack) = (nil, true)
    guard isWritten else { return false }
    state.move(to: node, on: device)
    touchedFiles.append(path)
    try dismissOverwrites(of: lost)
    Log.write("Merged concurrent edits of \(place)")
    return true
  }

  private func keepBoth(_ lost: Node, copies: [SyncCopy], overlaps: Bool) throws {
    if !copies.contains(where: { $0.mark.hash == lost.hash }) {
      guard let content = try lost.hash.flatMap(content) else { return }
      _ = try storage(of: path).keepConflict(content)
    }
    try dismissOverwrites(of: lost)
    Log.write(
      "Kept both versions of \(place): \(overlaps ? "the edits overlap" : "no common ancestor is known")"
    )
  }

  /// To history, a version that lost a conflict looks like one that a stale writer overwrote.
  private func dismissOverwrites(of node: Node) throws {
    guard let hash = node.hash else { return }
    try pass.store.write { try $0.dismissOverwrites(at: path, of: hash) }
  }

  /// Reads the file's conflict copies, and has history keep them.
  func readCopies() throws -> [SyncCopy] {
    let copies: [SyncCopy] = pass.copies(of: path).compactMap { copy in
      guard let reading = try? storage(of: copy).read(), reading.writer != .present else {
        return nil
      }
      let mark = Mark(hash: ContentHash(of: reading.content), modified: Int(reading.stamp.modified))
      return SyncCopy(path: copy, mark: mark, reading: reading)
    }
    let unknown = try pass.store.read { ledger in
      try copies.filter { try ledger.newest(at: $0.path)?.hash != $0.mark.hash }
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
    let merged = state.includedMarks(in: graph(of: state))
    for copy in copies where merged.contains(where: { $0.matches(copy.mark) }) {
      guard try storage(of: copy.path).remove(ifHolding: copy.reading.content) else { continue }
      try pass.store.write { try $0.record(Sighting(copy.path, .nothing, stamp: nil)) }
      touchedFiles.append(copy.path)
    }
  }
}
