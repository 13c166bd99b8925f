import DocwatchSystem

/// Each version's parents, which come from:
///
/// | Source          | Example                                         | Is that all its ancestry? |
/// |-----------------|-------------------------------------------------|---------------------------|
/// | Its author      | Docwatch has saved it over `v`                  | Yes                       |
/// | One counter     | The phone's `{A:5, P:9}` follows `{A:5}`        | Yes                       |
/// | Several         | `{A:5, B:7, P:9}` comes some way after `{A:5}`  | No: a gap                 |
/// | Nothing         | A conflict copy that a phone has made           | No: a gap                 |
///
/// The winner of a conflict gets the loser's counters with the next save on the loser's device. So that one
/// vector covers another proves nothing: a counter leads only to the version that has that very counter,
/// and not to one that has lost, whose device may have used the counter again.
struct Parentage {
  /// Only Docwatch gets a save out sooner, and it would tell of that.
  private static let fastestUntoldSave: Duration = .seconds(3)

  private let nodes: [Version.ID: Version]
  private(set) var parents: [Version.ID: [Version.ID]] = [:]
  /// The versions that may have more ancestors than are known.
  private(set) var gaps: Set<Version.ID> = []

  init(of nodes: [Version.ID: Version], _ numbering: VersionSet.Numbering, _ counters: CounterIndex)
  {
    self.nodes = nodes
    for node in nodes.values {
      var found = node.includes + node.notes.partly
      let after = node.after.flatMap { nodes[$0] }
      let direct = counters.directParent(of: node)
      if let after, node.isExact {
        found.append(after.id)
        // Its author has dropped saves from between the two, and another device knows one of them.
        if let direct, direct.author == node.author, direct.id != after.id, !direct.notes.hasLost {
          found.append(direct.id)
        }
      } else {
        let earlier =
          direct.map { [$0] }
          ?? counters.owners(ofCountersIn: node).filter { !$0.notes.hasLost }
        found += earlier.map(\.id)
        if direct == nil { gaps.insert(node.id) }
      }
      parents[node.id, default: []].add(found.filter { nodes[$0] != nil })
    }
    for (id, original) in originals(numbering) {
      parents[id]?.add([original])
      gaps.remove(id)
    }
  }

  /// The versions that are only a known save under another time, each with that save:
  ///
  /// - Syncthing sets a file's time after it has delivered it, and the file can be read in between.
  /// - It reads a file's time before its content, and a save can come in between.
  /// - It sets a time that has changed elsewhere with no look at the file.
  /// - A daemon's merge, or the new time that it has given, can be replaced before it has looked at the file again.
  private func originals(_ numbering: VersionSet.Numbering) -> [(Version.ID, Version.ID)] {
    let byContent = Dictionary(grouping: numbering.ids, by: \.hash)
    // Vectors can place one that has another version's time, but too early.
    let sharingATime = zip(numbering.ids, numbering.ids.dropFirst())
      .filter { $0.modified == $1.modified && !$0.modified.isCoarse }.flatMap { [$0, $1] }
    lazy var ancestry = Ancestry(numbering) { parents[$0] ?? [] }
    return gaps.union(sharingATime).compactMap { id in
      guard let node = nodes[id], !node.isExact else { return nil }
      let alike = byContent[id.hash, default: []].compactMap { nodes[$0] }
      if let save = nearSave(for: node, among: alike) {
        return ancestry.reached(from: [save]).contains(id) ? nil : (id, save)
      }
      guard gaps.contains(id), let last = alike.last(where: { $0.id < id }) else { return nil }
      return isLateDelivery(node, of: last) ? (id, last.id) : nil
    }
  }

  private func nearSave(for node: Version, among alike: [Version]) -> Version.ID? {
    let near = alike.filter { $0.isExact && node.id.distance(to: $0.id) < Self.fastestUntoldSave }
    if near.isEmpty { return nil }
    // A copy tells only who has made it. Once another version includes it, that is not worth a gap in each later merge.
    let isAnyones =
      node.author.isEmpty
      || node.vector == nil && nodes.values.contains { $0.includes.contains(node.id) }
    let saves = near.filter { isAnyones || $0.author == node.author }
    guard let save = saves.min(by: { node.id.distance(to: $0.id) < node.id.distance(to: $1.id) })
    else { return nil }
    return isAnyones || !mayUndo(node, to: save) ? save.id : nil
  }

  private func isLateDelivery(_ node: Version, of save: Version) -> Bool {
    guard node.author.isEmpty, save.isExact else { return false }
    // A conflict copy is delivered in the same way.
    return node.notes.hasLost ? save.notes.hasLost : !mayUndo(node, to: save)
  }

  /// Whether the save had been built on by then.
  private func mayUndo(_ node: Version, to save: Version) -> Bool {
    parents.contains { $0.key < node.id && $0.value.contains(save.id) }
  }
}
