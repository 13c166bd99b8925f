extension String {
  /// The cost of a comparison grows with the product of the lengths.
  private static let longestWord: Int = 200

  /// The word that was probably meant: the only one that starts with this, or else the nearest
  /// within about one slip in three letters.
  package func closest(in words: [String]) -> String? {
    let typed = bareLetters
    guard (1...Self.longestWord).contains(typed.count) else { return nil }
    let completions = words.filter { $0.bareLetters.starts(with: typed) }
    if completions.count == 1 { return completions[0] }
    return words.map { (word: $0, distance: typed.slips(to: $0.bareLetters)) }
      .filter { $0.distance <= (typed.count + 1) / 3 }
      .min { $0.distance < $1.distance }?.word
  }

  /// In lower case, and without an option's dashes, which would make any two options look alike.
  private var bareLetters: [UInt8] { Array(lowercased().utf8.drop { $0 == UInt8(ascii: "-") }) }
}

extension [UInt8] {
  /// How many letters must be added, dropped, replaced or swapped with the next to give `other`.
  package func slips(to other: [UInt8]) -> Int {
    var (earlier, previous) = ([Int](), [Int](0...other.count))
    for row in indices {
      var current = [row + 1]
      for column in other.indices {
        let replaced = previous[column] + (self[row] == other[column] ? 0 : 1)
        var best = Swift.min(replaced, previous[column + 1] + 1, current[column] + 1)
        if row > 0, column > 0, self[row] == other[column - 1], self[row - 1] == other[column] {
          best = Swift.min(best, earlier[column - 1] + 1)
        }
        current.append(best)
      }
      (earlier, previous) = (previous, current)
    }
    return previous[other.count]
  }
}
