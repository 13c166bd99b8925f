import DocwatchHistory
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace

/// Syncthing's conflict copies of a file: those on disk, and those that have gone since the last step.
extension SyncedFile {
  private typealias Copy = FileObservation.Copy

  /// `recorded` is what history has had of them since the last step.
  func observeCopies(_ recorded: [DocumentVersion], in seen: inout FileObservation) throws {
    let known = state?.copies ?? []
    seen.makesCopies = pass.syncthing.folder.maxConflicts != 0
    seen.lastCopyNumber = recorded.last?.number ?? state?.lastCopyNumber
    let hadUnreadCopy = pass.memory.withUnreadCopy.remove(path) != nil
    // A delivery can have left a copy that the watcher has not reported yet. That goes for a descendant of the last
    // version too, which can have won against a save or a change of mode that no step has seen.
    guard
      seen.showsDelivery(since: state) || hadUnreadCopy || !recorded.isEmpty || !known.isEmpty
        || !seen.wasWatched && state != nil
    else { return }

    let present = try readCopies()
    var gone = known.map { Copy(name: $0.name, id: $0.id, now: .now) }
    // Sync has not looked at this file before, so what history has of earlier copies is long settled.
    if state?.lastCopyNumber != nil || recorded.first?.timestamp ?? .now > state?.seenAt ?? .now {
      gone += try recorded.compactMap(copy)
    }
    gone.removeAll { copy in
      present.contains { $0.name == copy.name && $0.id?.hash == copy.id?.hash }
    }
    if !seen.wasWatched, let state {
      let events = try pass.events(of: path, since: state.seenAt)
      let local = events.filter { $0.path != path && !$0.event.isDelivery }
      let deleted = local.filter { $0.event.data.action == "deleted" }
      // The log also has the copies that this daemon has removed, but those are in history.
      let names = try Set(deleted.map(\.path)).subtracting((gone + present).map(\.name)).filter {
        name in
        try pass.store.read { try $0.newest(at: name) } == nil
      }
      gone += names.sorted().map { Copy(name: $0, id: nil, now: .now) }
      seen.copiesMadeUnseen = local.count - deleted.count
      seen.isLogWhole = try pass.log().since <= state.seenAt
      // A single copy holds the last save that was made here.
      let own = events.filter { $0.path == path }.map(\.event)
      if present.count == 1, let save = own.lastIndex(where: { !$0.isDelivery }),
        let delivery = own[..<save].last(where: \.isDelivery)
      {
        seen.missedDelivery = (delivery.data.modifiedBy, delivery.time.timestamp)
      }
    }
    if gone.isEmpty, present.isEmpty { return }

    // Who has deleted a copy shows only once Syncthing has scanned that.
    try pass.syncthing.scan(gone.map(\.name))
    seen.copies = try (gone + present).map { found in
      var copy = found
      copy.isOld =
        try pass.store.read { try $0.version(of: copy.name, after: .distantPast) }?.event == .found
      let entry = try pass.syncthing.entry(of: copy.name)
      copy.isShared = entry?.holders.isEmpty == false
      copy.winner = ConflictName.winner(ofSyncthingCopy: copy.name.name)
      let stamp = copy.age == nil ? nil : copies[copy.name]?.stamp
      if let file = entry?.justDelivered(stamp) ?? entry?.local, file.isTracked {
        copy.entry = Copy.Entry(
          vector: file.vector, modifiedBy: file.modifiedBy, isDeleted: file.deleted)
      }
      return copy
    }
    seen.copyLimit =
      pass.syncthing.folder.maxConflicts > 0 ? pass.syncthing.folder.maxConflicts : nil
    seen.areRecordsRelayed = try pass.areRecordsRelayed()
    seen.connected = try pass.connections().keys.sorted()
    seen.newlyConnected = try pass.newlyConnected()
  }

  /// What a copy held at a version of its history. Its deletion counts only if `docwatch resolve` was behind it.
  private func copy(_ version: DocumentVersion) throws -> Copy? {
    try pass.store.read { history in
      let last =
        try version.hasContent ? version : version.parent.flatMap(Int.init).flatMap(history.version)
      guard let last, version.hasContent || last.origin == .merge else { return nil }
      var copy = Copy(name: version.bytePath, id: Version.ID(last), now: .now)
      if !version.hasContent {
        copy.resolvedAs = try history.version(of: path, at: version.timestamp).map(Version.ID.init)
      }
      return copy
    }
  }

  /// Reads those on disk, and has history keep them.
  private func readCopies() throws -> [Copy] {
    try pass.copies(of: path).compactMap { name in
      guard let reading = try? pass.editor.readCopy(pass.root.appending(name)) else {
        // No event tells when its mode lets it be read.
        pass.memory.withUnreadCopy.insert(path)
        pass.waiting.insert(path)
        return nil
      }
      copies[name] = reading
      let hash = ContentHash(of: reading.content)
      if try pass.store.read({ try $0.newest(at: name) })?.hash != hash {
        var observation = ObservedVersion(name, .content(reading.content), stamp: reading.stamp)
        observation.origin = .sync
        observation.isNew = true
        try pass.store.write { try $0.record(observation) }
      }
      var copy = Copy(
        name: name, id: Version.ID(hash: hash, modified: reading.stamp.modified), now: .now)
      copy.age = max(reading.stamp.age, .zero)
      return copy
    }
  }
}
