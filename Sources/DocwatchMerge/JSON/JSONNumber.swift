/// A number as it is spelled. Comparisons are exact at any size: `1.0` is `1`, and `10e-1` too.
package struct JSONNumber: Sendable, Equatable {
  package let spelling: String

  /// The spelling must follow JSON's grammar.
  package init(_ spelling: String) {
    self.spelling = spelling
  }

  package static func == (left: JSONNumber, right: JSONNumber) -> Bool {
    left.spelling == right.spelling || left.reduced == right.reduced
  }

  /// The number as an integer, if it is one and fits.
  package func integer<Integer: FixedWidthInteger>(as type: Integer.Type) -> Integer? {
    if let plain = Integer(spelling) { return plain }
    let (digits, exponent) = reduced
    guard (0...Integer.bitWidth).contains(exponent) else { return nil }
    return Integer(
      String(decoding: digits, as: UTF8.self) + String(repeating: "0", count: exponent))
  }

  var digest: UInt64 {
    let (digits, exponent) = reduced
    return mix(digits.hash(of: digits.indices), UInt64(truncatingIfNeeded: exponent))
  }

  /// The sign and the significant digits, and the power of ten that they are multiplied by.
  private var reduced: (digits: [UInt8], exponent: Int) {
    let zero = UInt8(ascii: "0")
    var digits: [UInt8] = []
    var (exponent, isFraction) = (0, false)
    for (offset, byte) in spelling.utf8.enumerated() {
      if byte | 0x20 == UInt8(ascii: "e") {
        guard let power = Int32(Substring(spelling.utf8.dropFirst(offset + 1))) else {
          return (Array(spelling.utf8), 0)
        }
        exponent += Int(power)
        break
      } else if byte == UInt8(ascii: ".") {
        isFraction = true
      } else if byte >= zero {
        if byte != zero || !digits.isEmpty { digits.append(byte) }
        if isFraction { exponent -= 1 }
      }
    }
    guard !digits.isEmpty else { return ([zero], 0) }
    while digits.last == zero {
      digits.removeLast()
      exponent += 1
    }
    return (
      spelling.utf8.first == UInt8(ascii: "-") ? [UInt8(ascii: "-")] + digits : digits, exponent
    )
  }
}
