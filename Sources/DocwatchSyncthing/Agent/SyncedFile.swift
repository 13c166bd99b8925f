import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// One file during a pass: what is on disk, and which version of the graph that is.
final class SyncedFile {
  enum Finding {
    /// The disk holds the state's current version.
    case current
    /// It holds something that Syncthing has yet to be asked about.
    case changed
    /// It is being written or delivered.
    case pending
    /// It has no graph: it is a conflict copy, a link, too large, or ignored by either program.
    case untracked
    case failed
  }

  let path: BytePath
  unowned let pass: SyncPass
  var state: FileState?
  var finding: Finding = .changed
  /// What was found on disk and placed in the graph during this pass.
  private(set) var observedNode: Node?
  /// Nil for a file that has nothing to say to other devices.
  var record: Record?
  /// The other devices' records.
  var peerRecords: [Device: Record] = [:]
  /// The last graph that was built, and from which nodes of this device's.
  var built: (nodes: [Node], graph: Graph)?
  var wants: [ContentHash] = []
  /// Files that this pass has written or removed, for Syncthing to scan.
  var touchedFiles: [BytePath] = []
  var needsAnotherPass: Bool = false
  var hasStoredIntent: Bool = false

  private var observation: ObservedVersion?
  private var stamp: FileStamp?

  var place: BytePath { pass.root.appending(path) }
  var device: Device { pass.device }

  init(_ path: BytePath, state: FileState?, in pass: SyncPass) {
    (self.path, self.state, self.pass) = (path, state, pass)
  }

  func save(in transaction: HistoryTransaction) throws {
    try transaction.setSyncState(state?.stored(), of: path)
  }

  /// Reads the file, unless its stamp is known.
  func look() throws {
    // A path from another device's record is only a name to look up here.
    guard try pass.store.read({ try $0.newest(at: path) }) != nil, pass.isWatched(path) else {
      finding = .untracked
      return
    }
    let status = try unlessAbsent { try FileStatus(of: place) }
    stamp = status?.kind == .folder ? nil : status?.stamp
    if let known = state?.stamp, known == stamp?.digest() ?? 0 {
      finding = .current
      return
    }
    guard status?.kind != .link, stamp?.size ?? 0 <= pass.store.record.limits.fileSize,
      ConflictName.key(ofAnyCopy: path.name) == nil, place.parent.canonical() == place.parent
    else { return }
    guard stamp != nil else {
      observation = ObservedVersion(path, .nothing, stamp: nil)
      return
    }
    guard let reading = try pass.readIfWhole(path) else {
      finding = .pending
      return
    }
    observation = ObservedVersion(path, .content(reading.content), stamp: reading.stamp)
    stamp = reading.stamp
  }

  /// Asks Syncthing whether it knows the file as it is. What it has brought is not scanned again.
  func identify() throws {
    guard let entry = try pass.syncthing.entry(of: path) else {
      if stamp == nil { finding = .untracked }
      return
    }
    if entry.local.describes(stamp) { return try take(entry.local) }
    // Between the two steps of a delivery there is no file, and its index entry comes last.
    let isBehind = entry.global.vector != entry.local.vector
    let age = (stamp ?? (try? FileStatus(of: place.parent).stamp))?.age ?? SyncPass.deliveryTime
    if isBehind, age < SyncPass.deliveryTime, stamp == nil || entry.global.describes(stamp) {
      finding = .pending
    }
  }

  func identifyAfterScan() throws {
    let local = try pass.syncthing.entry(of: path)?.local
    if let local, local.describes(stamp) { return try take(local) }
    let now = try unlessAbsent { try FileStatus(of: place) }
    guard stamp == (now?.kind == .folder ? nil : now?.stamp) else {
      finding = .pending
      return
    }
    // On a filesystem with coarse times, Syncthing remembers finer ones than the file has.
    guard let local, local.isTracked, local.size == stamp?.size, !local.deleted else {
      finding = .untracked
      return
    }
    try take(local)
  }

  private func take(_ entry: IndexEntry.File) throws {
    guard let observation else {
      finding = .untracked
      return
    }
    var hash: ContentHash?
    if case .content(let content) = observation.finding { hash = ContentHash(of: content) }
    let node = Node(
      id: Node.ID(hash: hash, modified: entry.modified.timestamp), author: entry.modifiedBy,
      vector: entry.vector)
    if hash != nil, let state, needsNewTime(node, given: state) {
      try place.touch()
      finding = .pending
      return
    }
    (observedNode, finding) = (node, .current)
  }

  /// Syncthing misses a write that keeps the size and the time. And a version that is put back with
  /// its old time, as by `cp -p`, would be taken for its own ancestor.
  private func needsNewTime(_ found: Node, given state: FileState) -> Bool {
    if found.id == state.current { return false }
    if found.id.modified == state.current.modified, found.vector == state.currentNode.vector {
      return true
    }
    guard found.author == device else { return false }
    return state.absorbed.contains(found.id)
      || state.node(found.id)?.vector ?? found.vector != found.vector
  }

  /// Puts what was found into history.
  func recordObservation(in transaction: HistoryTransaction) throws {
    guard let observation, let node = observedNode else { return }
    try transaction.record(observation)
    if node.author != device, node.id != state?.current {
      let known = pass.peers.contains(node.author) ? state?.contents ?? [] : nil
      try transaction.noteDelivery(at: path, of: node.id.hash, replacing: known)
    }
  }

  /// Makes what was found the current version.
  func advance() throws {
    guard let observation, let node = observedNode else { return }
    let timeline = try pass.store.read {
      try $0.timeline(of: path, from: state?.seenAt ?? observation.timestamp - .nanoseconds(1))
    }
    let last =
      timeline.lastIndex { Node.ID($0) == node.id }
      ?? timeline.lastIndex { $0.hash == node.id.hash }
    let past = Array(timeline.prefix(last.map { $0 + 1 } ?? 0))
    let edits = try ownEdits(in: past)
    state?.advance(to: node, through: past, edits: edits, on: device)
    state =
      state ?? FileState(node, on: device, seenAt: past.last?.timestamp ?? observation.timestamp)
    state?.stamp = stamp == nil ? 0 : observation.isStampFirm ? stamp?.digest() : nil
  }

}
