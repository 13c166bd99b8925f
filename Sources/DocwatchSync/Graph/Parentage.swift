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
  private static let deliveryTime: Duration = .seconds(3)

  private let nodes: [Version.ID: Version]
  private(set) var parents: [Version.ID: [Version.ID]] = [:]
  /// The versions that may have more ancestors than are known.
  private(set) var gaps: Set<Version.ID> = []

  init(of nodes: [Version.ID: Version], _ counters: CounterIndex) {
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
      parents[node.id] = found.filter { nodes[$0] != nil }
    }
    for (id, original) in gaps.compactMap({ id in original(of: id).map { (id, $0) } }) + misdated()
    {
      parents[id]?.append(original)
      gaps.remove(id)
    }
  }

  /// Syncthing sets a file's time only after it has delivered it. Whoever reads it in between finds a known content
  /// with a later time and no author. That is no new version, unless it can be the undoing of a later save. Nor is a save to which its
  /// daemon has given a new time, and which was replaced before that daemon looked again.
  private func original(of id: Version.ID) -> Version.ID? {
    guard let node = nodes[id], !node.isExact,
      let original = nodes.keys.filter({ $0.hash == id.hash && $0 < id }).max().flatMap({
        nodes[$0]
      }),
      original.isExact
    else { return nil }
    if id.modified - original.id.modified < Self.deliveryTime {
      return ["", original.author].contains(node.author) ? original.id : nil
    }
    guard node.author.isEmpty else { return nil }
    // A conflict copy is delivered in the same way, at any time after the loss.
    if node.notes.hasLost { return original.notes.hasLost ? original.id : nil }
    return parents.contains { $0.key < id && $0.value.contains(original.id) } ? nil : original.id
  }

  /// The versions that are a known save with another version's time, each with that save. Syncthing reads a file's time
  /// before its content, so a save can come in between. And it sets a time that has changed elsewhere with no look at the file.
  private func misdated() -> [(Version.ID, Version.ID)] {
    let sameTime = Dictionary(grouping: nodes.keys.filter { $0.hash != nil }, by: \.modified)
    return sameTime.filter { $0.value.count > 1 && !$0.key.isCoarse }.flatMap(\.value).compactMap {
      id in
      guard nodes[id]?.isExact == false else { return nil }
      let saves = nodes.keys.filter {
        $0.hash == id.hash && id.modified - $0.modified < Self.deliveryTime
          && nodes[$0]?.isExact == true
      }
      return saves.min().map { (id, $0) }
    }
  }
}
