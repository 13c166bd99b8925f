import FoundationEssentials

/// The frame for a base with some bytes after it, made without the base. zstd would have to hold all of that and search
/// it, only to find that it is there again. The layout is that of RFC 8878, sections 3.1.1 to 3.1.1.3.2.
extension Compressor {
  /// The frame needs three blocks that each copy at least 131 bytes.
  static let smallestBase: Int = 1024
  private static let largestBlock: Int = 128 << 10

  /// As `compress(base + tail, against: base)`.
  func compress(_ tail: Data, afterBaseOf size: Int) throws -> Data {
    let blocks = Self.blocks(of: try compress(tail))
    // Those blocks may say "at the same distance as before", and the copying of the base changes what that means. If they
    // do, they take bytes from a base of zeros or from one of ones, and one of the two trials fails.
    let isSound = try [0x00, 0xFF].allSatisfy { (byte: UInt8) in
      let base = Data(repeating: byte, count: tail.count + Self.smallestBase)
      var result = Data()
      let frame = Self.start(copying: base.count, then: tail.count) + blocks
      try expand(frame, against: base, size: base.count + tail.count, into: &result)
      return result.suffix(tail.count) == tail
    }
    return Self.start(copying: size, then: tail.count)
      + (isSound ? blocks : Self.rawBlocks(of: tail))
  }

  /// A frame without its header. It has no checksum and names no dictionary.
  private static func blocks(of frame: Data) -> Data {
    let descriptor = frame[frame.startIndex + 4]
    let isOneSegment = descriptor & 0x20 != 0
    let sizeLength = [isOneSegment ? 1 : 0, 2, 4, 8][Int(descriptor >> 6)]
    return frame.dropFirst(5 + (isOneSegment ? 0 : 1) + sizeLength)
  }

  /// The header, and the blocks that copy the base.
  private static func start(copying size: Int, then rest: Int) -> Data {
    // The magic number; one segment, with its size in four bytes.
    var frame = Data([0x28, 0xB5, 0x2F, 0xFD, 0xA0]) + littleEndian(size + rest, length: 4)
    let count = max(3, (size + largestBlock - 1) / largestBlock)
    for index in 0..<count {
      // A length less 3, and a distance plus 3, are each coded as their highest bit and the bits below that.
      let (length, distance) = (size * (index + 1) / count - size * index / count - 3, size + 3)
      let (lengthBits, distanceBits) = (highestBit(of: length), highestBit(of: distance))
      // The distance's own highest bit marks the end of the stream.
      let stream = littleEndian(
        distance << lengthBits | (length - 1 << lengthBits),
        length: (lengthBits + distanceBits) / 8 + 1)
      // No literals; one sequence; its three codes given as they are.
      let body = Data([0, 1, 0x54, 0, UInt8(distanceBits), UInt8(36 + lengthBits)]) + stream
      frame += littleEndian(body.count << 3 | 0b100, length: 3) + body
    }
    return frame
  }

  private static func rawBlocks(of bytes: Data) -> Data {
    var (blocks, rest) = (Data(), bytes[...])
    while !rest.isEmpty {
      let block = rest.prefix(largestBlock)
      rest = rest.dropFirst(block.count)
      blocks += littleEndian(block.count << 3 | (rest.isEmpty ? 1 : 0), length: 3) + block
    }
    return blocks
  }

  private static func highestBit(of number: Int) -> Int {
    Int.bitWidth - 1 - number.leadingZeroBitCount
  }

  private static func littleEndian(_ number: Int, length: Int) -> Data {
    Data((0..<length).map { UInt8(truncatingIfNeeded: number >> (8 * $0)) })
  }
}
