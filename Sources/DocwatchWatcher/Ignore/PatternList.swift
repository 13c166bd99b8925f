import DocwatchSystem

/// Patterns in gitignore syntax, of which the last that matches decides.
struct PatternList: Sendable {
  private struct Rule {
    var pattern: PathPattern
    var isException: Bool
  }

  private let rules: [Rule]

  /// Each text is the content of an ignore file, or one pattern.
  init(_ texts: [some Sequence<UInt8>]) {
    rules = texts.flatMap { text in
      var bytes = Array(text)[...]
      if bytes.starts(with: [0xEF, 0xBB, 0xBF]) { bytes.removeFirst(3) }
      return bytes.split(separator: UInt8(ascii: "\n")).compactMap(Self.rule)
    }
  }

  var isEmpty: Bool { rules.isEmpty }

  /// Nil if no pattern matches.
  func ignores(_ path: BytePath, isFolder: Bool) -> Bool? {
    if rules.isEmpty { return nil }
    let nameStart = path.bytes.lastIndex(of: UInt8(ascii: "/")).map { $0 + 1 } ?? 0
    let (first, last) = (path.bytes[nameStart...].first, path.bytes.last)
    for index in rules.indices.reversed()
    where !rules[index].pattern.ends.ruleOut(first: first, last: last) {
      if rules[index].pattern.matches(path, isFolder: isFolder) { return !rules[index].isException }
    }
    return nil
  }

  private static func rule(from line: ArraySlice<UInt8>) -> Rule? {
    var line = line
    if line.last == UInt8(ascii: "\r") { line.removeLast() }
    if line.first == UInt8(ascii: "#") { return nil }
    while line.last == UInt8(ascii: " "),
      line.dropLast().reversed().prefix(while: { $0 == UInt8(ascii: "\\") }).count.isMultiple(of: 2)
    {
      line.removeLast()
    }
    let isException = line.first == UInt8(ascii: "!")
    if isException { line.removeFirst() }
    return PathPattern(line).map { Rule(pattern: $0, isException: isException) }
  }
}
