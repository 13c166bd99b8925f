import Docwatch
import DocwatchStorage
import Foundation

/// One document's corner of a disk, which any number of `SimulatedProcess`es share.
final class SimulatedDisk {
  final class Inode {
    var content: Data { didSet { version += 1 } }
    var writers: Int = 0
    /// Whether the recovery after a crash has removed it as holding nothing new.
    fileprivate(set) var wasRemovedAsLitter: Bool = false
    /// What the save that displaced it has put in its place.
    fileprivate(set) var replacement: Data = Data()
    fileprivate var version: Int = .random(in: 0..<(1 << 60))
    fileprivate let identity: Fingerprint = Fingerprint(words: .random(in: 0..<(1 << 60)))

    init(_ content: Data) {
      self.content = content
    }
  }

  /// A displaced file that still has a name.
  struct Temporary {
    let inode: Inode
    /// The contents with which it holds nobody's edit.
    let litter: [Data]
    /// Whether it held more at the exchange than the save had taken in.
    let wasUnmerged: Bool
    weak var owner: SimulatedProcess?
  }

  private struct Watcher {
    weak var document: (any OpenDocument)?
  }

  let time: ManualScheduler = ManualScheduler()
  var live: Inode?
  var hasLeases: Bool = true
  /// Whether the live file's writers, if any, all append.
  var isAppendOnly: Bool = true
  /// Runs before each operation of any process, and may fail it.
  var beforeOperation: () throws -> Void = {}
  fileprivate(set) var copies: [BytePath: Inode] = [:]
  fileprivate(set) var temporaries: [BytePath: Temporary] = [:]
  fileprivate(set) var unsaved: [SimulatedEdit] = []
  fileprivate(set) var writeCount: Int = 0
  /// Who holds the folder's lock.
  fileprivate(set) var locks: [ObjectIdentifier: LockMode] = [:]
  private var watchers: [Watcher] = []

  var text: String? { live.map { String(decoding: $0.content, as: UTF8.self) } }

  func hint(_ writer: FileHint.Writer?) {
    for watcher in watchers { watcher.document?.note(FileHint(writer, at: time.now)) }
  }

  /// Opens the document as text, in a process of its own.
  func open(options: ContainerOptions = ContainerOptions()) -> DocumentCore<String> {
    SimulatedProcess(on: self).open(format: .text, default: "", options: options)
  }

  fileprivate func addWatcher(_ document: any OpenDocument) {
    watchers.append(Watcher(document: document))
  }

  fileprivate func addCopy(_ inode: Inode) -> BytePath {
    let name: BytePath = "copy \(copies.count)"
    copies[name] = inode
    for watcher in watchers { watcher.document?.noteConflictCopy(name) }
    return name
  }

  fileprivate func reading(of inode: Inode) -> Reading {
    let stamp = FileStamp(
      identity: inode.identity, size: inode.content.count, modified: .distantPast,
      changed: Timestamp(nanoseconds: inode.version))
    let writer: WriterPresence = hasLeases ? (inode.writers > 0 ? .present : .absent) : .unknown
    return Reading(content: inode.content, writer: writer, stamp: stamp, age: .zero)
  }
}

/// One Docwatch process on a `SimulatedDisk`. For one thread only, which makes it `Sendable`.
final class SimulatedProcess: DocumentBackend, @unchecked Sendable {
  /// What the process has done to the disk, or met there.
  enum Event {
    case lockRefused
    case lostRace
    /// Nil for no file.
    case read(Data?)
    case wrote(Data, WriteKind, isLocked: Bool)
    case synced(Data)
    case keptCopy(SimulatedDisk.Inode, CopyKind)
    case setAside(SimulatedEdit)
    case claimed([SimulatedEdit])
  }

  enum WriteKind {
    case creation, exchange, append
  }

  enum CopyKind {
    /// One side of a merge.
    case version
    /// A file that this process has displaced.
    case displaced
    /// A file that a process displaced before it ended.
    case leftover
  }

