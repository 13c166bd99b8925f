import Glibc

/// A path or a file name as the kernel has it: bytes, which need not be UTF-8.
///
/// `String` would treat the NFC and NFD spellings of a name as one; they are two files.
package struct BytePath: Hashable, Comparable, Sendable {
  /// The longest path that the kernel accepts.
  package static let maximumLength: Int = 4095
  /// The longest name that common filesystems accept.
  package static let maximumNameLength: Int = 255
  private static let slash: UInt8 = UInt8(ascii: "/")

  package let bytes: [UInt8]

  package init(_ bytes: some Sequence<UInt8>) {
    self.bytes = Array(bytes)
  }

  /// Quicker from other modules, which cannot specialise the generic initialiser.
  package init(_ bytes: ArraySlice<UInt8>) {
    self.bytes = Array(bytes)
  }

  package init(_ text: String) {
    bytes = Array(text.utf8)
  }

  package var isEmpty: Bool { bytes.isEmpty }
  package var isAbsolute: Bool { bytes.first == Self.slash }

  /// The names between the slashes, without `.`.
  package var components: [BytePath] {
    bytes.split(separator: Self.slash).map { BytePath($0) }.filter { $0 != "." }
  }

  /// What follows the last slash.
  package var name: BytePath {
    bytes.lastIndex(of: Self.slash).map { BytePath(bytes[($0 + 1)...]) } ?? self
  }

  /// What precedes the last slash; empty for a bare name, and `/` for the root.
  package var parent: BytePath {
    bytes.lastIndex(of: Self.slash).map { BytePath(bytes[..<max($0, 1)]) } ?? ""
  }

  /// `other` taken relative to this path, or `other` itself if it is absolute.
  package func appending(_ other: BytePath) -> BytePath {
    if isEmpty || other.isAbsolute { return other }
    if other.isEmpty { return self }
    var joined: [UInt8] = []
    joined.reserveCapacity(bytes.count + other.bytes.count + 1)
    joined.append(contentsOf: bytes)
    if bytes.last != Self.slash { joined.append(Self.slash) }
    joined.append(contentsOf: other.bytes)
    return BytePath(joined)
  }

  /// Whether this is `folder` or lies below it, going by the spelling.
  package func isWithin(_ folder: BytePath) -> Bool {
    bytes.starts(with: folder.bytes) && components.starts(with: folder.components)
  }

  package func withCString<Result>(_ body: (UnsafePointer<CChar>) -> Result) -> Result {
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: bytes.count + 1) { text in
      text.initializeElement(at: text.initialize(fromContentsOf: bytes), to: 0)
      return UnsafeBufferPointer(text).withMemoryRebound(to: CChar.self) { body($0.start) }
    }
  }

  package func hash(into hasher: inout Hasher) {
    bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
  }

  package static func == (left: BytePath, right: BytePath) -> Bool {
    left.bytes.count == right.bytes.count && memcmp(left.bytes, right.bytes, left.bytes.count) == 0
  }

  package static func < (left: BytePath, right: BytePath) -> Bool {
    let order = memcmp(left.bytes, right.bytes, min(left.bytes.count, right.bytes.count))
    return order == 0 ? left.bytes.count < right.bytes.count : order < 0
  }
}

extension BytePath: ExpressibleByStringInterpolation, CustomStringConvertible {
  package init(stringLiteral text: String) {
    self.init(text)
  }

  /// The path as text, with U+FFFD for bytes that are not UTF-8.
  package var text: String { String(decoding: bytes, as: UTF8.self) }

  /// The path on one line that is safe to print: control characters, direction overrides,
  /// backslashes and bytes that are not UTF-8 are escaped.
  package var description: String {
    if bytes.allSatisfy({ (0x20..<0x7F).contains($0) && $0 != UInt8(ascii: "\\") }) { return text }
    var shown = ""
    var rest = bytes[...]
    while let first = rest.first {
      let length = first < 0xC0 ? 1 : (~first).leadingZeroBitCount
      guard
        let scalar = String(validating: rest.prefix(length), as: UTF8.self)?.unicodeScalars.first
      else {
        shown += "\\x" + String(rest.removeFirst(), radix: 16)
        continue
      }
      rest.removeFirst(length)
      if scalar == "\\" { shown += "\\" }
      shown.unicodeScalars.append(scalar)
    }
    return shown.printable
  }
}

extension UnsafeBufferPointer {
  /// The base address of a buffer that is known not to be empty.
  fileprivate var start: UnsafePointer<Element> { baseAddress.unsafelyUnwrapped }
}
