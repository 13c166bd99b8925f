import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
import FoundationEssentials

/// One round of work on a batch of files: has Syncthing scan what changed here, places each file's
/// version in its graph, merges, and publishes the records.
final class SyncPass {
  /// How long Syncthing is given to enter a file that it has just delivered into its index.
  static let deliveryTime: Duration = .seconds(3)

  let syncthing: Syncthing
  let store: HistoryStore
  let records: RecordFolder
  let peers: [Device]
  let editor: FileEditor
  let startedAt: Timestamp = .now
  lazy var isWatched: (BytePath) -> Bool = store.record.watchFilter()
  private(set) var failures: [BytePath: DocwatchError] = [:]
  /// The reads that wait for a writer or a lock, for the next pass to go on with.
  private(set) var unfinishedReads: [BytePath: WholeRead] = [:]
  private let earlierReads: [BytePath: WholeRead]
  private var copiesByFolder: [BytePath: [BytePath: [BytePath]]] = [:]
  private var documentsWithCopies: Set<BytePath> = []
  private var hasAskedApps: Bool = false

  var device: Device { syncthing.device }
  var root: BytePath { store.record.root }

  /// `earlierReads` are the `unfinishedReads` of earlier passes.
  init(_ syncthing: Syncthing, store: HistoryStore, earlierReads: [BytePath: WholeRead]) {
    self.earlierReads = earlierReads
    editor = FileEditor(
      DiskStore(sizeLimit: store.record.limits.fileSize), history: store, app: "docwatchd",
      warn: Log.warn)
    (self.syncthing, self.store) = (syncthing, store)
    records = RecordFolder(root: store.record.root, device: syncthing.device)
    peers = records.peers
  }

  /// Returns the paths to come back to shortly, of those that are not among the `failures`.
  func run(_ paths: [BytePath]) throws -> [BytePath] {
    // An unmounted disk is not the deletion of every file.
    try ContainerRecorder(store, warn: Log.warn).checkRoot()
    let states = try store.read { transaction in
      try paths.map { try FileState.load($0, from: transaction) }
    }
    let files = zip(paths, states).map { SyncedFile($0, state: $1, in: self) }
    try each(files) { try $0.look() }
    try each(files.filter { $0.finding == .changed }) {
      try $0.identify()
    }
    let unscanned = files.filter { $0.finding == .changed }
    try syncthing.scan(unscanned.map(\.path))
    try each(unscanned) { try $0.identifyAfterScan() }

    try recordObservations(of: files)
    try each(files) { try $0.advance() }
    for copy in try store.read({ try $0.conflictCopies() }) {
      ConflictName.document(ofSyncthingCopy: copy.name).map {
        _ = documentsWithCopies.insert(copy.parent.appending($0))
      }
    }
    try each(files) { try $0.reconcile() }
    let changed = zip(files, states).filter { $0.state != $1 || $0.hasStoredIntent }.map(\.0)
    if !changed.isEmpty {
      try store.write { transaction in for file in changed { try file.save(in: transaction) } }
    }

    var written: [BytePath] = []
    try each(files.filter { $0.finding != .pending }) { file in
      written += file.touchedFiles
      if let record = try records.publish(file.record, of: file.path) { written.append(record) }
    }
    try syncthing.scan(written)
    return files.filter { $0.finding == .pending || $0.needsAnotherPass && $0.finding != .failed }
      .map(
        \.path)
  }

  /// Nil if the file has gone, or has to be waited for. It never blocks.
  func readIfWhole(_ path: BytePath) throws -> JudgedReading? {
    let files = editor.files
    var read =
      earlierReads[path]
      ?? WholeRead(files.storage(for: root.appending(path), permissions: nil), limits: files.limits)
    if case .done(let reading) = try read.step(now: .now) { return reading }
    unfinishedReads[path] = read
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

  /// Whether history knows of a copy, which spares a listing of the folder.
  func mayHaveCopies(of path: BytePath) -> Bool { documentsWithCopies.contains(path) }

  /// Has running apps write their saves to history.
  func askApps() {
    if !hasAskedApps { _ = RunningApp.all(in: root, stateFolder: store.record.stateFolder) }
    hasAskedApps = true
  }

  private func recordObservations(of files: [SyncedFile]) throws {
    let observedNode = files.filter { $0.observedNode != nil }
    if observedNode.contains(where: { $0.state != nil }) { askApps() }
    if !observedNode.isEmpty {
      try store.write { transaction in
        for file in observedNode { try file.recordObservation(in: transaction) }
      }
    }
  }

  /// Trouble with one file holds up no other.
  private func each(_ files: [SyncedFile], _ step: (SyncedFile) throws -> Void) throws {
    for file in files where file.finding != .failed {
      do {
        try step(file)
      } catch let error where !(error is Syncthing.Unavailable) {
        failures[file.path] = DocwatchError(cannot: "sync", root.appending(file.path), error)
        file.finding = .failed
      }
    }
  }
}
