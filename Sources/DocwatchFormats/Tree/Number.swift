import DocwatchMerge

/// A number in JSON's grammar. Comparisons are exact at any size: `1.0` is `1`, and `10e-1` too.
struct Number: Equatable {
  /// The sign and the significant digits.
  private var digits: [UInt8] = []
  /// The power of ten that they are multiplied by.
  private var exponent: Int = 0

  init(_ spelling: ArraySlice<UInt8>) {
    var digits: [UInt8] = []
    exponent = Self.reduce(spelling) { digits.append($0) }
    self.digits = digits
  }

  /// The same for numbers that are equal.
  static func digest(of text: [UInt8], in range: Range<Int>) -> UInt64 {
    var hash: UInt64 = 0
    let exponent = reduce(text[range]) { hash = hash &* 131 &+ UInt64($0) }
    return mix(hash, UInt64(truncatingIfNeeded: exponent))
  }

  /// The number as an integer, if it is one and fits.
  static func integer<Integer: FixedWidthInteger>(_ spelling: ArraySlice<UInt8>) -> Integer? {
    if spelling.count <= 18, spelling.allSatisfy(\.isDigit) {
      return Integer(exactly: spelling.reduce(0) { $0 * 10 + Int($1 & 15) })
    }
    let number = Number(spelling)
    guard (0...Integer.bitWidth).contains(number.exponent) else { return nil }
    let digits = number.digits.isEmpty ? "0" : String(decoding: number.digits, as: UTF8.self)
    return Integer(digits + String(repeating: "0", count: number.exponent))
  }

  /// Gives out the sign and the significant digits, of which zero has none, and returns the exponent.
  private static func reduce(_ spelling: ArraySlice<UInt8>, _ take: (UInt8) -> Void) -> Int {
    var (exponent, zeros, isFraction, hasBegun) = (0, 0, false, false)
    for index in spelling.indices {
      let byte = spelling[index]
      if byte.isDigit {
        if isFraction { exponent -= 1 }
        if byte == "0" {
          if hasBegun { zeros += 1 }
          continue
        }
        if !hasBegun, spelling.first == "-" { take(UInt8(ascii: "-")) }
        for _ in 0..<zeros { take(UInt8(ascii: "0")) }
        take(byte)
        (zeros, hasBegun) = (0, true)
      } else if byte == "." {
        isFraction = true
      } else if byte != "-" {
        let power = Int32(String(decoding: spelling[(index + 1)...], as: UTF8.self))
        // An exponent beyond all reason is compared as it is spelled.
        if power == nil { spelling[index...].forEach(take) }
        exponent += power.map(Int.init) ?? Int(Int32.max)
        break
      }
    }
    return hasBegun ? exponent + zeros : 0
  }
}
