import DocwatchSystem

/// A wildcard pattern on bytes, with git's rules: `*`, `?` and `[…]` stop at a slash, and `**`
/// between slashes stands for any number of folders.
package struct Glob: Sendable {
  private enum Token: Equatable {
    case byte(UInt8)
    /// One byte; the array has an answer for each of the 256.
    case oneOf([Bool])
    case star
  }

  /// The first and the last byte of every name that matches, where the pattern spells them out.
  struct Ends {
    fileprivate var first: UInt8?
    fileprivate var last: UInt8?

    func ruleOut(first: UInt8?, last: UInt8?) -> Bool {
      (self.first != nil && self.first != first) || (self.last != nil && self.last != last)
    }
  }

  /// The tokens for one name; nil stands for `**`.
  private let parts: [[Token]?]

  /// Fails for a pattern that can match nothing: an unclosed `[` or a trailing backslash.
  package init?(_ pattern: ArraySlice<UInt8>) {
    var parts: [[Token]?] = []
    var tokens: [Token] = []
    var rest = pattern
    func endPart() {
      let isDoubleStar = tokens.count > 1 && tokens.allSatisfy { $0 == .star }
      parts.append(isDoubleStar ? nil : tokens)
      tokens = []
    }
    while let byte = rest.popFirst() {
      switch Unicode.Scalar(byte) {
      case "/": endPart()
      case "*": tokens.append(.star)
      case "?": tokens.append(.oneOf([Bool](repeating: true, count: 256)))
      case "[":
        guard let members = Self.readSet(&rest) else { return nil }
        tokens.append(.oneOf(members))
      case "\\":
        guard let escaped = rest.popFirst() else { return nil }
        if escaped == UInt8(ascii: "/") { endPart() } else { tokens.append(.byte(escaped)) }
      default: tokens.append(.byte(byte))
      }
    }
    endPart()
    // `a/**` matches what is inside `a`, not `a` itself.
    if parts.last == .some(nil) { parts.append([.star]) }
    self.parts = parts
  }

  /// Matches exactly this name.
  package init(name: BytePath) {
    parts = [name.bytes.map(Token.byte)]
  }

  /// Those of the last name in the path.
  var ends: Ends {
    let tokens = parts[parts.count - 1] ?? []
    var ends = Ends()
    if case .byte(let byte) = tokens.first { ends.first = byte }
    if case .byte(let byte) = tokens.last { ends.last = byte }
    return ends
  }

  package func matches(path: [UInt8]) -> Bool {
    Self.match(parts[...], path)
  }

  /// Whether a path below this folder could match.
  package func reaches(into folder: [UInt8]) -> Bool {
    parts.indices.contains { Self.match(parts[..<$0], folder) }
  }

  private static func match(_ parts: ArraySlice<[Token]?>, _ path: [UInt8]) -> Bool {
    let names = path.split(separator: UInt8(ascii: "/"))
    return match(
      parts.count, against: names.count, isWild: { parts[$0] == nil },
      accepts: { match(parts[$0] ?? [], names[$1]) })
  }

  /// For a pattern without a slash.
  func matches(name: ArraySlice<UInt8>) -> Bool {
    Self.match(parts[parts.count - 1] ?? [], name)
  }

  private static func match(_ tokens: [Token], _ name: ArraySlice<UInt8>) -> Bool {
    if case .byte(let first) = tokens.first, first != name.first { return false }
    if case .byte(let last) = tokens.last, last != name.last { return false }
    return match(
      tokens.count, against: name.count, isWild: { tokens[$0] == .star },
      accepts: { token, offset in
        switch tokens[token] {
        case .byte(let byte): byte == name[name.startIndex + offset]
        case .oneOf(let members): members[Int(name[name.startIndex + offset])]
        case .star: true
        }
      })
  }

  /// Matches bytes in a name and names in a path alike. Going back only to the latest wildcard is
  /// enough, so no pattern costs more than the product of the two lengths.
  private static func match(
    _ patternCount: Int, against count: Int, isWild: (Int) -> Bool, accepts: (Int, Int) -> Bool
  ) -> Bool {
    var (pattern, item) = (0, 0)
    var resume: (pattern: Int, item: Int)?
    while item < count {
      if pattern < patternCount, isWild(pattern) {
        pattern += 1
        resume = (pattern, item)
      } else if pattern < patternCount, accepts(pattern, item) {
        (pattern, item) = (pattern + 1, item + 1)
      } else if let last = resume {
        (pattern, item) = (last.pattern, last.item + 1)
        resume = (pattern, item)
      } else {
        return false
      }
    }
    return (pattern..<patternCount).allSatisfy(isWild)
  }

  /// Reads what follows a `[`, up to its `]`.
  static func readSet(_ rest: inout ArraySlice<UInt8>) -> [Bool]? {
    let isNegated = rest.first == UInt8(ascii: "!") || rest.first == UInt8(ascii: "^")
    if isNegated { rest.removeFirst() }
    var members = [Bool](repeating: isNegated, count: 256)
    let (start, close) = (rest.startIndex, UInt8(ascii: "]"))
    func readByte() -> UInt8? {
      if rest.first == UInt8(ascii: "\\") { rest.removeFirst() }
      return rest.popFirst()
    }
    while rest.first != close || rest.startIndex == start {
      if rest.starts(with: "[:".utf8), let end = rest.firstIndex(of: close),
        end - rest.startIndex > 2, rest[end - 1] == UInt8(ascii: ":")
      {
        let name = String(decoding: rest[(rest.startIndex + 2)..<(end - 1)], as: UTF8.self)
        guard let ranges = classes[name] else { return nil }
        for byte in ranges.joined() { members[byte] = !isNegated }
        rest = rest[(end + 1)...]
        continue
      }
      guard let low = readByte() else { return nil }
      members[Int(low)] = !isNegated
      if rest.first == UInt8(ascii: "-"), rest.dropFirst().first != close {
        rest.removeFirst()
        guard let high = readByte() else { return nil }
        for byte in stride(from: Int(low), through: Int(high), by: 1) { members[byte] = !isNegated }
      }
    }
    rest.removeFirst()
    return members
  }

  private static let classes: [String: [ClosedRange<Int>]] = [
    "alnum": [48...57, 65...90, 97...122], "alpha": [65...90, 97...122],
    "blank": [9...9, 32...32], "cntrl": [0...31, 127...127], "digit": [48...57],
    "graph": [33...126], "lower": [97...122], "print": [32...126],
    "punct": [33...47, 58...64, 91...96, 123...126], "space": [9...10, 13...13, 32...32],
    "upper": [65...90], "xdigit": [48...57, 65...70, 97...102],
  ]
}
