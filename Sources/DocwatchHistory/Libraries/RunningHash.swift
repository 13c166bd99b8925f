import CSodium
import FoundationEssentials

/// The `ContentHash` of some bytes that come in pieces.
struct RunningHash: Sendable {
  private var state: [UInt8] = Array(repeating: 0, count: crypto_generichash_blake2b_statebytes())

  init() {
    withState { crypto_generichash_blake2b_init($0, nil, 0, ContentHash.length) }
  }

  mutating func add(_ piece: Data) {
    piece.withUnsafeBytes { bytes in
      let start = bytes.assumingMemoryBound(to: UInt8.self).baseAddress
      withState { crypto_generichash_blake2b_update($0, start, UInt64(bytes.count)) }
    }
  }

  /// Of the bytes so far. More can follow.
  var value: ContentHash {
    var (copy, digest) = (self, [UInt8](repeating: 0, count: ContentHash.length))
    copy.withState { crypto_generichash_blake2b_final($0, &digest, ContentHash.length) }
    return ContentHash(stored: Data(digest))
  }

  /// libsodium wants it aligned to 64 bytes, which an array is not.
  private mutating func withState(_ call: (OpaquePointer) -> Int32) {
    withUnsafeTemporaryAllocation(byteCount: state.count, alignment: 64) { aligned in
      aligned.copyBytes(from: state)
      _ = aligned.baseAddress.map { call(OpaquePointer($0)) }
      state = Array(aligned)
    }
  }
}
