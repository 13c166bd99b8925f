import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// One of Syncthing's conflict copies.
struct SyncCopy {
  let path: BytePath
  let id: Node.ID
  let reading: JudgedReading
}

/// Each device merges those of its own versions that the file has lost, whether or not Syncthing
/// has left a copy of them: it drops some.
extension SyncedFile {
  /// The merge so far. It is written once, however many versions go into it.
  private struct Draft {
    /// Nil for no file.
    var content: Data?
    var includes: [Node.ID] = []
  }

  /// Returns whether none is left to wait for.
  func mergeOwnVersions(in state: inout FileState, copies: [SyncCopy]) throws -> Bool {
    let graph = graph(of: state)
    let ancestors = graph.ancestors(of: [state.current])
    var isDone = true
    // Our versions that are ancestors of the current file need no merge here. They are tracked until
    // the peers' records confirm that ancestry.
    for head in graph.newest(
      among: ancestors.intersection(state.unmerged).subtracting([state.current]))
    {
      if try evidence(on: head, in: graph, given: state) == .awaited {
        isDone = false
      } else {
        state.removeFromUnmerged(graph.ancestors(of: [head]))
      }
    }
    let heads = graph.newest(among: Set(state.unmerged).subtracting(ancestors))
    if heads.isEmpty { return isDone }
    var draft = Draft(content: try state.current.hash.flatMap(content))
    guard (draft.content == nil) == (state.current.hash == nil) else { return false }
    for lost in heads where try !merge(lost, into: &draft, in: &state, graph: graph, copies: copies)
    {
      isDone = false
    }
    if let content = draft.content, ContentHash(of: content) != state.current.hash {
      do {
        guard try write(content, including: draft.includes, in: &state) else { return false }
      } catch let error as DocwatchError where [.readOnly, .permissionDenied].contains(error.code) {
        state.intent = nil
        for lost in draft.includes {
          try keepBoth(
            lost, against: state.current, in: graph, copies: copies, because: "it is read-only")
        }
      }
    } else {
      state.include(draft.includes)
    }
    for lost in draft.includes {
      state.removeFromUnmerged(graph.ancestors(of: [lost]))
      try dismissOverwrites(of: lost)
    }
    return isDone
  }

  /// Returns false if it has to wait.
  private func merge(
    _ lost: Node.ID, into draft: inout Draft, in state: inout FileState, graph: Graph,
    copies: [SyncCopy]
  ) throws -> Bool {
    let current = state.current
    let past = graph.ancestors(of: [lost])
    // An edit stands against a deletion.
    if try lost.hash == nil || lost.hash == current.hash || isResolved(lost) {
      draft.includes.append(lost)
      return true
    }
    let evidence = try evidence(on: lost, in: graph, given: state)
    if evidence == .awaited { return false }
    // Two devices can each have made the same merge.
    let later = graph.ancestors(of: [current]).subtracting(past)
    if later.contains(where: { $0.hash == lost.hash && graph.nodes[$0]?.includes.isEmpty == false })
    {
      draft.includes.append(lost)
      return true
    }
    let merge = GraphMerge(graph: graph, syntax: pass.editor.syntax(of: place), fetch: content)
    let isAlreadyIncluded =
      graph.bases(of: [lost], [current]) == nil && !copies.contains { $0.id == lost }
      && merge.isEdit(of: lost, inAnyOf: descendantsByVector(of: lost, in: graph, given: state))
    if isAlreadyIncluded {
      state.removeFromUnmerged(past)
      return true
    }
    do {
      if evidence == .never, draft.content != nil { throw GraphMerge.Obstacle.noAncestor }
      draft.content =
        try draft.content.map { try merge.merge(lost, into: $0, of: [current] + draft.includes) }
        ?? merge.content(of: lost)
      draft.includes.append(lost)
    } catch let obstacle as GraphMerge.Obstacle {
      if case .needs(let hash) = obstacle, !isRefused(hash) { return false }
      let reason =
        if case .overlap = obstacle { "the edits overlap" } else { "no common ancestor is known" }
      try keepBoth(lost, against: state.current, in: graph, copies: copies, because: reason)
      state.removeFromUnmerged(past)
    }
    return true
  }

  /// Whether a person has settled its conflict copy with `docwatch resolve`.
  private func isResolved(_ version: Node.ID) throws -> Bool {
    guard let hash = version.hash else { return false }
    return try pass.store.read { try $0.isResolved(hash, modified: version.modified) }
  }

