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
    let places = sequence(first: folder) { $0 == $0.parent ? nil : $0.parent }.map {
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
