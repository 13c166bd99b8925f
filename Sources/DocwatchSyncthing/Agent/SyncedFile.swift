import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import FoundationEssentials

/// One file during a pass: what is on disk, and which version Syncthing takes that for.
final class SyncedFile {
  enum Finding {
    /// It has the stamp that it had at the last step.
    case unchanged
    /// It holds something that Syncthing has yet to be asked about.
    case changed
    case identified(Version)
    /// It is being written or delivered.
    case pending
    /// It has no versions: it is a conflict copy, a link, too large, or ignored by either program.
    case untracked
  }

  let path: BytePath
  unowned let pass: SyncPass
  /// As the last step has left it.
  let state: FileState?
  var finding: Finding = .changed
  /// What Syncthing's index has, when last asked.
  private(set) var entry: IndexEntry?
  /// The vector that it had before this pass's scan, if the one device without Docwatch had that version.
  private(set) var onPlainDevice: Vector?
  /// What was read during this pass.
  private(set) var observation: ObservedVersion?
  private(set) var stamp: FileStamp?
  /// When that was. History can have later versions by the time of the step.
  private(set) var lookedAt: Timestamp = .distantPast
  /// The conflict copies that are there.
  var copies: [BytePath: JudgedReading] = [:]
  /// What the step wants done, and has not been done yet.
  var effects: [Effect] = []

  var place: BytePath { pass.root.appending(path) }
  var device: Device { pass.device }

  init(_ path: BytePath, state: FileState?, in pass: SyncPass) {
    (self.path, self.state, self.pass) = (path, state, pass)
  }

  /// Reads the file, unless its stamp is known.
  func look() throws {
    defer { lookedAt = .now }
    // A path from another device's record is only a name to look up here.
    guard try pass.store.read({ try $0.newest(at: path) }) != nil, pass.isWatched(path) else {
      finding = .untracked
      return
    }
    let status = try unlessAbsent { try FileStatus(of: place) }
    stamp = status?.kind == .folder ? nil : status?.stamp
    if let known = state?.stamp, known == stamp?.digest() ?? 0 {
      finding = .unchanged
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

  /// Whether the file has not been written since the look at it, not even with the same bytes.
  func isAsSeen() throws -> Bool {
    let now = try unlessAbsent { try FileStatus(of: place) }
    return stamp == (now?.kind == .folder ? nil : now?.stamp)
  }

  /// Asks Syncthing whether it knows the file as it is. What it has brought is not scanned again.
  func identify() throws {
    entry = try pass.syncthing.entry(of: path)
    guard let entry else {
      if stamp == nil { finding = .untracked }
      return
    }
    if entry.local.describes(stamp) {
      // Another device's change of mode is on disk before its vector is in the index, and no event tells of that.
      if stamp != nil, entry.global.describes(stamp), mayBeInDelivery(entry) {
        finding = .pending
      } else {
        take(entry.local)
      }
      return
    }
    if try pass.isOnPlainDevice(path, entry) { onPlainDevice = entry.local.vector }
    guard mayBeInDelivery(entry) else { return }
    // Between a delivery's two steps there is no file.
    if stamp == nil {
      finding = .pending
    } else if let delivered = entry.justDelivered(stamp) {
      take(delivered)
    }
  }

  /// Whether Syncthing has a version to bring, and the file has only just changed.
  private func mayBeInDelivery(_ entry: IndexEntry) -> Bool {
    guard entry.isBehind else { return false }
    let changed = stamp ?? (try? FileStatus(of: place.parent).stamp)
    return changed.map { $0.age < SyncPass.deliveryTime } == true
  }

  func identifyAfterScan() throws {
    entry = try pass.syncthing.entry(of: path)
    let local = entry?.local
    if let local, local.describes(stamp) { return take(local) }
    guard try isAsSeen() else {
      finding = .pending
      return
    }
    // On a filesystem with coarse times, Syncthing remembers finer ones than the file has.
    guard let local, local.isTracked, local.size == stamp?.size, !local.deleted else {
      finding = .untracked
      return
    }
    take(local)
  }

  /// For a file that has not changed, but has something else to be seen to.
  func identifyAsBefore() throws {
    guard let state else { return }
    entry = try pass.syncthing.entry(of: path)
    finding = .identified(state.currentVersion)
  }

  private func take(_ entry: IndexEntry.File) {
    guard let observation else {
      finding = .untracked
      return
    }
    var hash: ContentHash?
    if case .content(let content) = observation.finding { hash = ContentHash(of: content) }
    let id = Version.ID(hash: hash, modified: entry.modified.timestamp)
    finding = .identified(Version(id: id, author: entry.modifiedBy, vector: entry.vector))
  }

  /// Puts what was found into history.
  func recordObservation(in transaction: HistoryTransaction) throws {
    guard let observation, case .identified(let version) = finding else { return }
    try transaction.record(observation)
    if version.author != device, state == nil || version.id.hash != state?.current.hash {
      let known = pass.peers.contains(version.author) ? state?.contents ?? [] : nil
      try transaction.noteDelivery(
        at: path, of: version.id.hash, from: version.author, replacing: known)
    }
  }
}
