import DocwatchMerge

/// INI: `[sections]` of `key = value` or `key: value`, with keys before the first section at the top.
/// Values are strings, and a key with no value is null. Lines that are indented deeper than a key
/// continue its value.
package struct INISyntax: KeyedSyntax {
  package init() {}

  package var name: String { "INI" }
  package var stringDepth: Int? { 2 }

  package func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    var scanner = Scanner(text)
    try scanner.requireLineFeeds()
    var root = try readAssignments(&scanner)
    var names = Set(
      stride(from: 0, to: root.count, by: 2).map { Array(scanner.storage.bytes(of: root[$0])) })
    while scanner.next != nil {
      let start = scanner.offset
      let line = text[start..<text.endOfLine(from: start)]
      let header = line[..<(Self.startOfComment(in: line) ?? line.endIndex)].trimmed
      guard header.last == "]", case let name = header.dropFirst().dropLast().trimmed, !name.isEmpty
      else { throw scanner.failure("Expected a section's name between '[' and ']'") }
      guard names.insert(Array(name)).inserted else {
        throw scanner.failure("The section is defined twice")
          .within(.key(String(decoding: name, as: UTF8.self)))
      }
      root.append(scanner.storage.scalar(.string, at: name.indices))
      scanner.offset = header.endIndex
      let entries = try readAssignments(&scanner)
      let end = entries.last.map { scanner.storage.range(of: $0).upperBound } ?? header.endIndex
      root.append(scanner.object(entries, at: start..<end, form: .section))
    }
    let object = scanner.object(root, at: 0..<0, form: .block)
    var document = scanner.document(self, root: object)
    document.layout = AssignmentLayout(text: text, syntax: self, separator: " = ")
    return document
  }

  package func text(ofScalar scalar: Node, replacing old: Node?) throws(FormatError) -> [UInt8] {
    if let spelling = scalar.spelling(in: self), scalar.form != .multiline {
      return Array(spelling)
    }
    let value = scalar.bytes
    if old?.spelling(in: self).map(Self.isQuoted) == true,
      case let quoted = value.enclosed(in: "\""),
      Self.isQuoted(quoted[...]), !value.contains(.lineFeed)
    {
      return quoted
    }
    let lines = value.split(separator: .lineFeed, omittingEmptySubsequences: false)
    guard lines.allSatisfy({ $0 == $0.trimmed }), !Self.isQuoted(value),
      lines.count > 1 || Self.startOfComment(in: value) == nil
    else {
      throw FormatError(
        "INI cannot hold a value with blanks or quotes at its ends, or a comment mark")
    }
    return Array(value)
  }

  package func text(ofKey key: Node) throws(FormatError) -> [UInt8] {
    let name = key.bytes
    guard let first = name.first, !first.isAny(of: "[;#"), name == name.trimmed,
      !name.contains(where: \.isLineEnd)
    else { throw FormatError("INI cannot hold such a key") }
    return Array(name)
  }

  /// Keys and values in turn, up to the next header.
  private func readAssignments(_ scanner: inout Scanner) throws(FormatError) -> [Slot] {
    var (children, names) = ([Slot](), Set<[UInt8]>())
    while true {
      skipEmptyLines(&scanner)
      guard let first = scanner.next, first != "[" else { return children }
      let column = scanner.offset - scanner.text.startOfLine(holding: scanner.offset)
      let name = scanner.text[scanner.skip { !$0.isAny(of: "=:\n") }]
      let key = name[..<(Self.startOfComment(in: name) ?? name.endIndex)].stripped
      guard !key.isEmpty else { throw scanner.expected("a key") }
      // Python's reader takes `Port` and `port` for one key twice.
      if !names.insert(key.map(\.lowercased)).inserted { scanner.liberties += 1 }
      children.append(scanner.storage.scalar(.string, at: key.indices))
      if key.count < name.stripped.count || scanner.isAtLineEnd {
        scanner.offset = key.endIndex
        children.append(scanner.storage.scalar(.null, at: key.endIndex..<key.endIndex))
      } else {
        scanner.offset += 1
        children.append(readValue(&scanner, column: column))
      }
    }
  }

  private func readValue(_ scanner: inout Scanner, column: Int) -> Slot {
    let text = scanner.text
    var lines = [text[scanner.skip { $0 != .lineFeed }].stripped]
    let start = lines[0].startIndex
    var (end, next, blanks) = (start + lines[0].count, scanner.offset + 1, 0)
    var comments: [Range<Int>] = []
    while next < text.count {
      let line = text[next..<text.endOfLine(from: next)].trimmed
      if line.isEmpty {
        blanks += 1
      } else if line.first?.isAny(of: ";#") == true {
        comments.append(line.indices)
      } else {
        guard line.startIndex - next > column else { break }
        lines += repeatElement([], count: blanks) + [line]
        scanner.notes += comments
        (end, blanks, comments) = (line.endIndex, 0, [])
      }
      next = text.startOfLine(after: next)
    }
    if lines.count > 1 {
      scanner.offset = end
      let value = Array(lines.joined(separator: [.lineFeed]))
      return scanner.storage.scalar(.string, value, at: start..<end, form: .multiline)
    }
    // With the blank before it, so that `a = ; why` has an empty value.
    let comment = Self.startOfComment(in: text[start - 1..<end])
    scanner.offset = start + text[start..<(comment ?? end)].trimmed.count
    let range = start..<scanner.offset
    return scanner.storage.scalar(.string, at: range, isQuoted: Self.isQuoted(text[range]))
  }

  private func skipEmptyLines(_ scanner: inout Scanner) {
    while true {
      scanner.skip { $0.isWhitespace }
      if scanner.next?.isAny(of: ";#") == true {
        scanner.takeComment()
      } else if !scanner.take(word: "\u{A0}") {
        return
      }
    }
  }

  /// A comment after a value has a blank on each side of its mark, unlike `#fff` or `a;b`.
  private static func startOfComment(in line: ArraySlice<UInt8>) -> Int? {
    var isInQuotes = false
    return line.indices.first { index in
      if line[index] == "\"" { isInQuotes.toggle() }
      return !isInQuotes && line[index].isAny(of: ";#") && index > line.startIndex
        && line[index - 1].isSpaceOrTab
        && (index + 1 == line.endIndex || line[index + 1].isSpaceOrTab)
    }
  }

  private static func isQuoted(_ value: ArraySlice<UInt8>) -> Bool {
    value.first == "\"" && value.last == "\"" && value.count { $0 == "\"" } == 2
  }
}

extension ArraySlice<UInt8> {
  /// Also without the no-break spaces that come with text pasted from a web page.
  fileprivate var stripped: ArraySlice<UInt8> {
    let space = "\u{A0}".utf8
    var rest = trimmed
    while rest.starts(with: space) { rest = rest.dropFirst(space.count).trimmed }
    while rest.suffix(space.count).elementsEqual(space) {
      rest = rest.dropLast(space.count).trimmed
    }
    return rest
  }
}
