import FoundationEssentials
import Glibc

/// An encoding that is not Unicode, such as Windows-1252. The C library converts it.
struct LegacyEncoding {
  struct Failure: Error, CustomStringConvertible {
    let description: String
  }

  let encoding: String.Encoding

  private var name: String { encoding.ianaName ?? "\(encoding)" }

  func decode(_ file: [UInt8]) throws(Failure) -> [UInt8] {
    try convert(file, from: name, to: "UTF-8") { "The byte at offset \($0) is not valid \(name)." }
  }

  func encode(_ text: [UInt8]) throws(Failure) -> [UInt8] {
    try convert(text, from: "UTF-8", to: name) {
      "\(name) cannot hold the character at offset \($0)."
    }
  }

  private func convert(
    _ bytes: consuming [UInt8], from source: String, to target: String,
    problem: (_ offset: Int) -> String
  ) throws(Failure) -> [UInt8] {
    let converter = iconv_open(target, source)
    guard converter != iconv_t(bitPattern: -1) else {
      throw Failure(description: "This system cannot convert \(name).")
    }
    defer { iconv_close(converter) }
    var output = [UInt8](repeating: 0, count: 4 * bytes.count + 8)
    var (unread, room) = (bytes.count, output.count)
    bytes.withUnsafeMutableBytes { input in
      output.withUnsafeMutableBytes { output in
        var (from, to) = (
          input.bindMemory(to: CChar.self).baseAddress,
          output.bindMemory(to: CChar.self).baseAddress
        )
        _ = iconv(converter, &from, &unread, &to, &room)
      }
    }
    guard unread == 0 else { throw Failure(description: problem(bytes.count - unread)) }
    return output.dropLast(room)
  }
}