  let disk: SimulatedDisk
  /// Runs before each operation of this process, and may fail it.
  var beforeOperation: () throws -> Void = {}
  var onEvent: (Event) -> Void = { _ in }
  private(set) var isAlive: Bool = true

  var scheduler: any Scheduler { disk.time }
  /// Only the library's own calls use it, and the simulation makes none.
  var files: any FileStore { DiskStore() }

  init(on disk: SimulatedDisk) {
    self.disk = disk
  }

  func open<Value: Equatable & Sendable>(
    format: some DocumentFormat<Value>, default value: Value,
    options: ContainerOptions = ContainerOptions()
  ) -> DocumentCore<Value> {
    let host = DocumentHost(backend: self, options: options, unfinished: UnfinishedDocuments())
    let core = DocumentCore(
      path: "f", initial: value, codec: Codec(format: format, default: value), host: host)
    core.load()
    return core
  }

  /// Releases its lock. Whatever its code goes on to try has no effect on the disk.
  func end() {
    isAlive = false
    disk.locks[ObjectIdentifier(self)] = nil
  }

  func storage(for path: BytePath, permissions: UInt32?) -> any Storage {
    SimulatedStorage(process: self)
  }
  func catchUp(then completion: @escaping @Sendable () -> Void) { completion() }

  func watch(_ path: BytePath, for document: any OpenDocument, withSidecars: Bool) -> DocumentWatch
  {
    disk.addWatcher(document)
    return DocumentWatch(leftovers: Set(disk.temporaries.keys), conflicts: Set(disk.copies.keys)) {}
  }

  fileprivate func requireAlive() throws {
    if !isAlive { throw SystemError(EIO) }
  }

  fileprivate func beginOperation() throws {
    try requireAlive()
    try disk.beforeOperation()
    try beforeOperation()
    try requireAlive()
  }

  fileprivate func keep(_ inode: SimulatedDisk.Inode, as kind: CopyKind) -> BytePath {
    onEvent(.keptCopy(inode, kind))
    return disk.addCopy(inode)
  }
}

final class SimulatedEdit: UnsavedEdit {
  let content: Data
  let base: Data?
  /// The process that has set it aside or claimed it.
  fileprivate weak var owner: SimulatedProcess?

  fileprivate init(_ content: Data, base: Data?, owner: SimulatedProcess) {
    self.content = content
    self.base = base
    self.owner = owner
  }

  func remove() throws {
    try owner?.beginOperation()
    owner?.disk.unsaved.removeAll { $0 === self }
  }

  func release() {}
}

private final class SimulatedStorage: Storage, LockedFile {
  private let process: SimulatedProcess
  private let disk: SimulatedDisk
  private var seen: (inode: SimulatedDisk.Inode, reading: Reading)?
  private var written: Data = Data()

  init(process: SimulatedProcess) {
    self.process = process
    disk = process.disk
  }

  func lock(_ mode: LockMode) throws -> (any LockedFile)? {
    try process.beginOperation()
    if mode == .unlocked { return self }
    if disk.locks.values.contains(where: { $0 == .exclusive || mode == .exclusive }) {
      process.onEvent(.lockRefused)
      return nil
    }
    disk.locks[ObjectIdentifier(process)] = mode
    return self
  }

  func unlock() {
    disk.locks[ObjectIdentifier(process)] = nil
  }

  /// No simulated process holds the lock while time passes.
  func lockWait(_ mode: LockMode) -> LockWait { .justBegun }
  func removeNewFolders() {}
  var isInAnothersSave: Bool { false }
  var isOnlyAppendedTo: Bool { disk.isAppendOnly && seen?.inode.writers ?? 0 > 0 }
  func createFolder() -> Bool { false }

  func read(known: Data?) throws -> Reading? {
    try process.beginOperation()
    seen = disk.live.map { ($0, disk.reading(of: $0)) }
    process.onEvent(.read(seen?.reading.content))
    return seen?.reading
  }

