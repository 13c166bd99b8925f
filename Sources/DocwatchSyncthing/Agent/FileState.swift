import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// What this device remembers of one file's sync. It is kept in history's database.
struct FileState: Codable, Equatable {
  /// A merge that is being written. After a crash, history tells whether it was.
  struct Intent: Codable, Equatable {
    let hash: ContentHash
    let replaces: ContentHash?
    let includes: [Node.ID]
  }

  /// How many of the latest saves in a run are kept. One that a device has built on stays in that
  /// device's record.
  private static let longestRun: Int = 100
  private static let mostAbsorbed: Int = 64

  var format: Int = 1
  /// The last version that all devices had, and those seen or made here since.
  private(set) var nodes: [Node]
  /// The version on disk, when last seen.
  private(set) var current: Node.ID
  /// The digest of that file's stamp, if any later write must change it.
  var stamp: Int?
  /// This device's own versions that it has yet to see in the file's ancestry.
  private(set) var unmerged: [Node.ID]
  /// This device's highest vector counter when the state began or was last pruned. Its versions up
  /// to that counter need no merge.
  private(set) var settledCounter: UInt64
  /// The times in history of the first node, and of the last one seen on disk.
  private(set) var beganAt: Timestamp
  private(set) var seenAt: Timestamp
  /// Whether a delivery may have replaced another program's save that no daemon has seen.
  var mayHaveLostSave: Bool = false
  var intent: Intent?
  /// The versions that went into the last merges, in case a conflict copy of one turns up late.
  private(set) var absorbed: [Node.ID] = []

  init(_ first: Node, on device: Device, seenAt: Timestamp) {
    (nodes, current, beganAt, self.seenAt) = ([first], first.id, seenAt, seenAt)
    settledCounter = first.vector?[device] ?? 0
    unmerged = first.author == device ? [first.id] : []
  }

  var currentNode: Node { node(current) ?? nodes[0] }
  /// Whether the devices have yet to agree.
  var awaitsAgreement: Bool { nodes.count > 1 }

  func node(_ id: Node.ID) -> Node? { nodes.last { $0.id == id } }

  mutating func add(_ node: Node, on device: Device) {
    if let index = nodes.lastIndex(where: { $0.id == node.id }) {
      return nodes[index].complete(from: node)
    }
    nodes.append(node)
    if node.author == device { unmerged.append(node.id) }
  }

  /// Takes in a version that was found on disk. `timeline` is the history from `seenAt` up to it,
  /// and `edits` are those in it that other programs are known to have made here.
  mutating func advance(
    to found: Node, through timeline: [DocumentVersion], edits: Set<DocumentVersion> = [],
    on device: Device
  ) {
    let versions = timeline.filter(\.hasContent)
    // History thins out what is older, so what lies before such a save need not be its parent.
    let unthinned = Timestamp.now - HistoryStore.unthinnedAge
    for (before, save) in zip([nil] + versions, versions)
    where save.isSafeSave || save.hash == intent?.hash || edits.contains(save) {
      guard save.timestamp > max(seenAt, unthinned), let id = Node.ID(save) else { continue }
      var node = Node(id: id, author: device, after: before.flatMap(nodeID), isExact: true)
      if let intent, intent.hash == id.hash, intent.replaces ?? before?.hash == before?.hash {
        node.includes = intent.includes
      }
      add(node, on: device)
    }
    var found = found
    if found.author == device, node(found.id) == nil {
      found.after = versions.last { Node.ID($0) != found.id }.flatMap(nodeID) ?? current
    }
    let previous = currentNode.vector ?? nodes.last { $0.vector != nil }?.vector
    if let vector = found.vector, vector.without(device) != previous?.without(device) {
      mayHaveLostSave = true
    }
    (intent, seenAt) = (nil, timeline.last?.timestamp ?? seenAt)
    move(to: found, on: device)
  }

  /// A `touch` gives a file a new node id but no new version in history. So a version that was seen
  /// already, and has the current content, stands for `current`.
  private func nodeID(of version: DocumentVersion) -> Node.ID? {
    version.timestamp <= seenAt && version.hash == current.hash ? current : Node.ID(version)
  }

  mutating func move(to node: Node, on device: Device) {
    add(node, on: device)
    current = node.id
    guard let run = node.run, nodes.count > Self.longestRun else { return }
    let included = Set(nodes.flatMap(\.includes))
    let plain = nodes.reversed().prefix {
      $0.author == node.author && $0.run ?? run == run && $0.includes.isEmpty
        && !included.contains($0.id)
    }
    // Keep the first node that has a vector, and the newest ones. `Runs` links those by their
    // vectors, so the saves between them can go.
    let bridged = plain.reversed().drop { $0.vector == nil }.dropFirst()
    let surplus = Set(bridged.dropLast(Self.longestRun).map(\.id)).subtracting([current])
    nodes.removeAll { surplus.contains($0.id) }
    removeFromUnmerged(surplus)
  }

  mutating func removeFromUnmerged(_ ids: Set<Node.ID>) {
    unmerged.removeAll { [current] in $0 != current && ids.contains($0) }
  }

  /// Says that the current version has all that the others would bring.
  mutating func include(_ others: [Node.ID]) {
    for index in nodes.indices where nodes[index].id == current {
      nodes[index].includes += others
    }
  }

  /// The versions that the file includes. A device without Docwatch is not waited for, so its
  /// version can replace even the one that all others had agreed on.
  func included(in graph: Graph) -> Set<Node.ID> {
    let ancestors = graph.ancestors(of: [current])
    return ancestors.contains(nodes[0].id) ? ancestors.union(absorbed) : ancestors
  }

  /// Drops all but the current version, which every device has.
  mutating func prune(_ graph: Graph, on device: Device) {
    let ancestors = graph.ancestors(of: [current])
    let hasMerges = ancestors.contains { graph.nodes[$0]?.includes.isEmpty == false }
    absorbed = hasMerges ? ancestors.subtracting([current]).sorted().suffix(Self.mostAbsorbed) : []
    settledCounter = graph.nodes.values.reduce(settledCounter) { max($0, $1.vector?[device] ?? 0) }
    let last = currentNode
    nodes = [Node(id: current, author: last.author, vector: last.vector, isAgreed: true)]
    (beganAt, unmerged) = (seenAt, last.author == device ? [current] : [])
  }

  static func load(_ path: BytePath, from transaction: HistoryTransaction) throws -> FileState? {
    let state = try transaction.syncState(of: path).flatMap {
      try? JSONDecoder().decode(FileState.self, from: $0)
    }
    return state?.format == 1 && state?.nodes.isEmpty == false ? state : nil
  }

  func stored() throws -> HistoryTransaction.SyncState {
    HistoryTransaction.SyncState(bytes: try JSONEncoder().encode(self), pins: contents)
  }

  /// Those that a merge may need.
  var contents: Set<ContentHash> {
    Set(nodes.flatMap { [$0.id.hash, $0.after?.hash] }.compactMap { $0 })
  }
}

extension DocumentVersion {
  /// Whether Docwatch wrote it on this device. History then has exactly what it replaced.
  var isSafeSave: Bool { [.app, .merge, .restore].contains(origin) }
}