  /// The current file's ancestors whose vectors suggest that they descend from `lost`, though the graph
  /// has no path between them. Another device's version shows it by carrying this device's counter
  /// from `lost`, or from a later save that the daemon missed. One of our own shows it only if `lost`
  /// is the last version that all devices agreed on, which cannot lose a conflict and leave no copy.
  private func descendantsByVector(of lost: Node.ID, in graph: Graph, given state: FileState)
    -> Set<Node.ID>
  {
    let own = graph.nodes[lost]
    let others = graph.nodes.values.filter { $0.author == device && $0.id != lost }
    return graph.ancestors(of: [state.current]).filter { id in
      guard let later = graph.nodes[id], let vector = later.vector,
        vector.covers(own?.vector ?? [:]), let counter = vector[device]
      else { return false }
      if later.author == device { return lost == state.nodes[0].id }
      return !others.contains { $0.counter == counter }
        && (counter == own?.counter || counter > state.settledCounter)
    }
  }

  private func write(_ content: Data, including lost: [Node.ID], in state: inout FileState) throws
    -> Bool
  {
    let (current, hash) = (state.current, ContentHash(of: content))
    state.intent = FileState.Intent(hash: hash, replaces: current.hash, includes: lost)
    state.stamp = nil
    hasStoredIntent = true
    needsAnotherPass = true
    try pass.store.write { [state] in try $0.setSyncState(state.stored(), of: path) }

    let mode = try pass.store.read { try $0.timeline(of: path, from: .distantPast, limit: 8) }
      .compactMap(\.rights?.permissions).last
    // If Syncthing delivers a version during this save, that one stands and our merge is dropped. It
    // may be a peer's merge of the same edits, and merging the two could double them.
    let result = try pass.editor.save(
      place, as: .merge, undo: .ifRecorded, permissions: mode, givesWay: true
    ) {
      $0.map(ContentHash.init(of:)) == current.hash ? content : nil
    }
    touchedFiles.append(path)
    for copy in result.copies { Log.write("Another edit of \(place) is kept as \(copy)") }
    // History gives the new version its name and its parent.
    let timeline = try pass.store.read { [state] in try $0.timeline(of: path, from: state.seenAt) }
    guard result == .written, let index = timeline.lastIndex(where: { $0.hash == hash }),
      let id = Node.ID(timeline[index])
    else {
      state.intent = nil
      return false
    }
    state.advance(to: Node(id: id, author: device), through: Array(timeline[...index]), on: device)
    Log.write("Merged concurrent edits of \(place)")
    return true
  }

  private func keepBoth(
    _ lost: Node.ID, against current: Node.ID, in graph: Graph, copies: [SyncCopy],
    because reason: String
  ) throws {
    func side(_ id: Node.ID) -> ConflictSide {
      let author = graph.nodes[id]?.author
      return ConflictSide(
        hash: id.hash, origin: author == device ? .external : .sync, device: author,
        time: id.modified)
    }
    let ancestor = graph.bases(of: [lost], [current])?.last?.hash
    let base = try pass.store.read { try ancestor.flatMap($0.content) }
    if let copy = copies.first(where: { $0.id.hash == lost.hash }) {
      pass.editor.note(
        ConflictRecord(
          document: place, copy: pass.root.appending(copy.path), base: base, mine: side(current),
          theirs: side(lost)))
    } else {
      guard let content = try lost.hash.flatMap(content) else { return }
      _ = try pass.editor.keepConflict(
        content, of: place, base: base, mine: side(current), theirs: side(lost))
    }
    try dismissOverwrites(of: lost)
    Log.write("Kept both versions of \(place): \(reason)")
  }

  /// To history, a version that lost a conflict looks like one that a stale writer overwrote.
  private func dismissOverwrites(of version: Node.ID) throws {
    guard let hash = version.hash else { return }
    try pass.store.write { try $0.dismissOverwrites(at: path, of: hash) }
  }

  /// Reads the file's conflict copies, and has history keep them.
  func readCopies() throws -> [SyncCopy] {
    let copies: [SyncCopy] = pass.copies(of: path).compactMap { copy in
      guard let reading = try? pass.editor.readCopy(pass.root.appending(copy)) else { return nil }
      let id = Node.ID(
        hash: ContentHash(of: reading.content), modified: reading.stamp.modified)
      return SyncCopy(path: copy, id: id, reading: reading)
    }
    let unknown = try pass.store.read { transaction in
      try copies.filter { try transaction.newest(at: $0.path)?.hash != $0.id.hash }
    }
    if unknown.isEmpty { return copies }
    try pass.store.write { transaction in
      for copy in unknown {
        var observation = ObservedVersion(
          copy.path, .content(copy.reading.content), stamp: copy.reading.stamp)
        (observation.origin, observation.isNew) = (.sync, true)
        try transaction.record(observation)
      }
    }
    return copies
  }

  /// Removes the copies of versions that the file includes.
  func removeMerged(_ copies: [SyncCopy], given state: FileState) throws {
    if copies.isEmpty { return }
    let merged = state.included(in: graph(of: state))
    for copy in copies where merged.contains(copy.id) {
      let place = pass.root.appending(copy.path)
      guard try pass.editor.remove(place, holding: copy.reading, undo: .required) else { continue }
      touchedFiles.append(copy.path)
    }
  }
}
