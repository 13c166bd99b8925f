/// Walks from versions to their parents, and on to those versions' parents.
struct Ancestry {
  private let numbering: VersionSet.Numbering
  private let parents: [[Int]]

  init(_ numbering: VersionSet.Numbering, parents: (Version.ID) -> [Version.ID]) {
    self.numbering = numbering
    self.parents = numbering.ids.map { parents($0).compactMap { numbering.numbers[$0] } }
  }

  /// With the versions themselves.
  func reached(from ids: [Version.ID]) -> VersionSet {
    var seen = VersionSet([], in: numbering)
    walk(from: ids, marking: &seen)
    return seen
  }

  /// The same, the nearest first.
  func reachedInOrder(from ids: [Version.ID], avoiding avoided: some Sequence<Version.ID>)
    -> [Version.ID]
  {
    var seen = VersionSet(avoided, in: numbering)
    return ids + walk(from: ids, marking: &seen).map { numbering.ids[$0] }
  }

  /// Returns those that it has marked beyond the start.
  @discardableResult
  private func walk(from ids: [Version.ID], marking seen: inout VersionSet) -> ArraySlice<Int> {
    var found = ids.compactMap { numbering.numbers[$0] }
    let start = found.count
    var index = 0
    for number in found { seen[number] = true }
    while index < found.count {
      for parent in parents[found[index]] where !seen[parent] {
        seen[parent] = true
        found.append(parent)
      }
      index += 1
    }
    return found[start...]
  }
}
