import Glibc

/// How many bytes two texts start with alike, and how many they end with alike. The two can overlap: `aa`
/// and `aaa` share two bytes at either end.
package struct CommonEnds {
  package let prefix: Int
  package let suffix: Int
  /// The length of the shorter text.
  package let limit: Int

  /// As much of the suffix as is no part of the prefix.
  package var suffixAfterPrefix: Int { min(suffix, limit - prefix) }

  package init(_ first: String, _ second: String) {
    var (first, second) = (first, second)
    let limit = min(first.utf8.count, second.utf8.count)
    self.limit = limit
    (prefix, suffix) = first.withUTF8 { left in
      second.withUTF8 { right in
        guard let one = left.baseAddress, let other = right.baseAddress else { return (0, 0) }
        return (
          Self.matchLength(upTo: limit) { memcmp(one + $0, other + $0, $1) == 0 },
          Self.matchLength(upTo: limit) {
            memcmp(one + left.count - $0 - $1, other + right.count - $0 - $1, $1) == 0
          }
        )
      }
    }
  }

  /// Compares in blocks that get smaller, as this runs at each keystroke.
  private static func matchLength(upTo limit: Int, matches: (_ offset: Int, _ count: Int) -> Bool)
    -> Int
  {
    var length = 0
    for block in [1 << 16, 1 << 8, 1] {
      while length + block <= limit, matches(length, block) { length += block }
    }
    return length
  }
}
