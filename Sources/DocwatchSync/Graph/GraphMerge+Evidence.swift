import DocwatchFormats
import DocwatchSystem

/// A conflict copy has no vector, and so no parent in the graph. Other things can still show an ancestor.
extension GraphMerge {
  /// The ancestors of a copy that are also those of `heads`; nil if none shows.
  func evidentAncestors(of copy: Version.ID, in heads: [Version.ID]) -> [Version.ID]? {
    guard graph.parents[copy] == [] || graph.nodes[copy]?.notes.likelyParent != nil else {
      return nil
    }
    let ancestors = graph.ancestors(of: heads)
    let own = ownEarlierVersions(of: copy)
    let found = (own.isEmpty ? [loggedParent(of: copy)].compactMap { $0 } : own)
      .filter(ancestors.contains)
    return found.isEmpty ? nil : graph.newest(among: found)
  }

  /// Whether the phone had received `version` before it wrote the text in `copy`. False if another device without Docwatch
  /// writes too, since the neighbour may then be a hub.
  func wasDelivered(_ version: Version, beforeCopy copy: Version.ID) -> Bool {
    guard version.notes.wasOnPlainDevice, !version.notes.hasLost, let phone = onlyPlainDevice,
      graph.nodes[copy]?.isKnownOnlyAsCopy(madeOn: phone) == true
    else { return false }
    return plainWriters.isSubset(of: [phone])
      && graph.ancestors(of: [version.id]).allSatisfy { $0.modified < copy.modified }
  }

  /// Whether a copy with the content of an ancestor is an edit that has gone back to that.
  func isRevertToAncestor(_ copy: Version.ID, in heads: [Version.ID]) -> Bool {
    evidentAncestors(of: copy, in: heads) != nil
      || graph.nodes.values.contains { version in
        version.id.hash != copy.hash && wasDelivered(version, beforeCopy: copy)
          && graph.ancestors(of: [version.id]).contains { $0.hash == copy.hash }
      }
  }

  /// Times prove nothing across machines, so the copy has to have that version's edit too.
  private func loggedParent(of copy: Version.ID) -> Version.ID? {
    guard let likely = graph.nodes[copy]?.notes.likelyParent,
      let before = graph.parents[likely]?.last,
      case let contents = [before, likely, copy].compactMap(content), contents.count == 3
    else { return nil }
    return syntax.content(contents[2], hasEditFrom: contents[0], to: contents[1])
      ? likely : nil
  }

  /// The devices without Docwatch that edit, as far as anything shows. The one such neighbour stands alone if no
  /// other has written this file. A neighbour that has never written may be a hub.
  private var plainWriters: Set<Device> {
    let ofFile = Set(graph.nodes.values.flatMap { ($0.vector ?? [:]).keys }).subtracting(
      docwatchDevices)
    return Array(ofFile) == [onlyPlainDevice]
      ? ofFile : ofFile.union(writingDevices).subtracting(docwatchDevices)
  }

  /// What the phone that has made a copy has written before, and has had in its file since. What it has had of
  /// the others' does not count: its editor may have saved over that unseen.
  private func ownEarlierVersions(of copy: Version.ID) -> [Version.ID] {
    guard arePhonesCopiesKnown, onlyPlainDevice != nil, plainWriters.count == 1,
      let phone = plainWriters.first,
      let node = graph.nodes[copy], let copiedAt = node.notes.copiedAt?[phone],
      // Else the phone may only have received it.
      node.isKnownOnlyAsCopy(madeOn: phone), !wasCopiedBesideADaemon(node)
    else { return [] }
    let counted = graph.nodes.values.filter { $0.vector != nil }
    // What the phone has moved to a copy has left its file, with all that was in it.
    let lostOnPhone = graph.nodes.values.filter { mayHaveLost($0, on: phone, before: node) }
    // A save that its daemon has missed can descend from any version.
    if lostOnPhone.contains(where: { graph.gaps.contains($0.id) && wasCopiedBesideADaemon($0) }) {
      return []
    }
    let gone = graph.ancestors(of: lostOnPhone.map(\.id))
    let held = counted.filter { node in
      // The copy's own time can be another device's, so only the counters share a clock.
      guard !gone.contains(node.id), node.id.modified < copy.modified,
        node.vector?[phone] ?? 0 < copiedAt
      else { return false }
      // The copy has lost to a later version, so it was made after all of these were there.
      return node.author == phone
        || wasDelivered(node, beforeCopy: copy)
    }
    guard
      let last = held.sorted(by: { $0.id > $1.id }).first(where: {
        !hasRival($0, on: phone, before: copy)
      })
    else { return [] }
    return graph.ancestorsInOrder(of: [last.id], avoiding: graph.leftOut).filter {
      graph.nodes[$0]?.author == phone
    }
  }

  private func wasCopiedBesideADaemon(_ version: Version) -> Bool {
    docwatchDevices.contains { version.notes.copiedAt?[$0] != nil }
  }

  /// Whether the phone can have moved a version to a copy before it wrote another.
  private func mayHaveLost(_ version: Version, on phone: Device, before copy: Version) -> Bool {
    guard version.id != copy.id, let counters = version.notes.copiedAt else { return false }
    if let own = counters[phone] { return !own.isClearlyAfter(copy.notes.copiedAt?[phone] ?? 0) }
    // A hub's copy of the same second has the same name, and can hide the phone's.
    guard version.author == phone, let hubs = onlyPlainDevice.flatMap({ counters[$0] }) else {
      return false
    }
    return hubs <= (copy.id.modified + Timestamp.coarsestStep).counter
  }

  /// Whether a concurrent version could have taken one's place on the phone, and have led to the copy.
  private func hasRival(_ version: Version, on phone: Device, before copy: Version.ID) -> Bool {
    // It is enough to beat a successor, and by a slow clock that can be older.
    let oldest =
      graph.nodes.keys.filter {
        $0.modified < version.id.modified && graph.ancestors(of: [$0]).contains(version.id)
      }.min() ?? version.id
    return graph.versions.contains { other in
      let couldWin =
        other.id.modified >= oldest.modified
        || other.vector?.covers(version.vector ?? [:]) == true
      guard couldWin, !other.isKnownOnlyAsCopy(madeOn: phone),
        !graph.areInLine(other.id, version.id)
      else { return false }
      let earlier = (graph.bases(of: [other.id], [version.id]) + [version.id]).map(content)
      guard !graph.gaps.contains(other.id), let rival = content(of: other.id),
        let result = content(of: copy),
        !earlier.contains(nil)
      else { return true }
      return !Fork.content(result, hasNothingThatIsNewIn: rival, since: earlier.compactMap { $0 })
    }
  }
}

extension Version {
  /// One with no author was replaced under its name before it was looked up, and can be another device's.
  fileprivate func isKnownOnlyAsCopy(madeOn device: Device) -> Bool {
    vector == nil && !author.isEmpty && notes.copiedAt?[device] != nil
  }
}
