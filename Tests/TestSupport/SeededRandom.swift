import Foundation

/// A repeatable generator (SplitMix64) for random tests.
package struct SeededRandom: RandomNumberGenerator, Sendable {
  private var state: UInt64

  package init(seed: UInt64) {
    state = seed
  }

  /// Starts from `DOCWATCH_SEED` and prints it. Without one, a long run takes a fresh seed, and an
  /// ordinary run always the same, so that its result depends on the code alone.
  package init(test: String = #function) {
    let environment = ProcessInfo.processInfo.environment
    let given = environment["DOCWATCH_SEED"].flatMap { UInt64($0) }
    state = given ?? (environment["DOCWATCH_ROUNDS"] == nil ? 1 : .random(in: 0...999_999_999))
    print("\(test): DOCWATCH_SEED=\(state)")
    // A crash is not to take the seed with it.
    fflush(nil)
  }

  package mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    var mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
    mixed = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
    return mixed ^ (mixed >> 31)
  }

  /// A number in `0..<limit`.
  package mutating func below(_ limit: Int) -> Int {
    Int.random(in: 0..<limit, using: &self)
  }

  /// One of the `choices`, which must not be empty.
  package mutating func pick<Element>(_ choices: [Element]) -> Element {
    choices[below(choices.count)]
  }
}

/// How often a random test repeats: `usual`, unless a long run has set `DOCWATCH_ROUNDS`.
package func rounds(_ usual: Int) -> Int {
  ProcessInfo.processInfo.environment["DOCWATCH_ROUNDS"].flatMap { Int($0) } ?? usual
}
