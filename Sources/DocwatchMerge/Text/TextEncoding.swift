/// Bytes that are not text in any encoding that Docwatch reads.
package struct TextEncodingError: Error, Equatable, CustomStringConvertible {
  /// The position of the first bad byte, from zero.
  package let offset: Int
  /// What else the reader can do.
  package var otherRemedy: String?

  package var description: String {
    "The byte at offset \(offset) is not valid UTF-8, or UTF-16 with a byte-order mark. "
      + "Save the file as UTF-8" + (otherRemedy.map { ", or \($0)." } ?? ".")
  }
}

/// How a file spells its characters.
package enum TextEncoding: Sendable {
  case utf8
  case utf8WithMark
  case utf16LittleEndian
  case utf16BigEndian

  /// The encoding that the byte-order mark of `file` announces.
  package init(of file: some Sequence<UInt8>) {
    let marked: [TextEncoding] = [.utf8WithMark, .utf16LittleEndian, .utf16BigEndian]
    self = marked.first { file.starts(with: $0.mark) } ?? .utf8
  }

  var isUTF16: Bool { self == .utf16LittleEndian || self == .utf16BigEndian }

  private var mark: [UInt8] {
    switch self {
    case .utf8: []
    case .utf8WithMark: [0xEF, 0xBB, 0xBF]
    case .utf16LittleEndian: [0xFF, 0xFE]
    case .utf16BigEndian: [0xFE, 0xFF]
    }
  }

  /// The text of `file` as valid UTF-8, without the mark.
  package func decode(_ file: [UInt8]) throws(TextEncodingError) -> [UInt8] {
    let text = try transcode(file)
    guard !isUTF16 else { return text }
    if self == .utf8, let offset = Self.firstNullOfUnmarkedUTF16(text) {
      throw TextEncodingError(offset: offset)
    }
    do {
      _ = try UTF8Span(validating: text.span)
    } catch {
      throw TextEncodingError(offset: mark.count + error.byteOffsets.lowerBound)
    }
    return text
  }

  /// Like ``decode(_:)``, but lets the bytes of any encoding other than UTF-16 through.
  func transcode(_ file: [UInt8]) throws(TextEncodingError) -> [UInt8] {
    guard isUTF16 else { return self == .utf8 ? file : Array(file.dropFirst(mark.count)) }
    // The mark of little-endian UTF-32 starts like that of UTF-16.
    if file.starts(with: [0xFF, 0xFE, 0, 0]) { throw TextEncodingError(offset: 2) }
    let units = file.dropFirst(mark.count).withUnsafeBytes { bytes in
      (0..<bytes.count / 2).map {
        ordered(bytes.loadUnaligned(fromByteOffset: 2 * $0, as: UInt16.self))
      }
    }
    var text: [UInt8] = []
    let isBroken = Swift.transcode(
      units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: true
    ) { text.append($0) }
    guard !isBroken, file.count.isMultiple(of: 2) else {
      let good = String(decoding: text, as: UTF8.self).utf16.count
      throw TextEncodingError(offset: mark.count + 2 * good)
    }
    return text
  }

  /// The files without their byte-order marks; nil if they cannot be merged as text.
  package static func texts(of files: [[UInt8]], toBeSavedAs target: TextEncoding) -> [[UInt8]]? {
    let texts = files.compactMap { file -> [UInt8]? in
      let encoding = TextEncoding(of: file)
      guard encoding.isUTF16 || file.position(of: 0, in: file.indices) == nil else { return nil }
      // Bytes of an unknown encoding would not survive the conversion to UTF-16.
      return target.isUTF16 ? try? encoding.decode(file) : try? encoding.transcode(file)
    }
    return texts.count < files.count ? nil : texts
  }

  /// Converts between the file's byte order and this machine's.
  private func ordered(_ unit: UInt16) -> UInt16 {
    self == .utf16BigEndian ? unit.bigEndian : unit.littleEndian
  }

  /// The file that holds `text`, which is UTF-8.
  package func encode(_ text: [UInt8]) -> [UInt8] {
    guard isUTF16 else {
      // Without a mark, such a text would be refused when it is read back.
      let needsMark = self == .utf8WithMark || Self.firstNullOfUnmarkedUTF16(text) != nil
      return needsMark ? Self.utf8WithMark.mark + text : text
    }
    return String(decoding: text, as: UTF8.self).utf16.map(ordered).withUnsafeBytes { mark + $0 }
  }

  /// UTF-16 without a mark is often valid UTF-8 too, but editing it as such would ruin it.
  private static func firstNullOfUnmarkedUTF16(_ text: [UInt8]) -> Int? {
    let start = text.prefix(16)
    guard start.count >= 4, let first = start.prefix(2).firstIndex(of: 0) else { return nil }
    return start.indices.allSatisfy { (start[$0] == 0) == ($0 % 2 == first) } ? first : nil
  }
}
