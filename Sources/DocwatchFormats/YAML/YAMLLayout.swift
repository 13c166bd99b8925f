import DocwatchMerge

/// The lines of a YAML text's block mappings, block lists and documents.
struct YAMLLayout: LineLayout {
  let text: [UInt8]
  let syntax: YAMLSyntax
  let root: Node?

  private var writer: YAMLWriter { YAMLWriter(syntax: syntax, like: root, in: text) }

  func canBeEmpty(_ container: Place) -> Bool {
    container.parent == nil && container.node.kind == .object
  }

  func text(ofRoot value: Node) throws(FormatError) -> [UInt8] {
    try writer.lines(of: value, column: 0)
  }

  func extents(of entry: Place) -> [Range<Int>] {
    guard let parent = entry.parent else { return [0..<text.count] }
    if parent.node.form == .stream { return [extent(ofDocument: entry, in: parent)] }
    let (start, column) = (start(of: entry), column(of: parent))
    let end = text.endOfLines(from: text.startOfLine(after: entry.node.range.upperBound)) {
      $0.trimmed.first == "#" && $0.prefix { $0 == .space }.count > column
    }
    let line = text.startOfLine(holding: start)
    guard text[line..<start].isBlank else { return [start..<max(start, end)] }
    // The comments above an element are its own. Those above a member may head a whole group.
    guard entry.key == nil, entry.position > 0 || parent.parent != nil else {
      return [line..<max(line, end)]
    }
    let floor = entry.position > 0 ? Place(entry.position - 1, in: parent).node.range.upperBound : 0
    let first = text.startOfLines(above: line) {
      $0.first == "#" && $0.startIndex > floor
        && $0.startIndex - text.startOfLine(holding: $0.startIndex) <= column
    }
    return [first..<max(first, end)]
  }

  func splices(adding entries: [NewEntry], to container: Place) throws(FormatError) -> [Splice] {
    let (writer, column) = (writer, column(of: container))
    let first = extents(of: Place(0, in: container))[0].lowerBound
    var splices: [Splice] = []
    for entry in entries {
      let offset = entry.previous.map { extents(of: $0)[0].upperBound } ?? first
      guard container.node.form == .stream else {
        splices.append(Splice(at: offset, try writer.entry(entry.key, entry.value, column: column)))
        continue
      }
      let (lines, mark) = (try writer.lines(of: entry.value, column: 0), Array("---\n".utf8))
      let isMarked = text[min(offset, text.count)...].starts(with: "---".utf8)
      splices.append(
        Splice(at: offset, entry.previous != nil || isMarked ? mark + lines : lines + mark))
    }
    return splices
  }

  func splices(replacing place: Place, with value: Node) throws(FormatError) -> [Splice] {
    let old = place.node
    guard let parent = place.parent, parent.node.form == .block else {
      let lines = try writer.lines(of: value, column: 0, replacing: old).dropLast()
      let startsLine = text.startOfLine(holding: old.range.lowerBound) == old.range.lowerBound
      let lead: [UInt8] =
        startsLine ? [] : value.entryCount > 0 ? [.lineFeed] : old.range.isEmpty ? [.space] : []
      return [Splice(old.range, lead + lines)]
    }
    let new = try writer.value(
      value, afterDash: place.key == nil, column: column(of: parent), replacing: old)
    let lineEnd = text.endOfLine(from: old.range.lowerBound)
    // What is on the line of the `:` or `-` is replaced by the head, so a comment there stays.
    let mark = text[..<old.range.lowerBound].lastIndex { !$0.isSpaceOrTab } ?? 0
    guard text[mark] != .lineFeed || old.form != .block && new.body.isEmpty && !new.head.isEmpty
    else {
      let end = endOfMark(of: place)
      let lines = mark + 1..<text.startOfLine(after: old.range.upperBound)
      return [
        Splice(at: end, new.head.isEmpty ? [] : [.space] + new.head), Splice(lines, new.body),
      ]
    }
    let isBlockScalar = old.form == .multiline && text[old.range.lowerBound].isAny(of: "|>")
    let headEnd =
      isBlockScalar ? text[old.range].prefix { !$0.isWhitespace }.endIndex : old.range.upperBound
    let head =
      new.head.isEmpty
      ? Splice(mark + 1..<headEnd)
      : Splice(old.range.lowerBound..<headEnd, (old.range.isEmpty ? [.space] : []) + new.head)
    let end = text.startOfLine(after: old.range.upperBound)
    return [head, Splice((isBlockScalar ? lineEnd + 1 : end)..<end, new.body)]
  }

  private func column(of container: Place) -> Int {
    container.node.range.lowerBound - text.startOfLine(holding: container.node.range.lowerBound)
  }

  /// Where an entry's dash or key is.
  private func start(of entry: Place) -> Int {
    guard let parent = entry.parent, entry.position > 0 else {
      return entry.parent?.node.range.lowerBound ?? 0
    }
    return text.endOfYAMLTrivia(
      from: parent.node.entry(at: entry.position - 1).value.range.upperBound)
  }

  /// Just after an entry's `:` or `-`, and after any anchor or tag on that line.
  private func endOfMark(of entry: Place) -> Int {
    let start =
      entry.key.map { text.endOfYAMLTrivia(from: $0.range.upperBound) } ?? start(of: entry)
    var end = min(start + 1, text.count)
    while let next = text[end...].firstIndex(where: { !$0.isSpaceOrTab }),
      text[next].isAny(of: "&!")
    {
      end = text[next...].firstIndex(where: \.isWhitespace) ?? text.count
    }
    return end
  }

  /// From its `---` to the next.
  private func extent(ofDocument document: Place, in stream: Place) -> Range<Int> {
    func end(of position: Int) -> Int {
      let next = text.startOfLine(after: stream.node.entry(at: position).value.range.upperBound)
      return text.endOfLines(from: next) { !$0.starts(with: "---".utf8) }
    }
    let start = document.position > 0 ? end(of: document.position - 1) : 0
    return start..<max(start, end(of: document.position))
  }
}
