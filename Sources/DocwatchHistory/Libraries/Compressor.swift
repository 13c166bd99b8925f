import CZstd
import DocwatchSystem
import FoundationEssentials

/// zstd, with an earlier version as the dictionary. For one thread at a time.
final class Compressor {
  private let compressing: OpaquePointer? = ZSTD_createCCtx()
  private let expanding: OpaquePointer? = ZSTD_createDCtx()

  /// zstd's smallest and, on 32-bit machines, largest window, as powers of two.
  private static let windowLogs: ClosedRange<Int> = 10...30

  deinit {
    ZSTD_freeCCtx(compressing)
    ZSTD_freeDCtx(expanding)
  }

  func compress(_ content: Data, against base: Data = Data()) throws -> Data {
    ZSTD_CCtx_reset(compressing, ZSTD_reset_session_and_parameters)
    if !base.isEmpty {
      // The window has to reach back over the whole base, and only the long-distance matcher finds
      // what lies far back in it.
      let needed = Int.bitWidth - (base.count + content.count).leadingZeroBitCount
      let windowLog = min(max(needed, Self.windowLogs.lowerBound), Self.windowLogs.upperBound)
      ZSTD_CCtx_setParameter(compressing, ZSTD_c_windowLog, Int32(windowLog))
      ZSTD_CCtx_setParameter(compressing, ZSTD_c_enableLongDistanceMatching, 1)
    }
    var packed = Data(count: ZSTD_compressBound(content.count))
    try Self.convert(content, base, into: &packed) {
      ZSTD_CCtx_refPrefix(compressing, $2.baseAddress, $2.count)
      return ZSTD_compress2(compressing, $0.baseAddress, $0.count, $1.baseAddress, $1.count)
    }
    return packed
  }

  /// Reuses the memory of `content`, since fresh pages cost more than expanding a delta.
  func expand(_ packed: Data, against base: Data, size: Int, into content: inout Data) throws {
    let stated = packed.withUnsafeBytes { ZSTD_getFrameContentSize($0.baseAddress, $0.count) }
    guard stated == size else { throw Refusal.damagedContent }
    ZSTD_DCtx_reset(expanding, ZSTD_reset_session_and_parameters)
    content.count = size
    try Self.convert(packed, base, into: &content) {
      ZSTD_DCtx_refPrefix(expanding, $2.baseAddress, $2.count)
      return ZSTD_decompressDCtx(expanding, $0.baseAddress, $0.count, $1.baseAddress, $1.count)
    }
  }

  private static func convert(
    _ input: Data, _ base: Data, into output: inout Data,
    _ call: (UnsafeMutableRawBufferPointer, UnsafeRawBufferPointer, UnsafeRawBufferPointer) -> Int
  ) throws {
    let length = output.withUnsafeMutableBytes { output in
      input.withUnsafeBytes { input in base.withUnsafeBytes { call(output, input, $0) } }
    }
    guard ZSTD_isError(length) == 0 else {
      throw Refusal(.damaged, "zstd says: \(String(cString: ZSTD_getErrorName(length)))")
    }
    output.count = length
  }
}

extension Refusal {
  static let damagedContent: Refusal = Refusal(.damaged, "the stored content is damaged")
}