  func replace(with content: Data, seen base: Data?, force: Bool) throws -> Replacement {
    try process.beginOperation()
    if !force, disk.live.map(disk.reading)?.stamp != seen?.reading.stamp { return loseRace() }
    try process.beginOperation()
    guard (disk.live == nil) == (seen == nil) else { return loseRace() }
    let (old, new) = (disk.live, SimulatedDisk.Inode(content))
    disk.live = new
    noteWrite(old == nil ? .creation : .exchange)
    guard let old else { return .done(identity: new.identity, displaced: nil) }
    old.replacement = content
    let name: BytePath = "temporary \(disk.writeCount)"
    disk.temporaries[name] = SimulatedDisk.Temporary(
      inode: old, litter: [content, base ?? Data()], wasUnmerged: old.content != base,
      owner: process)
    return .done(
      identity: new.identity,
      displaced: SimulatedDisplaced(name: name, inode: old, process: process))
  }

  private func loseRace() -> Replacement {
    process.onEvent(.lostRace)
    return .lostRace
  }

  func append(_ tail: Data) throws -> Data? {
    try process.beginOperation()
    // Without leases, only finding the writers tells that appending is safe.
    guard let inode = seen?.inode, inode === disk.live,
      inode.writers > 0 ? disk.isAppendOnly : disk.hasLeases
    else { return nil }
    inode.content += tail
    noteWrite(.append)
    return inode.content
  }

  private func noteWrite(_ kind: SimulatedProcess.WriteKind) {
    disk.writeCount += 1
    written = disk.live?.content ?? Data()
    process.onEvent(
      .wrote(written, kind, isLocked: disk.locks[ObjectIdentifier(process)] == .exclusive))
    disk.hint(.done)
  }

  func makeDurable() throws {
    try process.beginOperation()
    process.onEvent(.synced(written))
  }

  func keepConflict(_ content: Data) throws -> BytePath {
    try process.beginOperation()
    return process.keep(SimulatedDisk.Inode(content), as: .version)
  }

  func recover(leftover: BytePath) throws -> BytePath? {
    try process.requireAlive()
    guard let temporary = disk.temporaries[leftover], temporary.owner?.isAlive != true else {
      return nil
    }
    disk.temporaries[leftover] = nil
    let reading = disk.reading(of: temporary.inode)
    guard reading.writer != .present, temporary.litter.contains(reading.content) else {
      return process.keep(temporary.inode, as: .leftover)
    }
    temporary.inode.wasRemovedAsLitter = true
    return nil
  }

  func setAside(_ content: Data, base: Data?) throws -> any UnsavedEdit {
    try process.requireAlive()
    let edit = SimulatedEdit(content, base: base, owner: process)
    disk.unsaved.append(edit)
    process.onEvent(.setAside(edit))
    return edit
  }

  func claimUnsavedEdits(warn: (any Error) -> Void) -> [any UnsavedEdit] {
    let edits = disk.unsaved.filter { $0.owner?.isAlive != true }
    for edit in edits { edit.owner = process }
    if !edits.isEmpty { process.onEvent(.claimed(edits)) }
    return edits
  }

  func conflictExists(_ copy: BytePath) -> Bool { disk.copies[copy] != nil }

}

private final class SimulatedDisplaced: DisplacedFile {
  private let name: BytePath
  private let inode: SimulatedDisk.Inode
  private let process: SimulatedProcess

  init(name: BytePath, inode: SimulatedDisk.Inode, process: SimulatedProcess) {
    self.name = name
    self.inode = inode
    self.process = process
  }

  func read() throws -> Reading {
    try process.beginOperation()
    return process.disk.reading(of: inode)
  }

  func unlink() throws -> Bool {
    try process.beginOperation()
    process.disk.temporaries[name] = nil
    return true
  }

  func keepAsConflict(in locked: any LockedFile) throws -> BytePath {
    try process.beginOperation()
    process.disk.temporaries[name] = nil
    return process.keep(inode, as: .displaced)
  }
}
