import Glibc

// The scans that whole documents pass through. They are this target's only use of pointers, and
// each checks its range first, so that a wrong range cannot read outside it unnoticed.
extension [UInt8] {
  /// The position of the first `byte` in `range`.
  package func position(of byte: UInt8, in range: Range<Int>) -> Int? {
    withBytes(in: range) { buffer in
      guard let start = buffer.baseAddress, let found = memchr(start, Int32(byte), buffer.count)
      else { return nil }
      return range.lowerBound + (UnsafeRawPointer(found) - start)
    }
  }

  /// Whether `range` holds the same bytes as `otherRange` of `other`.
  package func matches(_ range: Range<Int>, _ other: [UInt8], _ otherRange: Range<Int>) -> Bool {
    guard range.count == otherRange.count else { return false }
    return withBytes(in: range) { left in
      other.withBytes(in: otherRange) { right in
        guard let first = left.baseAddress, let second = right.baseAddress else { return true }
        return memcmp(first, second, left.count) == 0
      }
    }
  }

  /// The same as `==`, at full speed in a debug build too.
  package func matches(_ other: [UInt8]) -> Bool {
    matches(indices, other, other.indices)
  }

  /// The number of leading bytes shared with `other`.
  func commonPrefixLength(with other: [UInt8]) -> Int {
    let limit = Swift.min(count, other.count)
    var length = 0
    for step in [4096, 64, 1] {
      while length + step <= limit, matches(length..<length + step, other, length..<length + step) {
        length += step
      }
    }
    return length
  }

  /// A hash of the bytes in `range` that is the same in every process.
  package func hash(of range: Range<Int>) -> UInt64 {
    withBytes(in: range) { buffer in
      var hash = UInt64(buffer.count)
      var offset = 0
      while offset + 8 <= buffer.count {
        hash = mix(hash, buffer.loadUnaligned(fromByteOffset: offset, as: UInt64.self))
        offset += 8
      }
      var tail: UInt64 = 0
      while offset < buffer.count {
        tail = tail << 8 | UInt64(buffer[offset])
        offset += 1
      }
      return mix(hash, tail)
    }
  }

  /// An `ArraySlice` would do, but for counting references to the array for every line.
  @inline(__always)
  private func withBytes<Result>(in range: Range<Int>, _ body: (UnsafeRawBufferPointer) -> Result)
    -> Result
  {
    precondition(range.lowerBound >= 0 && range.upperBound <= count)
    return withUnsafeBytes { body(UnsafeRawBufferPointer(rebasing: $0[range])) }
  }
}

/// Folds `value` into `hash`.
@inlinable package func mix(_ hash: UInt64, _ value: UInt64) -> UInt64 {
  let product = (hash &* 31 ^ value ^ 0xA076_1D64_78BD_642F)
    .multipliedFullWidth(by: 0x9E37_79B9_7F4A_7C15)
  return product.high ^ product.low
}
