import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
import FoundationEssentials

/// One round of work on a batch of files: has Syncthing scan what changed here, takes a `Step` for each file, and
/// carries out the effects.
final class SyncPass {
  /// What one pass hands to the next.
  struct Memory {
    /// Since when history has had every save.
    var watchedSince: Timestamp = .now
    /// The reads that wait for a writer or a lock.
    var reads: [BytePath: WholeRead] = [:]
    /// For a file that another device may have renamed, the new file.
    var renameCandidates: [BytePath: FileObservation.RenameCandidate] = [:]
    /// The files that have refused a merge.
    var readOnly: Set<BytePath> = []
    /// The files of which a conflict copy could not be read.
    var withUnreadCopy: Set<BytePath> = []
    var unwritten: [BytePath: UnwrittenMerge] = [:]
    var absentDevice: AbsentDevice?
    /// The device without Docwatch that was last seen to sync the records.
    var relay: Device?
    let records: RecordFolder.Decoded = RecordFolder.Decoded()
  }

  /// How long Syncthing is given to enter a file that it has just delivered into its index.
  static let deliveryTime: Duration = .seconds(3)

  let syncthing: Syncthing
  let store: HistoryStore
  let records: RecordFolder
  let peers: [Device]
  let editor: FileEditor
  var memory: Memory
  lazy var isWatched: (BytePath) -> Bool = store.record.watchFilter()
  lazy var lastRecordTimes: [Device: Timestamp] = records.lastChanges
  private(set) var failures: [BytePath: DocwatchError] = [:]
  /// The files to come back to shortly.
  var waiting: Set<BytePath> = []
  /// The files to come back to after a time.
  var wakes: [BytePath: Duration] = [:]
  /// The records and copies that this pass has written or removed, for Syncthing to scan.
  var written: [BytePath] = []
  private var copiesByFolder: [BytePath: [BytePath: [BytePath]]] = [:]
  private var knownLog: (events: [DiskEvent], since: Timestamp)?
  private var needed: [BytePath]?
  private var connectedSince: [Device: Timestamp]?

  var device: Device { syncthing.device }
  var root: BytePath { store.record.root }

  init(_ syncthing: Syncthing, store: HistoryStore, memory: Memory) {
    editor = FileEditor(
      DiskStore(sizeLimit: store.record.limits.fileSize), history: store, app: "docwatchd",
      warn: Log.warn)
    (self.syncthing, self.store, self.memory) = (syncthing, store, memory)
    memory.records.beginPass()
    records = RecordFolder(
      root: store.record.root, device: syncthing.device, decoded: memory.records)
    peers = records.peers
  }

  func run(_ paths: [BytePath]) throws {
    // An unmounted disk is not the deletion of every file.
    try ContainerRecorder(store, warn: Log.warn).checkRoot()
    let files = try store.read { transaction in
      try paths.map { SyncedFile($0, state: try FileState.load($0, from: transaction), in: self) }
    }
    var changed: [SyncedFile] {
      files.filter { if case .changed = $0.finding { true } else { false } }
    }
    try each(files) { try $0.look() }
    try each(changed) { try $0.identify() }
    try syncthing.scan(changed.map(\.path))
    try each(changed) { try $0.identifyAfterScan() }
    try recordObservations(of: files)

    try each(files) { file in
      if case .pending = file.finding { waiting.insert(file.path) } else { try file.decide() }
      try file.carryOutEffects()
    }
    if files.contains(where: { !$0.effects.isEmpty }) {
      try store.write { transaction in for file in files { try file.storeState(in: transaction) } }
    }
    try each(files) { try $0.carryOutEffects() }
    try syncthing.scan(written)
    waiting.subtract(failures.keys)
  }

  /// Nil if the file has gone, or has to be waited for. It never blocks.
  func readIfWhole(_ path: BytePath) throws -> JudgedReading? {
    let files = editor.files
    var read =
      memory.reads.removeValue(forKey: path)
      ?? WholeRead(files.storage(for: root.appending(path), permissions: nil), limits: files.limits)
    if case .done(let reading) = try read.step(now: .now) { return reading }
    memory.reads[path] = read
    return nil
  }

