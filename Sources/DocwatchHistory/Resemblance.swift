import FoundationEssentials

/// How far apart two contents are, in linear time.
enum Resemblance {
  /// The number of pairs of neighbouring words that one has and the other lacks. It is 0 only for
  /// equal contents, and does not depend on how long a changed word or line is.
  static func distance(_ first: Data, _ second: Data) -> Int {
    if first == second { return 0 }
    let (first, second) = ([UInt8](first), [UInt8](second))
    let shorter = min(first.count, second.count)
    var start = commonLength(limit: shorter) { first[$0] == second[$0] }
    var end = commonLength(limit: shorter - start) {
      first[(first.count - $0.upperBound)..<(first.count - $0.lowerBound)]
        == second[(second.count - $0.upperBound)..<(second.count - $0.lowerBound)]
    }
    // The pairs around the change need the words on either side of it, whole.
    for _ in 0..<3 {
      start = first[..<start].lastIndex(where: isSeparator) ?? 0
      end =
        first.count
        - (first[(first.count - end)...].firstIndex(where: isSeparator) ?? first.count - 1) - 1
    }
    var balance = Balance(capacity: max(first.count, second.count) - start - end)
    balance.add(first[start..<(first.count - end)], sign: 1)
    balance.add(second[start..<(second.count - end)], sign: -1)
    return max(1, balance.counts.reduce(0) { $0 + Int(abs($1)) })
  }

  /// Counts pairs by their hash. Collisions can only hide a few of very many differences.
  private struct Balance {
    var counts: [Int32]

    init(capacity: Int) {
      counts = Array(repeating: 0, count: min(max(capacity, 4096), 1 << 20))
    }

    mutating func add(_ bytes: ArraySlice<UInt8>, sign: Int32) {
      var (previous, word): (UInt64, UInt64) = (0, 0)
      for byte in bytes {
        word = (word ^ UInt64(byte) &+ 1) &* 0x100_0000_01B3
        guard isSeparator(byte) else { continue }
        count(previous, word, sign)
        (previous, word) = (word, 0)
      }
      count(previous, word, sign)
    }

    private mutating func count(_ previous: UInt64, _ word: UInt64, _ sign: Int32) {
      let hash = ((previous &* 0x9E37_79B9_7F4A_7C15) ^ word) &* 0xBF58_476D_1CE4_E5B9
      counts[Int(hash >> 32) % counts.count] += sign
    }
  }

  private static func isSeparator(_ byte: UInt8) -> Bool {
    byte <= UInt8(ascii: " ") || byte == UInt8(ascii: ",") || byte == UInt8(ascii: ":")
  }

  private static func commonLength(limit: Int, matches: (Range<Int>) -> Bool) -> Int {
    var length = 0
    for step in [4096, 64, 1] {
      while length + step <= limit, matches(length..<(length + step)) { length += step }
    }
    return length
  }
}
