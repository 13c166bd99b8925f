import FoundationEssentials

/// A 64-bit hash that is the same in every process and release, for use in file names.
/// It tells versions apart; it is no defence against a forger.
package struct Fingerprint: Hashable, Sendable, CustomStringConvertible {
  package let value: UInt64

  package init(value: UInt64) {
    self.value = value
  }

  package init(words: UInt64...) {
    value = words.reduce(0, Self.mix)
  }

  package init(_ content: some ContiguousBytes) {
    value = content.withUnsafeBytes { bytes in
      var state = UInt64(bytes.count)
      let whole = bytes.count & ~7
      for offset in stride(from: 0, to: whole, by: 8) {
        let word = bytes.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
        state = Self.mix(state, UInt64(littleEndian: word))
      }
      return Self.mix(state, bytes[whole...].reduce(0) { $0 << 8 | UInt64($1) })
    }
  }

  /// As a database holds it.
  package var stored: Int { Int(truncatingIfNeeded: value) }

  /// Sixteen hexadecimal digits.
  package var description: String {
    let digits = String(value, radix: 16)
    return String(repeating: "0", count: 16 - digits.utf8.count) + digits
  }

  private static func mix(_ state: UInt64, _ word: UInt64) -> UInt64 {
    var mixed = (state &+ 0x9E37_79B9_7F4A_7C15) ^ word
    mixed = (mixed ^ (mixed >> 32)) &* 0xBF58_476D_1CE4_E5B9
    mixed = (mixed ^ (mixed >> 29)) &* 0x94D0_49BB_1331_11EB
    return mixed ^ (mixed >> 32)
  }
}
