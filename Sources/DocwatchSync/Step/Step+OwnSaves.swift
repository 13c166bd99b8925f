import DocwatchSystem

/// History lists what has been on disk, but can miss a delivery. So a save counts as made here, on top of the version
/// before it, only with proof. Say that the last step saw the vector {laptop 5, phone 3}, on the laptop:
///
/// | Now on disk         | History since then    | Made here                                             |
/// |---------------------|-----------------------|-------------------------------------------------------|
/// | {laptop 9, phone 3} | save, save            | Both, unless a copy or history shows a delivery       |
/// | {laptop 9, phone 7} | save, delivery, save  | Both, if history is whole; else at most the second    |
/// | {laptop 9, phone 7} | save, save            | Neither for certain: each can follow the delivery     |
extension Step {
  struct OwnSaveProof {
    /// Whether only this device's counter has risen, and nothing shows a delivery that the vector could hide.
    let areAllOwn: Bool
    /// Whether history has each save, and the delivery that the vector shows.
    let isHistoryWhole: Bool
    /// When the last delivery came, if the vectors show that only saves here have followed it.
    let lastDelivery: Timestamp?
  }

  mutating func proofOfOwnSaves(
    _ saves: [FileObservation.Save], from last: Version, to found: Version
  ) -> OwnSaveProof {
    func isOwnSuccessor(of earlier: Vector) -> Bool {
      found.author == device && found.vector?.follows(earlier, on: device) == true
    }
    let deliveries = saves.filter { !$0.isLocal && $0.id.hash != nil }
    // The laptop's save loses to the tablet's, and that to an earlier version of the phone's, which is then edited
    // here. The vector has no trace of the tablet, and history can have missed both deliveries. With no delivery
    // in history, only a new copy of that very version, made here, is a sign: an older one can have the same bytes.
    let hasLostHere = newCopies.contains { $0.id == last.id && $0.entry?.modifiedBy == device }
    let hasHiddenDelivery =
      hasLostHere
      || deliveries.contains { delivery in
        wasMovedToCopy || state[delivery.id].map { !isBackup($0, of: last) } == true
      }
    let hasNewDelivery = deliveries.contains {
      state[$0.id] == nil && ($0.id != found.id || found.author != device)
    }
    var lastDelivery: Timestamp?
    if found.author == device, let delivery = saves.last(where: { !$0.isLocal }),
      let delivered = graph().nodes[delivery.id], delivered.author != device,
      delivered.vector.map(isOwnSuccessor) == true
    {
      lastDelivery = delivery.time
    }
    return OwnSaveProof(
      areAllOwn: isOwnSuccessor(of: last.vector ?? [:]) && !hasHiddenDelivery,
      isHistoryWhole: seen.wasWatched && hasNewDelivery, lastDelivery: lastDelivery)
  }

  /// Whether what looks like a delivery is an ancestor that has been put back here with its old time. A vector
  /// shows descent from a version that has not lost.
  private func isBackup(_ version: Version, of later: Version) -> Bool {
    guard let vector = version.vector, later.vector?.covers(vector) == true else { return false }
    return isTooOldToWin(version.id, over: later.id)
  }

  /// Whether Syncthing cannot have brought an ancestor back in the place of its descendant, since the later time
  /// wins. One that has lost a conflict is excepted: it has no sure place in the order of vectors.
  func isTooOldToWin(_ ancestor: Version.ID, over descendant: Version.ID) -> Bool {
    ancestor.modified < descendant.modified && state[ancestor]?.notes.hasLost == false
  }

  /// Whether a save was made here on top of the current version, where the vector alone does not show that.
  func wasMadeOnCurrent(_ save: FileObservation.Save, isLocal: Bool, by proof: OwnSaveProof) -> Bool
  {
    let isShown =
      proof.isHistoryWhole && isLocal || save.time > proof.lastDelivery ?? .distantFuture
    return save.isOnTop || isShown && !wasMovedToCopy
  }
}
