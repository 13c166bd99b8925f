import DocwatchFormats
import DocwatchSystem

/// A program reads the file, a merge or a delivery replaces that, and then the program saves its edit. Such a save has
/// *crossed* the new version, and would undo it on every device. So the two count as concurrent, and are merged.
extension Step {
  /// How long after the new version such a save can come.
  private enum Span {
    /// With a longer one, a script that rewords the merge's new line would get it back.
    static let afterMerge: Duration = .milliseconds(10)
    /// A person who prefers the conflict copy takes longer.
    static let afterDelivery: Duration = .milliseconds(500)
  }

  /// For a save that has replaced the current version: the version before that, if the save was made from it.
  mutating func parent(ofCrossingSave save: Version.ID) -> Version.ID? {
    let crossed = state.currentVersion
    guard let previous = state.previous,
      !seen.saves.contains(where: { $0.id == save && $0.isOnTop }),
      let arrival = seen.saves.last(where: { $0.id.hash == crossed.id.hash })?.time
    else { return nil }
    let hasCrossed =
      crossed.author == device
      ? crossed.notes.isMerge && wasSaved(save, within: Span.afterMerge, after: arrival)
        && lacksNewText(save, of: crossed.id, since: previous)
      : wasSaved(save, within: Span.afterDelivery, after: arrival)
        && seen.copies.contains { $0.id?.hash == previous.hash }
        && wasMade(save, from: previous, whichLostTo: crossed.id)
    return hasCrossed ? previous : nil
  }

  /// Whether a save has replaced the winner of a conflict before the daemon could read that. Syncthing logs a delivery some time after it.
  func mayHaveCrossedUnseen(_ save: Version.ID) -> Bool {
    seen.wasWatched && state.current == stored?.current && wasMovedToCopy
      && seen.showsDelivery(since: stored)
      && archive.lastDeliveryTime().map { wasSaved(save, within: Span.afterDelivery, after: $0) }
        == true
  }

  /// Whether another device needs a copy in order to decide on a marked save.
  func isEvidenceOfCrossing(_ copy: Copy) -> Bool {
    state.nodes.contains { $0.notes.mayHaveCrossed == true && $0.after == copy.id }
  }

  /// The device that has made such a save lacks the delivery, and only marks the save. A device decides that has had the
  /// save, the delivery, and the version before that.
  mutating func linkSavesThatHaveCrossedUnseen() {
    for var save in graph().versions where save.notes.mayHaveCrossed == true && !save.isExact {
      let graph = graph()
      guard let previous = save.after, let delivery = graph.counters.directParent(of: save)?.id,
        [save.id, previous, delivery].allSatisfy(state.held.contains)
      else { continue }
      save.notes.mayHaveCrossed = false
      if wasMade(save.id, from: previous, whichLostTo: delivery) {
        save.isExact = true
        noteCrossing(of: delivery)
      }
      state.add(save)
    }
  }

  mutating func noteCrossing(of crossed: Version.ID) {
    state[crossed]?.notes.hasLost = true
    state.hasNews = true
  }

  /// Its own time can be rounded down, or from before it was renamed into place. History's counts too, since Syncthing
  /// sets a delivery's time after the rename, and so can set it on the save.
  private func wasSaved(_ save: Version.ID, within span: Duration, after arrival: Timestamp) -> Bool
  {
    ([save.modified] + seen.saves.filter { $0.id == save }.map(\.time)).contains {
      (.zero - Timestamp.coarsestStep...span).contains($0 - arrival)
    }
  }

  /// A script can answer each delivery within milliseconds, and remove what it has brought. So a crossing of a delivery
  /// needs proof: the save has the edits that had just lost to it.
  private mutating func wasMade(
    _ save: Version.ID, from lost: Version.ID, whichLostTo winner: Version.ID
  ) -> Bool {
    save.hash != lost.hash && !graph().ancestors(of: [winner]).contains(lost)
      && !archive.lines(of: lost, addedTo: [winner]).isEmpty
      && has(save, editFrom: winner, to: lost)
  }

  /// A save that equals `previous` is an undo.
  private func lacksNewText(_ save: Version.ID, of merge: Version.ID, since previous: Version.ID)
    -> Bool
  {
    guard save.hash != previous.hash, let contents = archive.contents(of: [save, merge, previous])
    else { return false }
    return Fork.content(contents[0], hasNothingThatIsNewIn: contents[1], since: [contents[2]])
  }
}
