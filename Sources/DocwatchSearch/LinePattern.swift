import CPCRE2
import DocwatchSystem

/// A regular expression of PCRE2, for lines of Unicode text. For one thread at a time.
package final class LinePattern {
  /// In kibibytes, for going back within one line.
  private static let heapLimit: UInt32 = 64 << 10

  private let pattern: BytePath
  private let code: OpaquePointer
  private let result: OpaquePointer?
  private let context: OpaquePointer? = pcre2_match_context_create_8(nil)

  package init(_ pattern: BytePath, isLiteral: Bool, ignoresCase: Bool) throws(DocwatchError) {
    let options =
      PCRE2_UTF | (isLiteral ? PCRE2_LITERAL : PCRE2_UCP) | (ignoresCase ? PCRE2_CASELESS : 0)
    var (failure, offset): (Int32, Int) = (0, 0)
    guard
      let code = pcre2_compile_8(
        pattern.bytes + [0], pattern.bytes.count, options, &failure, &offset, nil)
    else {
      throw DocwatchError(
        .undecodable, cannot: "search for", pattern,
        "\(Self.message(failure)), at byte \(offset); -F takes it as plain text")
    }
    self.pattern = pattern
    self.code = code
    result = pcre2_match_data_create_8(1, nil)
    pcre2_set_heap_limit_8(context, Self.heapLimit)
    // Where this fails, the pattern is interpreted.
    pcre2_jit_compile_8(code, PCRE2_JIT_COMPLETE)
  }

  deinit {
    pcre2_match_data_free_8(result)
    pcre2_match_context_free_8(context)
    pcre2_code_free_8(code)
  }

  /// Bytes that are not UTF-8 count as U+FFFD.
  package func matches(_ text: [UInt8], _ line: Range<Int>) throws(DocwatchError) -> Bool {
    var status = match(text[line])
    if (PCRE2_ERROR_UTF8_ERR21...PCRE2_ERROR_UTF8_ERR1).contains(status) {
      status = match(ArraySlice(String(decoding: text[line], as: UTF8.self).utf8))
    }
    guard status >= PCRE2_ERROR_NOMATCH else {
      throw DocwatchError(
        .tooLarge, cannot: "search for", pattern,
        "\(Self.message(status)) on a line; make the pattern simpler")
    }
    return status != PCRE2_ERROR_NOMATCH
  }

  private func match(_ line: ArraySlice<UInt8>) -> Int32 {
    line.withUnsafeBufferPointer { line in
      let status = pcre2_match_8(code, line.baseAddress, line.count, 0, 0, result, context)
      guard status == PCRE2_ERROR_JIT_STACKLIMIT else { return status }
      return pcre2_match_8(code, line.baseAddress, line.count, 0, PCRE2_NO_JIT, result, context)
    }
  }

  private static func message(_ failure: Int32) -> String {
    String(unsafeUninitializedCapacity: 256) {
      max(Int(pcre2_get_error_message_8(failure, $0.baseAddress, $0.count)), 0)
    }
  }
}
