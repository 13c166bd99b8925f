import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// A history is found by its folder's path, and knows the folder by its inode. That stays the same when the
/// folder or one above it is moved, and differs for a copy.
extension ContainerRecord {
  /// The record of the folder that is now at `folder`, or around it, but was elsewhere; and where it is now.
  package static func moved(toOrAround folder: BytePath, in stateFolder: BytePath) -> (
    record: ContainerRecord, to: BytePath
  )? {
    func identity(of path: BytePath) -> Int? {
      // Inode numbers are used again at once, so without its birth time a folder cannot be recognised.
      (try? FileStatus(of: path)).flatMap { $0.born == nil ? nil : $0.lastingIdentity.stored }
    }
    let places = ([folder] + folder.folders).map {
      ($0, identity(of: $0))
    }
    for record in all(in: stateFolder, warn: { _ in }) {
      let store = HistoryStore(record) { _ in }
      // Its path can now be a link to the new place.
      guard let known = store.rootIdentity,
        known != identity(of: record.root) || record.root.canonical() != record.root,
        let place = places.first(where: { $0.1 == known })?.0
      else { continue }
      return (record, place)
    }
    return nil
  }

  /// The record of the path that this folder had before, if its history is to be taken over. `path` is that path, if
  /// the user has given it.
  package func predecessor(at path: BytePath?, warn: @escaping (DocwatchError) -> Void) throws
    -> ContainerRecord?
  {
    let hasHistory = HistoryStore(self, warn: warn).exists
    guard let path else {
      guard let move = Self.moved(toOrAround: root, in: stateFolder), move.to == root else {
        return nil
      }
      guard hasHistory else { return move.record }
      warn(
        DocwatchError(
          .alreadyExists, about: root,
          "This folder was \(move.record.root), but has a history of its own here. The old one stays under that path."
        ))
      return nil
    }
    // The old path can be a link to the new place by now.
    let spelled = try path.absolute()
    let candidates = [
      spelled, spelled.parent.canonical().appending(spelled.name), spelled.canonical(),
    ].filter { $0 != root }
    let old = try candidates.map { try ContainerRecord($0, in: stateFolder) }.first(
      where: \.isStored)
    func refuse(_ code: DocwatchError.Code, _ reason: String) -> DocwatchError {
      DocwatchError(code, cannot: "take over the history of", path, reason)
    }
    guard let old else {
      throw refuse(.notFound, "it has none; `docwatch daemon status` lists the registered folders")
    }
    if hasHistory {
      throw refuse(.alreadyExists, "\(root) has its own, which `docwatch remove --purge` erases")
    }
    if old.sync != nil, (try? FileStatus(of: old.root))?.kind == .folder {
      throw refuse(.busy, "sync is enabled there; run `docwatch sync disable` first")
    }
    return old
  }

  /// Takes over another folder's history and settings. Nothing may be recording into that one.
  package mutating func takeOver(_ old: ContainerRecord) throws(DocwatchError) {
    do {
      // This record, if it is stored at all, has no history.
      try folder.removeTree()
      guard try old.folder.move(toFree: folder) else { throw Refusal.changedMeanwhile }
    } catch {
      throw DocwatchError(cannot: "take over the history of", old.root, error)
    }
    self = try ContainerRecord(root, in: stateFolder)
  }
}