  /// Syncthing's conflict copies of a file, straight from the disk: the watcher takes a moment.
  func copies(of path: BytePath) -> [BytePath] {
    if copiesByFolder[path.parent] == nil {
      let names = (try? Descriptor(root.appending(path.parent), to: .list).names()) ?? []
      let pairs = names.compactMap { name in
        ConflictName.document(ofSyncthingCopy: name).map { ($0, [path.parent.appending(name)]) }
      }
      copiesByFolder[path.parent] = Dictionary(pairs, uniquingKeysWith: +)
    }
    return (copiesByFolder[path.parent]?[path.name] ?? []).sorted()
  }

  func log() throws -> (events: [DiskEvent], since: Timestamp) {
    let log = try knownLog ?? syncthing.events()
    knownLog = log
    return log
  }

  /// What Syncthing's log has of a file and its copies since a time, with paths within the container.
  func events(of path: BytePath, since time: Timestamp) throws -> [(
    path: BytePath, event: DiskEvent
  )] {
    try log().events.compactMap { event in
      guard event.time.timestamp > time, let file = syncthing.containerPath(of: event.data.path),
        file == path || Self.isCopy(file, of: path)
      else { return nil }
      return (file, event)
    }
  }

  func isFetchingCopy(of path: BytePath) throws -> Bool {
    try neededFiles().contains { Self.isCopy($0, of: path) }
  }

  func isFetchingRecord(on path: BytePath) throws -> Bool {
    try neededFiles().contains(where: peers.map { SyncLayout.record(of: path, by: $0) }.contains)
  }

  private func neededFiles() throws -> [BytePath] {
    let names = try needed ?? syncthing.neededFiles()
    needed = names
    return names
  }

  /// Whether the one device without Docwatch syncs the records, which it may ignore. That shows only while it is connected.
  func areRecordsRelayed() throws -> Bool {
    guard !peers.isEmpty, plainDevices.count == 1, let other = plainDevices.first else {
      return false
    }
    if try connections()[other] != nil {
      let holders = try syncthing.entry(of: SyncLayout.announcement(of: device))?.holders ?? []
      memory.relay = holders.contains(other) ? other : nil
    }
    return memory.relay == other
  }

  func connections() throws -> [Device: Timestamp] {
    let found = try connectedSince ?? syncthing.connections()
    connectedSince = found
    return found
  }

  /// The devices without Docwatch that have only just connected. Those that come back together often lose
  /// in the same second. A single other device has either won or made the copy.
  func newlyConnected() throws -> [Device] {
    guard syncthing.folder.devices.count > 2, !plainDevices.isEmpty else { return [] }
    let connections = try connections()
    return plainDevices.filter { connections[$0].map { .now - $0 < .seconds(60) } == true }
  }

  /// The other devices with which this one shares the folder, and that can read it.
  var neighbours: [Device] {
    syncthing.folder.devices.filter { !$0.isUntrusted }.map { Device(full: $0.deviceID) }.filter {
      $0 != device
    }
  }

  var plainDevices: [Device] { neighbours.filter { !peers.contains($0) } }

  private static func isCopy(_ copy: BytePath, of path: BytePath) -> Bool {
    copy.parent == path.parent && ConflictName.document(ofSyncthingCopy: copy.name) == path.name
  }

  private func recordObservations(of files: [SyncedFile]) throws {
    let read = files.filter {
      if case .identified = $0.finding { $0.observation != nil } else { false }
    }
    // Running apps write their saves to history when they are asked.
    if read.contains(where: { $0.state != nil }) {
      _ = RunningApp.all(in: root, stateFolder: store.record.stateFolder)
    }
    if !read.isEmpty {
      try store.write { transaction in
        for file in read { try file.recordObservation(in: transaction) }
      }
    }
  }

  /// Trouble with one file holds up no other.
  private func each(_ files: [SyncedFile], _ step: (SyncedFile) throws -> Void) throws {
    for file in files where failures[file.path] == nil {
      do {
        try step(file)
      } catch let error where !(error is Syncthing.Unavailable) {
        failures[file.path] = DocwatchError(cannot: "sync", root.appending(file.path), error)
        file.finding = .pending
        file.effects = []
      }
    }
  }
}
