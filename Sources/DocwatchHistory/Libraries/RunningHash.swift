import CSodium
import FoundationEssentials

/// The `ContentHash` of some bytes that come in pieces.
struct RunningHash: ~Copyable {
  private static let stateSize: Int = crypto_generichash_blake2b_statebytes()

  /// libsodium wants it aligned to 64 bytes.
  private let state: UnsafeMutableRawPointer = .allocate(byteCount: stateSize, alignment: 64)

  init() {
    _ = ContentHash.setUp
    crypto_generichash_blake2b_init(OpaquePointer(state), nil, 0, ContentHash.length)
  }

  deinit { state.deallocate() }

  mutating func add(_ piece: Data) {
    piece.withUnsafeBytes {
      _ = crypto_generichash_blake2b_update(
        OpaquePointer(state), $0.assumingMemoryBound(to: UInt8.self).baseAddress, UInt64($0.count))
    }
  }

  /// Of the bytes so far. More can follow.
  var value: ContentHash {
    let copy = RunningHash()
    copy.state.copyMemory(from: state, byteCount: Self.stateSize)
    var digest = [UInt8](repeating: 0, count: ContentHash.length)
    crypto_generichash_blake2b_final(OpaquePointer(copy.state), &digest, ContentHash.length)
    return ContentHash(stored: Data(digest))
  }
}
