import Docwatch
import DocwatchStorage
import Foundation

/// One document's corner of a disk. For one thread only, which makes it `Sendable`.
final class SimulatedDisk: DocumentBackend, @unchecked Sendable {
  final class Inode {
    var content: Data { didSet { version += 1 } }
    var writers: Int = 0
    var isLeasable: Bool = true
    private(set) var version: Int = .random(in: 0..<(1 << 60))

    init(_ content: Data) {
      self.content = content
    }

    var reading: Reading {
      let stamp = FileStamp(
        identity: Fingerprint(words: 0), size: content.count, modified: .distantPast,
        changed: Timestamp(nanoseconds: version))
      return Reading(
        content: content, writer: isLeasable ? (writers > 0 ? .present : .absent) : .unknown,
        stamp: stamp, age: .zero)
    }
  }

  let time: ManualScheduler = ManualScheduler()
  var live: Inode?
  /// Whether the live file's writers, if any, all append.
  var isAppendOnly: Bool = true
  var copies: [BytePath: Inode] = [:]
  /// Displaced files that still have a name, with the contents that make them litter.
  var temporaries: [BytePath: (inode: Inode, litter: [Data])] = [:]
  var unsaved: [SimulatedEdit] = []
  var writeCount: Int = 0
  /// Everything that was written and then synced.
  var synced: Data = Data()
  /// Runs before each operation of the document, and may fail it.
  var beforeOperation: () throws -> Void = {}
  private(set) weak var document: (any OpenDocument)?

  var scheduler: any Scheduler { time }
  /// Only the library's own calls use it, and the simulation makes none.
  var files: any FileStore { DiskStore() }
  var text: String? { live.map { String(decoding: $0.content, as: UTF8.self) } }

  func storage(for path: BytePath) -> any Storage { SimulatedStorage(disk: self) }
  func catchUp(then completion: @escaping @Sendable () -> Void) { completion() }

  func watch(_ path: BytePath, for document: any OpenDocument, withSidecars: Bool) -> DocumentWatch
  {
    self.document = document
    return DocumentWatch(leftovers: Set(temporaries.keys), conflicts: Set(copies.keys)) {}
  }

  func hint(_ writer: FileHint.Writer?) {
    document?.note(FileHint(writer, at: time.now))
  }

  func open(options: ContainerOptions = ContainerOptions()) -> DocumentCore<String> {
    let host = DocumentHost(backend: self, options: options, unfinished: UnfinishedDocuments())
    let core = DocumentCore(
      path: "f", initial: "", codec: Codec(format: .text, default: ""), host: host)
    core.load()
    return core
  }
}

final class SimulatedEdit: UnsavedEdit {
  let content: Data
  let base: Data?
  private unowned let disk: SimulatedDisk

  init(_ content: Data, base: Data?, on disk: SimulatedDisk) {
    self.content = content
    self.base = base
    self.disk = disk
  }

  func remove() throws {
    try disk.beforeOperation()
    disk.unsaved.removeAll { $0 === self }
  }
}

private final class SimulatedStorage: Storage, LockedFile {
  private let disk: SimulatedDisk
  private var seen: (inode: SimulatedDisk.Inode, reading: Reading)?
  private var written: Data = Data()

  init(disk: SimulatedDisk) {
    self.disk = disk
  }

  func lock(_ access: LockMode) throws -> (any LockedFile)? {
    try disk.beforeOperation()
    return self
  }

  func lockWait(_ mode: LockMode) -> Duration { .zero }
  func removeNewFolders() {}
  var isInAnothersSave: Bool { false }
  func unlock() {}
  func createFolder() -> Bool { false }

  func read(known: Data?) throws -> Reading? {
    try disk.beforeOperation()
    seen = disk.live.map { ($0, $0.reading) }
    return seen?.reading
  }

  func replace(with content: Data, seen base: Data?, force: Bool) throws -> Replacement {
    try disk.beforeOperation()
    if !force, disk.live?.reading.stamp != seen?.reading.stamp { return .lostRace }
    try disk.beforeOperation()
    guard (disk.live == nil) == (seen == nil) else { return .lostRace }
    let old = disk.live
    disk.live = SimulatedDisk.Inode(content)
    noteWrite()
    guard let old else { return .done(identity: Fingerprint(words: 0), displaced: nil) }
    let name: BytePath = "temporary \(disk.writeCount)"
    disk.temporaries[name] = (old, [content, base ?? Data()])
    return .done(
      identity: Fingerprint(words: 0),
      displaced: SimulatedDisplaced(name: name, inode: old, disk: disk))
  }

  func append(_ tail: Data) throws -> Data? {
    try disk.beforeOperation()
    guard let inode = seen?.inode, inode === disk.live, inode.writers == 0 || disk.isAppendOnly
    else { return nil }
    inode.content += tail
    noteWrite()
    return inode.content
  }

  private func noteWrite() {
    disk.writeCount += 1
    written = disk.live?.content ?? Data()
    disk.hint(.done)
  }

  func makeDurable() throws {
    try disk.beforeOperation()
    disk.synced += written
  }

  func keepConflict(_ content: Data) throws -> BytePath {
    try disk.beforeOperation()
    let name: BytePath = "copy \(disk.copies.count)"
    disk.copies[name] = SimulatedDisk.Inode(content)
    return name
  }

  func recover(leftover: BytePath) throws -> BytePath? {
    guard let (inode, litter) = disk.temporaries[leftover] else { return nil }
    disk.temporaries[leftover] = nil
    if inode.writers == 0, litter.contains(inode.content) { return nil }
    disk.copies[leftover] = inode
    return leftover
  }

  func setAside(_ content: Data, base: Data?) -> any UnsavedEdit {
    let edit = SimulatedEdit(content, base: base, on: disk)
    disk.unsaved.append(edit)
    return edit
  }

  func claimUnsavedEdits(warn: (any Error) -> Void) -> [any UnsavedEdit] { disk.unsaved }
  func conflictExists(_ copy: BytePath) -> Bool { disk.copies[copy] != nil }

}

private final class SimulatedDisplaced: DisplacedFile {
  private let name: BytePath
  private let inode: SimulatedDisk.Inode
  private let disk: SimulatedDisk

  init(name: BytePath, inode: SimulatedDisk.Inode, disk: SimulatedDisk) {
    self.name = name
    self.inode = inode
    self.disk = disk
  }

  func read() throws -> Reading {
    try disk.beforeOperation()
    return inode.reading
  }

  func unlink() throws -> Bool {
    try disk.beforeOperation()
    disk.temporaries[name] = nil
    return true
  }

  func keepAsConflict(in locked: any LockedFile) throws -> BytePath {
    try disk.beforeOperation()
    disk.temporaries[name] = nil
    disk.copies[name] = inode
    return name
  }
}
