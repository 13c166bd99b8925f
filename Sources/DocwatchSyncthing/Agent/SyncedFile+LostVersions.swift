import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// What other programs saved here and a delivery replaced before the daemon saw it: it was down, or
/// too slow. Such a version is placed in the graph where there is evidence of its parent.
extension SyncedFile {
  private enum Parent {
    case known(Node.ID)
    case awaited, unknown
  }

  /// The versions in `timeline`, apart from its first, that were written on this device directly on
  /// top of the version before.
  func ownEdits(in timeline: [DocumentVersion]) throws -> Set<DocumentVersion> {
    // A local write gives a file the same mtime and ctime. A file that Syncthing delivers keeps the
    // sender's mtime, so the two differ.
    let isLocal = timeline.map { version in
      version.isSafeSave
        || version.modified.map { Duration.zero ..< .microseconds(3) ~= version.timestamp - $0 }
          == true
    }
    // The last is on disk, so its vector leads to its parent, unless the daemon never saw that one.
    let candidates = timeline.indices.dropFirst().dropLast(timeline.count > 2 ? 0 : 1).filter {
      isLocal[$0] && !timeline[$0].isSafeSave
    }
    if candidates.isEmpty { return [] }
    let log = try pass.syncthing.events(of: path)
    let deliveries = log.events.filter(\.isDelivery).map(\.time.timestamp)
    // Syncthing reports a delivery after the fact, but before it makes the next.
    let edits = candidates.filter { index in
      let start = timeline[index - 1].timestamp
      let end =
        isLocal[index...].firstIndex(of: false).map { timeline[$0].timestamp } ?? .distantFuture
      return log.since < start
        && deliveries.count(where: (start..<end).contains) <= (isLocal[index - 1] ? 0 : 1)
    }
    return Set(edits.map { timeline[$0] })
  }

  /// Takes in this device's versions that only other devices have seen.
  func adoptOwnVersions(in state: inout FileState) {
    for node in peerRecords.values.flatMap(\.nodes)
    where node.author == device && state.node(node.id) == nil && !node.isAgreed {
      // A record can lag behind this device's pruning, or be ahead of this pass.
      let isRecent = node.id.modified > state.beganAt || node.counter ?? 0 > state.settledCounter
      if isRecent, node.id.modified < pass.startedAt || node.id.modified > Timestamp.now {
        state.add(Node(id: node.id, author: device, vector: node.vector), on: device)
      }
    }
  }

  /// Takes in those that only a conflict copy tells of. Returns whether none is left to wait for.
  func placeLostVersions(in state: inout FileState, copies: [SyncCopy]) throws -> Bool {
    guard state.mayHaveLostSave else { return true }
    var isDone = true
    for copy in copies {
      let graph = graph(of: state)
      guard graph.nodes[copy.id] == nil, !state.included(in: graph).contains(copy.id),
        try pass.syncthing.entry(of: copy.path)?.global.modifiedBy ?? device == device
      else { continue }
      switch try parent(of: copy, in: graph, given: state) {
      case .known(let parent):
        let after = endOfRun(on: parent, in: graph)
        state.add(Node(id: copy.id, author: device, after: after, isExact: true), on: device)
      case .awaited: isDone = false
      case .unknown: break
      }
    }
    state.mayHaveLostSave = !isDone
    return isDone
  }

  /// The last of this device's versions that were written on top of one, with no delivery between.
  private func endOfRun(on start: Node.ID, in graph: Graph) -> Node.ID {
    let run = graph.nodes[start]?.vector?.without(device)
    let later = graph.nodes.values.filter {
      $0.author == device && $0.run != nil && $0.run == run
        && graph.ancestors(of: [$0.id]).contains(start)
    }
    return graph.newest(among: Set(later.map(\.id))).last ?? start
  }

  private func parent(of copy: SyncCopy, in graph: Graph, given state: FileState) throws -> Parent {
    // It is this device's own only if Syncthing's scan found it here, and nothing came after.
    let (written, setAside) = (copy.id.modified, copy.reading.stamp.changed)
    let log = try pass.syncthing.events(of: path)
    let replacement = log.events.firstIndex { $0.isDelivery && $0.time.timestamp >= setAside }
    let scan = (replacement ?? log.events.count) - 1
    guard scan >= 0, !log.events[scan].isDelivery, log.events[scan].time.timestamp >= written
    else { return .unknown }
    // A copy that a person has edited since is no version of the file.
    let replacedAt = replacement.map { log.events[$0].time.timestamp } ?? Timestamp.now
    let contents = try pass.store.read {
      try $0.timeline(of: copy.path, from: .distantPast, limit: 2)
    }
    guard replacedAt - setAside < .seconds(3), contents.allSatisfy({ $0.hash == copy.id.hash })
    else { return .unknown }
    guard try evidence(on: state.nodes[0].id, in: graph, given: state) != .awaited else {
      return .awaited
    }
    let timeline = try pass.store.read { try $0.timeline(of: path, from: state.beganAt) }
    let index = timeline.indices.dropFirst().last { Node.ID(timeline[$0]) == copy.id }
    let before = index.map { timeline[..<$0] } ?? timeline.prefix { $0.timestamp <= written }
    let seen = before.reversed().lazy.compactMap { version -> (Node.ID, Timestamp)? in
      let id = version.timestamp <= state.beganAt ? state.nodes[0].id : Node.ID(version)
      return id.flatMap { graph.nodes[$0] }.map { ($0.id, version.timestamp) }
    }
    guard let (last, seenAt) = seen.first else { return .unknown }

    // Whatever was delivered after that is the parent instead.
    let delivery = log.events[..<scan].last { $0.isDelivery && $0.time.timestamp >= seenAt }
    guard delivery != nil || (log.since > seenAt && index == nil) else { return .known(last) }
    let earlier = graph.ancestors(of: [last]).subtracting([last])
    let candidates = graph.nodes.values.filter { node in
      !earlier.contains(node.id) && node.id.modified <= delivery?.time.timestamp ?? written
        && (delivery.map { $0.data.modifiedBy == node.author } ?? (node.author != device))
    }
    // Times alone prove nothing across machines, so the content has to bear them out.
    let merge = GraphMerge(graph: graph, syntax: pass.editor.syntax(of: place), fetch: content)
    do {
      let found = try candidates.map(\.id).sorted(by: >).prefix(8).first {
        try $0 == last || merge.content(copy.reading.content, hasChangesFrom: last, to: $0)
      }
      return found.map(Parent.known)
        ?? (candidates.isEmpty && delivery == nil ? .known(last) : .unknown)
    } catch let obstacle as GraphMerge.Obstacle {
      if case .needs(let hash) = obstacle, !isRefused(hash) { return .awaited }
      return .unknown
    }
  }
}
