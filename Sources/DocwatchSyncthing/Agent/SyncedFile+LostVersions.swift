import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import DocwatchMerge
import FoundationEssentials

/// Versions that were written here and replaced by a delivery before the daemon learned their
/// vector: it was down or too slow, or Syncthing never scanned them. They are placed in the graph
/// by what they were written on top of, where there is evidence of that.
extension SyncedFile {
  private enum Parent {
    case known(Node)
    case awaited, unknown
  }

  /// Returns whether none is left to wait for.
  func placeLostVersions(in state: inout FileState, copies: [SyncCopy]) throws -> Bool {
    guard state.mayHaveLostSave else { return true }
    pass.askApps()
    let timeline = try pass.store.read { [state] in
      try $0.timeline(of: path, from: state.checkedUntil)
    }
    let isComplete =
      try testimony(between: state.nodes[0].id.vector, and: state.current) != .awaited
    var isDone = true
    for copy in copies {
      let graph = graph(of: state)
      let marks = graph.nodes.values.compactMap(\.mark) + state.includedMarks(in: graph)
      guard !marks.contains(where: { $0.matches(copy.mark) }), try isMadeHere(copy) else {
        continue
      }
      switch try parent(of: copy, in: timeline, graph: graph, isComplete: isComplete) {
      case .known(let parent): addLost(copy.mark, after: parent, to: &state)
      case .awaited: isDone = false
      case .unknown: break
      }
    }
    guard isDone, placeReplacedSaves(in: &state, timeline: timeline) || isComplete else {
      return false
    }
    state.mayHaveLostSave = false
    let current = state.currentNode
    state.checkedUntil = timeline.last { $0.hash == current.hash }?.moment ?? state.checkedUntil
    return true
  }

  private func addLost(_ mark: Mark, after parent: Node, to state: inout FileState) {
    let id = Node.ID(author: device, vector: parent.id.vector.without(device), step: Node.ID.lost)
    state.add(Node(id: id, hash: mark.hash, modified: mark.modified), on: device)
  }

  private func isMadeHere(_ copy: SyncCopy) throws -> Bool {
    guard let entry = try pass.syncthing.entry(of: copy.path) else { return true }
    return entry.global.modifiedBy == device
  }

  /// A safe save records what it replaced, so history has the exact parent of an app's saves. That
  /// also finds one that Syncthing wrote over in the instant after its check, leaving no copy.
  /// Returns false if a version that followed a save is not in the graph yet.
  private func placeReplacedSaves(in state: inout FileState, timeline: [DocumentVersion]) -> Bool {
    let graph = graph(of: state)
    var isDone = true
    for index in timeline.indices.dropFirst().dropLast()
    where timeline[index].isSafeSave && !timeline[index + 1].isSafeSave {
      guard let hash = timeline[index].hash,
        let parent = exactParent(at: index, in: timeline, graph: graph)
      else { continue }
      let earlier = graph.ancestors(of: [parent.id])
      let later = graph.nodes.values.filter { !earlier.contains($0.id) }
      let isOwn: (Node) -> Bool = { [device] in
        $0.id.author == device && $0.id.run == parent.id.vector.without(device)
      }
      if later.contains(where: { isOwn($0) && [hash, timeline[index + 1].hash].contains($0.hash) })
      {
        continue
      }
      let successors = later.filter {
        $0.hash == timeline[index + 1].hash && $0.id.author != device && $0.id.step == 0
      }
      if successors.isEmpty { isDone = false }
      // If this device's counter has not risen in what followed, that cannot hold the save.
      if !successors.isEmpty,
        successors.allSatisfy({ $0.id.vector[device] ?? 0 <= parent.id.vector[device] ?? 0 })
      {
        addLost(Mark(hash: hash, modified: nil), after: parent, to: &state)
      }
    }
    return isDone
  }

  /// The latest version in the graph that only safe saves have followed, up to the one at `index`.
  private func exactParent(at index: Int, in timeline: [DocumentVersion], graph: Graph) -> Node? {
    for earlier in (0..<index).reversed() where timeline[earlier + 1].isSafeSave {
      if let node = node(for: timeline[earlier], in: graph) { return node }
      if !timeline[earlier].isSafeSave { break }
    }
    return nil
  }

  /// Of several versions with its content, the last that was written by then.
  private func node(for version: DocumentVersion, in graph: Graph) -> Node? {
    let same = graph.nodes.values.filter { $0.hash == version.hash && $0.id.step != Node.ID.lost }
      .sorted { ($0.modified ?? 0) < ($1.modified ?? 0) }
    return same.last { $0.modified ?? 0 <= version.moment } ?? same.first
  }

  private func parent(
    of copy: SyncCopy, in timeline: [DocumentVersion], graph: Graph, isComplete: Bool
  ) throws -> Parent {
    let written = Int(copy.reading.stamp.modified)
    let index = timeline.indices.dropFirst().last { timeline[$0].hash == copy.mark.hash }
    if let index, timeline[index].isSafeSave {
      if let parent = exactParent(at: index, in: timeline, graph: graph) { return .known(parent) }
      return isComplete ? .unknown : .awaited
    }
    // Any other program's file is this device's own only if Syncthing's scan has found it here.
    let log = try pass.syncthing.events(of: path)
    guard let scan = log.events.firstIndex(where: { $0.time.moment >= written && !$0.isDelivery }),
      log.events.dropFirst(scan + 1).first?.isDelivery != false
    else { return .unknown }
    guard isComplete else { return .awaited }
    let before = index.map { timeline[..<$0] } ?? timeline.prefix { $0.moment <= written }
    let seen = before.reversed().lazy.compactMap { version in
      self.node(for: version, in: graph).map { ($0, version.moment) }
    }
    guard let (last, seenAt) = seen.first else { return .unknown }

    // Whatever was delivered after that is the parent instead.
    let delivery = log.events[..<scan].last { $0.isDelivery && $0.time.moment >= seenAt }
    guard delivery != nil || (log.since > seenAt && index == nil) else { return .known(last) }
    let earlier = graph.ancestors(of: [last.id]).subtracting([last.id])
    let candidates = graph.nodes.values.filter { node in
      node.id.step == 0 && !earlier.contains(node.id)
        && node.modified ?? .max <= delivery?.time.moment ?? written
        && (delivery.map { $0.data.modifiedBy == node.id.author } ?? (node.id.author != device))
    }
    guard let candidate = candidates.max(by: { $0.modified ?? 0 < $1.modified ?? 0 }) else {
      return delivery == nil ? .known(last) : .unknown
    }
    if candidate.id == last.id { return .known(last) }
    // Times alone prove nothing across machines, so the content has to bear them out.
    let merge = GraphMerge(graph: graph, kind: FileMerge.Kind(of: path), fetch: content)
    do {
      return try merge.content(copy.reading.content, hasChangesFrom: last, to: candidate)
        ? .known(candidate) : .unknown
    } catch let obstacle as GraphMerge.Obstacle {
      if case .needs(let hash) = obstacle, !isRefused(hash) { return .awaited }
      return .unknown
    }
  }
}

extension DocumentVersion {
  /// Whether Docwatch wrote it on this device.
  fileprivate var isSafeSave: Bool { [.app, .merge, .restore].contains(origin) }
}
