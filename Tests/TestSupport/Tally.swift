/// Counts the faults and the kinds of operation in a random test, so that the test fails if its
/// seed or its odds have left one out. Count a kind when it has happened, not when it is chosen.
package final class Tally<Kind: Hashable> {
  private let expected: [Kind]
  private var counts: [Kind: Int] = [:]

  package init(expecting kinds: some Sequence<Kind>) {
    expected = Array(kinds)
  }

  /// Expects every case.
  package convenience init() where Kind: CaseIterable {
    self.init(expecting: Kind.allCases)
  }

  package func count(_ kind: Kind, if hasHappened: Bool = true) {
    if hasHappened { counts[kind, default: 0] += 1 }
  }

  /// Prints the counts, and throws if one is zero.
  package func requireEveryKind(test: String = #function) throws {
    print("\(test): " + expected.map { "\($0) \(counts[$0] ?? 0)" }.joined(separator: ", "))
    let missing = expected.filter { counts[$0] == nil }.map { "\($0)" }
    guard missing.isEmpty else {
      throw TestFailure("These never occurred in \(test): \(missing.joined(separator: ", "))")
    }
  }
}
