import CSodium
import FoundationEssentials

/// The BLAKE2b-256 of some content, as `b2sum -l 256` prints it.
package struct ContentHash: Hashable, Comparable, Sendable, CustomStringConvertible {
  private static let length: Int = 32
  /// Lets libsodium choose the fastest code for this processor.
  private static let setUp: Int32 = sodium_init()

  let bytes: Data

  package init(of content: Data) {
    _ = Self.setUp
    var digest = [UInt8](repeating: 0, count: Self.length)
    content.withUnsafeBytes {
      let start = $0.assumingMemoryBound(to: UInt8.self).baseAddress
      _ = crypto_generichash_blake2b(&digest, Self.length, start, UInt64($0.count), nil, 0)
    }
    bytes = Data(digest)
  }

  init(stored bytes: Data) {
    self.bytes = bytes
  }

  package var description: String {
    bytes.map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined()
  }

  package static func < (left: ContentHash, right: ContentHash) -> Bool {
    left.bytes.lexicographicallyPrecedes(right.bytes)
  }
}
