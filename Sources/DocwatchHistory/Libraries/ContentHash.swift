import CSodium
import FoundationEssentials

/// The BLAKE2b-256 of some content, as `b2sum -l 256` prints it.
///
/// `sodium_init` is not called. All that it would do for this hash is to put code for AVX2 in the place of the portable code,
/// and on an AMD EPYC that takes nearly twice as long.
package struct ContentHash: Hashable, Comparable, Sendable, CustomStringConvertible {
  static let length: Int = 32

  /// Numbers, since sync compares and looks up many thousands of hashes for one merge.
  private let high: UInt128
  private let low: UInt128

  package init(of content: Data) {
    var digest = [UInt8](repeating: 0, count: Self.length)
    content.withUnsafeBytes {
      let start = $0.assumingMemoryBound(to: UInt8.self).baseAddress
      _ = crypto_generichash_blake2b(&digest, Self.length, start, UInt64($0.count), nil, 0)
    }
    self.init(stored: Data(digest))
  }

  init(stored bytes: Data) {
    (high, low) = (bytes + Data(count: Self.length)).withUnsafeBytes {
      (
        $0.loadUnaligned(as: UInt128.self).bigEndian,
        $0.loadUnaligned(fromByteOffset: 16, as: UInt128.self).bigEndian
      )
    }
  }

  /// From 64 hexadecimal digits.
  init?(_ digits: String) {
    var (digits, bytes) = (digits, Data(count: Self.length))
    let status = digits.withUTF8 { text in
      text.withMemoryRebound(to: CChar.self) { text in
        bytes.withUnsafeMutableBytes { (bytes: UnsafeMutableRawBufferPointer) -> Int32 in
          guard text.count == 2 * Self.length, let from = text.baseAddress,
            let to = bytes.baseAddress
          else { return -1 }
          return sodium_hex2bin(
            to.assumingMemoryBound(to: UInt8.self), Self.length, from, text.count, nil, nil, nil)
        }
      }
    }
    guard status == 0 else { return nil }
    self.init(stored: bytes)
  }

  var bytes: Data { [high.bigEndian, low.bigEndian].withUnsafeBytes { Data($0) } }

  package var description: String {
    String(unsafeUninitializedCapacity: 2 * Self.length + 1) { digits in
      digits.withMemoryRebound(to: CChar.self) { digits in
        guard let start = digits.baseAddress else { return 0 }
        sodium_bin2hex(start, digits.count, [UInt8](bytes), Self.length)
        return 2 * Self.length
      }
    }
  }

  package static func < (left: ContentHash, right: ContentHash) -> Bool {
    (left.high, left.low) < (right.high, right.low)
  }
}
