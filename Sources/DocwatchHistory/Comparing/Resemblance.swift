import FoundationEssentials

/// How far apart two contents are, in linear time.
enum Resemblance {
  /// The number of pairs of neighbouring words that one has and the other lacks. It is 0 only for
  /// equal contents, and does not depend on how long a changed word or line is.
  static func distance(_ first: Data, _ second: Data) -> Int {
    if first == second { return 0 }
    let differing = differingStretches(first, second)
    var balance = Balance(
      capacity: differing.reduce(0) { $0 + max($1.first.count, $1.second.count) })
    for (first, second) in differing {
      balance.add([UInt8](first), sign: 1)
      balance.add([UInt8](second), sign: -1)
    }
    return max(1, balance.counts.reduce(0) { $0 + Int(abs($1)) })
  }

  /// The two contents without the long stretches that both have, whose words would only cancel out.
  static func differingStretches(_ first: Data, _ second: Data) -> [(first: Data, second: Data)] {
    var (first, second) = (first, second)
    var differing: [(first: Data, second: Data)] = []
    var (firstGap, secondGap) = (first, second)
    while let (firstStart, secondStart) = nextMatch(first, second) {
      let length = commonLength(first[firstStart...], second[secondStart...])
      if let inner = interior(of: first[firstStart..<(firstStart + length)]) {
        let shift = secondStart - firstStart
        differing.append((firstGap[..<inner.lowerBound], secondGap[..<(inner.lowerBound + shift)]))
        (firstGap, secondGap) = (first[inner.upperBound...], second[(inner.upperBound + shift)...])
      }
      (first, second) = (first[(firstStart + length)...], second[(secondStart + length)...])
    }
    return differing + [(firstGap, secondGap)]
  }

  /// Counts pairs by their hash. Collisions can only hide a few of very many differences.
  private struct Balance {
    var counts: [Int32]

    init(capacity: Int) {
      counts = Array(repeating: 0, count: min(max(capacity, 4096), 1 << 20))
    }

    mutating func add(_ bytes: [UInt8], sign: Int32) {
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

  /// Where the two go on alike, early in both. The search reaches twice as far each time, so it
  /// costs in proportion to what it passes over.
  private static func nextMatch(_ first: Data, _ second: Data) -> (Int, Int)? {
    let length = 32
    var reach = length
    while reach + length <= first.count {
      let anchor = [UInt8](first.dropFirst(reach).prefix(length))
      let window = [UInt8](second.prefix(2 * reach + length))
      let offset = (0..<max(window.count - length + 1, 0)).first { offset in
        window[offset] == anchor[0] && window[offset..<(offset + length)] == anchor[...]
      }
      if let offset { return (first.startIndex + reach, second.startIndex + offset) }
      reach *= 2
    }
    return nil
  }

  private static func commonLength(_ first: Data, _ second: Data) -> Int {
    var length = 0
    for step in [4096, 256, 16] {
      while length + step <= min(first.count, second.count),
        first.dropFirst(length).prefix(step) == second.dropFirst(length).prefix(step)
      {
        length += step
      }
    }
    return length
  }

  /// The stretch without two whole words at each end, which the pairs around a change need.
  private static func interior(of stretch: Data) -> Range<Int>? {
    // `Data` takes many times as long as an array to give up its bytes one by one.
    var rest = [UInt8](stretch)[...]
    for _ in 0..<3 {
      guard let start = rest.firstIndex(where: isSeparator),
        let end = rest.lastIndex(where: isSeparator), start < end
      else { return nil }
      rest = rest[(start + 1)..<end]
    }
    return (stretch.startIndex + rest.startIndex)..<(stretch.startIndex + rest.endIndex)
  }
}
