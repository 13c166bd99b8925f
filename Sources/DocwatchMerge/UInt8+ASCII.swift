extension UInt8 {
  @inlinable package static var lineFeed: UInt8 { 0x0A }
  @inlinable package static var carriageReturn: UInt8 { 0x0D }
  @inlinable package static var space: UInt8 { 0x20 }
  @inlinable package static var tab: UInt8 { 0x09 }

  @inlinable package var isDigit: Bool { self >= 0x30 && self <= 0x39 }
  @inlinable package var isLetter: Bool { self | 0x20 >= 0x61 && self | 0x20 <= 0x7A }
  @inlinable package var isLineEnd: Bool { self == .lineFeed || self == .carriageReturn }
  @inlinable package var isSpaceOrTab: Bool { self == .space || self == .tab }
  @inlinable package var isWhitespace: Bool { isSpaceOrTab || isLineEnd }

  /// Whether this is a letter, a digit, an underscore or a byte beyond ASCII.
  @inlinable package var isWordPart: Bool { isLetter || isDigit || self == 0x5F || self >= 0x80 }

  package var lowercased: UInt8 { isLetter ? self | 0x20 : self }

  package func isAny(of characters: StaticString) -> Bool {
    characters.withUTF8Buffer { $0.contains(self) }
  }
}

/// An ASCII character in the source, so that a byte can be compared with it: `byte == "#"`.
@usableFromInline package struct ASCII: ExpressibleByUnicodeScalarLiteral, Sendable {
  @usableFromInline package let byte: UInt8

  @inlinable package init(unicodeScalarLiteral value: Unicode.Scalar) {
    byte = UInt8(ascii: value)
  }

  @inlinable package static func == (left: UInt8?, right: ASCII) -> Bool { left == right.byte }
  @inlinable package static func != (left: UInt8?, right: ASCII) -> Bool { left != right.byte }
  @inlinable package static func ~= (pattern: ASCII, value: UInt8?) -> Bool { value == pattern }
}

extension ArraySlice<UInt8> {
  package var isBlank: Bool { allSatisfy(\.isWhitespace) }

  /// Without the blanks and line ends round it.
  package var trimmed: ArraySlice<UInt8> {
    let rest = drop(while: \.isWhitespace)
    return rest[..<(rest.lastIndex { !$0.isWhitespace }.map { $0 + 1 } ?? rest.startIndex)]
  }

  /// Without their line feeds. There is no empty line after the last line feed.
  package var lines: [ArraySlice<UInt8>] {
    let lines = split(separator: .lineFeed, omittingEmptySubsequences: false)
    return lines.last?.isEmpty == true ? lines.dropLast() : lines
  }
}
