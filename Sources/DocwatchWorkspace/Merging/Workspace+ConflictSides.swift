import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

extension Workspace {
  /// Who wrote the document and the copy, and when. Of a conflict that history has not recorded, only a
  /// side whose device is known is named.
  package func sides(of conflict: Conflict) throws -> (mine: ConflictSide?, theirs: ConflictSide?) {
    if let origins = try origins(of: conflict) { return (origins.mine, origins.theirs) }
    guard store.exists else { return (nil, nil) }
    let (document, copy) = (historyPath(of: conflict.document), historyPath(of: conflict.copy))
    return try store.read { history in
      let own = try record.sync.map { try history.device($0.device) }
      let winner = try ConflictName.winner(ofSyncthingCopy: copy.name).flatMap {
        own == nil ? nil : try history.device($0)
      }
      // Of two devices, the one that has not won has lost.
      let devices = try history.devices()
      let loser =
        devices.count == 2 && devices.contains { $0 == winner }
        ? devices.first { $0 != winner } : nil
      func side(at path: BytePath, by known: SyncDevice?) throws -> ConflictSide? {
        guard let hash = try history.newest(at: path)?.hash else { return nil }
        // The document's own history knows best who has written the copy's content.
        let versions = try [path, document].flatMap {
          try history.timeline(of: $0, from: .distantPast, limit: 100)
        }
        guard let version = versions.last(where: { $0.hash == hash }) else { return nil }
        let isOwn =
          version.bytePath == document && version.event != .found
          && version.isOwn
        let device = version.origin == .sync ? version.device : isOwn ? own : nil
        return (device ?? known).map {
          ConflictSide(
            hash: hash, origin: version.origin, app: version.app, device: $0,
            time: version.writtenAt)
        }
      }
      return (try side(at: document, by: winner), try side(at: copy, by: loser))
    }
  }
}
