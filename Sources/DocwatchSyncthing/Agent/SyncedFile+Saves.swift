import DocwatchHistory
import DocwatchSync
import DocwatchSystem

/// What history has of the file since the last step, and whether a delivery can have come in between unseen.
extension SyncedFile {
  func saves(upTo disk: Version.ID) throws -> [FileObservation.Save] {
    let start = state?.seenAt ?? observation.map { $0.timestamp - .nanoseconds(1) } ?? .now
    let timeline = try pass.store.read { try $0.timeline(of: path, from: start) }
    // The same content can have come back since the look. If the clock has been set back, all seem to be later.
    let alike = timeline.indices.filter { timeline[$0].hash == disk.hash }
    guard let last = alike.last(where: { timeline[$0].timestamp <= lookedAt }) ?? alike.last else {
      return []
    }
    // A delivery, and many an editor's save, passes through a moment with no file.
    let versions = timeline[..<last].filter(\.hasContent) + [timeline[last]]
    return try versions.enumerated().map { index, version in
      FileObservation.Save(
        Version.ID(version), time: version.timestamp, isOnTop: try isOnTop(index, of: versions),
        isLocal: version.looksLocal)
    }
  }

  /// Syncthing sets a delivery's time only after renaming it into place. If it was read in between, it looks like a
  /// save made here. The index tells who wrote the last version. For one before that, Syncthing's log tells: a delivery
  /// is logged after its rename, and before the next delivery of that file begins.
  func mayHideADelivery(_ saves: [FileObservation.Save]) throws -> Bool {
    guard let state else { return false }
    return try saves.dropLast().contains { save in
      guard save.time > state.seenAt, save.isLocal, !save.isOnTop else { return false }
      let next = saves.first { $0.time > save.time && !$0.isLocal }?.time ?? .distantFuture
      return try events(since: save.time).contains { $0.isDelivery && $0.time.timestamp < next }
    }
  }

  private func isOnTop(_ index: Int, of versions: [DocumentVersion]) throws -> Bool {
    let version = versions[index]
    if [.app, .merge, .restore].contains(version.origin) { return true }
    guard version.looksLocal else { return false }
    // While Syncthing was stopped, nothing can have come between two saves that the daemon saw.
    if version.timestamp >= pass.memory.watchedSince {
      return version.timestamp < pass.syncthing.startedAt
    }
    // A running app records other programs' saves while the daemon is down.
    return try index > 0 && logShowsNoDelivery(between: versions[index - 1], and: version)
  }

  /// Syncthing does not scan while it delivers. So once it has logged a scan of a save, it has logged every delivery before that.
  private func logShowsNoDelivery(between previous: DocumentVersion, and save: DocumentVersion)
    throws -> Bool
  {
    guard try pass.log().since <= previous.timestamp else { return false }
    var events = try events(since: previous.timestamp)[...]
    // That one has brought the previous version.
    if !previous.isOwn, events.first?.isDelivery == true { events.removeFirst() }
    return events.prefix { !$0.isDelivery }.contains { $0.time.timestamp > save.timestamp }
  }

  func events(since time: Timestamp) throws -> [DiskEvent] {
    try pass.events(of: path, since: time).filter { $0.path == path }.map(\.event)
  }
}
