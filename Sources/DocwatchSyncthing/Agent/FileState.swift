import DocwatchFiles
import DocwatchHistory
import FoundationEssentials

/// What this device remembers of one file's sync. It is kept in history's database.
struct FileState: Codable, Equatable {
  /// How many of its own latest saves a device keeps in a row. One that another device has built on
  /// is in that device's record as well.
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
  var unmerged: [Node.ID] = []
  /// Up to this counter, its own versions were dealt with before `nodes` begin.
  private(set) var settledCounter: UInt64
  /// The time of the last version in history that needs no more looking into.
  var checkedUntil: Int
  /// Whether a delivery since then may have replaced a save.
  var mayHaveLostSave: Bool = false
  /// A merge that is being written. After a crash, history tells whether it was.
  var intent: Node?
  /// Pruned versions that the first node includes, in case a conflict copy of one turns up late.
  private var absorbed: [Mark] = []

  init(_ first: Node, on device: Device, checkedUntil: Int) {
    (nodes, current, self.checkedUntil) = ([first], first.id, checkedUntil)
    settledCounter = first.id.vector[device] ?? 0
    if first.id.author == device { unmerged = [first.id] }
  }

  var currentNode: Node { nodes.first { $0.id == current } ?? nodes[0] }
  /// Whether the devices have yet to agree.
  var isOpen: Bool { nodes.count > 1 }

  func has(_ id: Node.ID) -> Bool { nodes.contains { $0.id == id } }

  mutating func add(_ node: Node, on device: Device) {
    if has(node.id) { return }
    nodes.append(node)
    if node.id.author == device { unmerged.append(node.id) }
  }

  mutating func move(to node: Node, on device: Device) {
    add(node, on: device)
    current = node.id
    let run = nodes.filter { $0.id.author == device && $0.id.run == node.id.run && $0.id.step == 0 }
    let included = Set(nodes.flatMap(\.includes))
    let surplus = run.dropFirst().dropLast(Self.longestRun).filter {
      $0.includes.isEmpty && !included.contains($0.id)
    }
    nodes.removeAll { surplus.contains($0) }
    unmerged.removeAll { id in surplus.contains { $0.id == id } }
  }

  /// Says that the current version has all that `other` would bring.
  mutating func include(_ other: Node.ID) {
    for index in nodes.indices where nodes[index].id == current {
      nodes[index].includes.append(other)
    }
  }

  /// The versions that the file includes, oldest first. A device without Docwatch is not waited
  /// for, so its version can replace even the one that all others had agreed on.
  func includedMarks(in graph: Graph) -> [Mark] {
    let ancestors = graph.ancestors(of: [current])
    let marks = ancestors.compactMap { graph.nodes[$0]?.mark }
      .sorted { ($0.modified ?? .max) < ($1.modified ?? .max) }
    let earlier = ancestors.contains(nodes[0].id) ? absorbed : []
    return earlier + marks.filter { !earlier.contains($0) }
  }

  /// Drops all but the current version, which every device has.
  mutating func prune(_ graph: Graph, on device: Device) {
    // A mark without a time would also fit a later version with the same content.
    absorbed = includedMarks(in: graph).filter { $0.modified != nil }.suffix(Self.mostAbsorbed)
    settledCounter = counter(of: device)
    var last = currentNode
    last.includes = []
    (nodes, unmerged) = ([last], current.author == device ? [current] : [])
  }

  /// The device's highest counter that is known here.
  func counter(of device: Device) -> UInt64 {
    nodes.reduce(settledCounter) { max($0, $1.id.vector[device] ?? 0) }
  }

  static func load(_ path: BytePath, from ledger: Ledger) throws -> FileState? {
    let state = try ledger.syncState(of: path).flatMap {
      try? JSONDecoder().decode(FileState.self, from: $0)
    }
    return state?.format == 1 && state?.nodes.isEmpty == false ? state : nil
  }

  func stored() throws -> Ledger.SyncState {
    Ledger.SyncState(bytes: try JSONEncoder().encode(self), pins: Set(nodes.compactMap(\.hash)))
  }
}
