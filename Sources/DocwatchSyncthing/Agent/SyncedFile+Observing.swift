import DocwatchHistory
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Gathers what a `Step` has to know, and takes the step.
extension SyncedFile {
  func decide() throws {
    if state?.isAtRest != false { pass.memory.unwritten[path] = nil }
    var records: [Device: Record] = [:]
    for other in pass.peers + [device] {
      records[other] = pass.records.read(SyncLayout.record(of: path, by: other))
    }
    if case .untracked = finding {
      let isAsked = records.contains { $0.key != device && $0.value.asksForAnswer }
      let answer = try isAsked && !isAwaitingDelivery() ? Record(path: path) : nil
      if answer != records[device] { effects = [.publish(answer)] }
      return
    }
    let copyVersions = try pass.store.read {
      try $0.copyVersions(of: path, after: state?.lastCopyNumber ?? 0)
    }
    let renamed = pass.memory.renameCandidates[path]
    let mayHaveNewCopies = !copyVersions.isEmpty || pass.memory.withUnreadCopy.contains(path)
    if case .unchanged = finding,
      state?.isAtRest != true || !records.isEmpty || mayHaveNewCopies || renamed != nil
    {
      try identifyAsBefore()
    }
    guard case .identified(let disk) = finding else { return }

    let saves = try saves(upTo: disk.id)
    var seen = FileObservation(path: path, device: device, now: .now, disk: disk)
    seen.stamp =
      observation.map { stamp == nil ? 0 : $0.isStampFirm ? stamp?.digest() : nil } ?? state?.stamp
    seen.saves = saves
    // A delivery that brings back the last content shows only in the file's own time. That is news once.
    let changed = observation == nil ? nil : stamp?.changed
    seen.wasWatched =
      try (saves.map(\.time) + [changed].compactMap { $0 }).allSatisfy {
        $0 <= state?.seenAt ?? .distantPast || $0 > pass.memory.watchedSince
      } && !mayHideADelivery(saves)
    seen.isBehind = entry?.isBehind == true
    let holders = seen.isBehind ? [] : entry?.holders ?? []
    seen.isSent =
      !holders.isEmpty
      && pass.neighbours.allSatisfy { holders.contains($0) || !pass.peers.contains($0) }
    seen.isReadOnly = pass.memory.readOnly.remove(path) != nil
    seen.unwritten = pass.memory.unwritten[path]
    seen.movedTo = try disk.id.hash == nil ? newPath() : nil
    seen.renamed = renamed
    seen.onPlainDevice = onPlainDevice
    seen.peers = pass.peers
    seen.plainDevices = pass.plainDevices
    seen.writingDevices = try pass.store.read { try $0.writingDevices() }
    seen.records = records
    try observeCopies(copyVersions, in: &seen)

    var failure: (any Error)?
    effects = Step.effects(from: state, on: seen, archive { failure = $0 })
    if let failure { throw failure }
    // A rename is kept in mind until the state has it, since a write before that can fail.
    if !effects.contains(where: { if case .store = $0 { true } else { false } }) {
      pass.memory.renameCandidates[path] = nil
    }
    // No event tells when Syncthing has given up on a file.
    if seen.isBehind, state?.isAtRest != true || !seen.copies.isEmpty {
      pass.waiting.insert(path)
    }
    if state == nil, disk.author != device { try lookForOriginals(of: disk) }
  }

  /// A step must not take a content that could not be read for one that is gone.
  private func archive(onFailure: @escaping (any Error) -> Void) -> Archive {
    func attempt<Value>(_ body: () throws -> Value?) -> Value? {
      do {
        return try body()
      } catch {
        onFailure(error)
        return nil
      }
    }
    func read<Value>(_ body: (HistoryTransaction) throws -> Value?) -> Value? {
      attempt { try pass.store.read(body) }
    }
    var archive = Archive(
      content: { hash in read { try $0.content(hash) } },
      versions: { [path] in
        PastVersion.all(in: read { try $0.timeline(of: path, from: .distantPast) } ?? [])
      },
      syntax: { [pass] in pass.editor.syntax(of: pass.root.appending($0)) })
    archive.file = { [state] target in
      read { history in
        let path = try history.currentPath(ofFileAt: target, at: state?.seenAt ?? .now)
        guard ConflictName.key(ofAnyCopy: path.name) == nil else { return nil }
        return try history.newest(at: path)?.hash.flatMap(history.content).map { (path, $0) }
      }
    }
    archive.isFetchingCopy = { [pass, path] in
      guard attempt({ try pass.isFetchingCopy(of: path) }) == true else { return false }
      // Syncthing can give up on a copy too.
      pass.waiting.insert(path)
      return true
    }
    archive.isFetchingRecord = { [pass, path] in
      attempt { try pass.isFetchingRecord(on: path) } == true
    }
    archive.lastDeliveryTime = { [self] in
      attempt { try events(since: state?.seenAt ?? .now).last(where: \.isDelivery)?.time.timestamp }
    }
    archive.lastRecordTime = { [pass] in pass.lastRecordTimes[$0] }
    return archive
  }

  /// Where the file has been renamed to, unless Syncthing has made a conflict copy of it.
  private func newPath() throws -> BytePath? {
    let last = try pass.store.read { try $0.newest(at: path) }
    guard last?.event == .moved, let target = last?.otherPath else { return nil }
    return ConflictName.key(ofAnyCopy: target.name) == nil ? target : nil
  }

  /// A new file from another device may be another one, renamed there.
  private func lookForOriginals(of version: Version) throws {
    guard let hash = version.id.hash, stamp?.size ?? 0 > 0,
      try pass.store.read({ try $0.newest(at: path) })?.event != .found
    else { return }
    for original in try pass.store.read({ try $0.paths(thatHaveHeld: hash, besides: path) }) {
      pass.memory.renameCandidates[original] = FileObservation.RenameCandidate(
        path: path, id: version.id, author: version.author)
      pass.waiting.insert(original)
    }
  }

  /// Whether a peer's record has arrived before its file: Syncthing's index lists the file, and
  /// history has never seen it.
  private func isAwaitingDelivery() throws -> Bool {
    guard pass.isWatched(path), try pass.store.read({ try $0.newest(at: path) }) == nil,
      let entry = try pass.syncthing.entry(of: path)
    else { return false }
    return !entry.global.deleted && !entry.local.invalid
  }
}
