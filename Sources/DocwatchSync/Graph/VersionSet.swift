/// Some of one graph's versions, oldest first. A step works out hundreds of such sets, so each is a row of flags, and
/// combining two hashes nothing.
struct VersionSet: Sequence, Equatable {
  /// Gives each of a graph's versions its place in the row.
  final class Numbering {
    let ids: [Version.ID]
    let numbers: [Version.ID: Int]

    init(_ ids: some Sequence<Version.ID>) {
      self.ids = ids.sorted()
      numbers = Dictionary(uniqueKeysWithValues: zip(self.ids, 0...))
    }
  }

  private let numbering: Numbering
  private var flags: [Bool]

  /// Leaves out the versions that have no number.
  init(_ ids: some Sequence<Version.ID>, in numbering: Numbering) {
    self.numbering = numbering
    flags = Array(repeating: false, count: numbering.ids.count)
    for id in ids { numbering.numbers[id].map { flags[$0] = true } }
  }

  var count: Int { flags.count { $0 } }

  subscript(number: Int) -> Bool {
    get { flags[number] }
    set { flags[number] = newValue }
  }

  func makeIterator() -> some IteratorProtocol<Version.ID> {
    flags.indices.lazy.filter { [flags] in flags[$0] }.map { [numbering] in numbering.ids[$0] }
      .makeIterator()
  }

  func contains(_ id: Version.ID) -> Bool { numbering.numbers[id].map { flags[$0] } == true }

  func isSuperset(of ids: [Version.ID]) -> Bool { ids.allSatisfy(contains) }

  func isDisjoint(with other: VersionSet) -> Bool { !intersection(other).flags.contains(true) }

  func union(_ other: VersionSet) -> VersionSet { combined(with: other) { $0 || $1 } }

  func intersection(_ other: VersionSet) -> VersionSet { combined(with: other) { $0 && $1 } }

  func subtracting(_ other: VersionSet) -> VersionSet { combined(with: other) { $0 && !$1 } }

  func symmetricDifference(_ other: VersionSet) -> VersionSet { combined(with: other, by: !=) }

  static func == (first: VersionSet, second: VersionSet) -> Bool { first.flags == second.flags }

  private func combined(with other: VersionSet, by rule: (Bool, Bool) -> Bool) -> VersionSet {
    precondition(numbering === other.numbering, "The sets are of two graphs.")
    var result = self
    for number in flags.indices { result.flags[number] = rule(flags[number], other.flags[number]) }
    return result
  }
}
