import DocwatchMerge

/// The lines of a TOML text. A table's lines need not be together: `[tool.a]` and `[tool.b]` can have
/// another section between them.
struct TOMLLayout: LineLayout {
  let text: [UInt8]
  let statements: [TOMLReader.Statement]
  private let syntax: TOMLSyntax = TOMLSyntax()

  init(text: [UInt8], statements: [TOMLReader.Statement]) {
    self.text = text
    self.statements = statements
  }

  func canBeEmpty(_ container: Place) -> Bool {
    container.node.form == .section && container.node.kind == .object
  }

  func text(ofRoot value: Node) throws(FormatError) -> [UInt8] {
    throw FormatError("A TOML file holds a table")
  }

  func extents(of entry: Place) -> [Range<Int>] {
    var extents: [Range<Int>] = []
    for part in parts(of: entry.node, isElement: entry.key == nil).sorted(by: {
      $0.lowerBound < $1.lowerBound
    }) {
      if let last = extents.last, part.lowerBound <= last.upperBound {
        extents[extents.count - 1] = last.lowerBound..<max(last.upperBound, part.upperBound)
      } else {
        extents.append(part)
      }
    }
    return extents
  }

  func splices(replacing place: Place, with value: Node) throws(FormatError) -> [Splice] {
    guard let parent = place.parent else { return [Splice(at: 0, try text(ofRoot: value))] }
    if isValue(place.node), !becomesSection(place, holding: value) {
      return [Splice(place.node.range, try valueText(value, replacing: place.node))]
    }
    guard !isInValue(parent) else {
      throw FormatError.notEditable(at: place.node.range.lowerBound, in: text)
    }
    let previous = place.position > 0 ? Place(place.position - 1, in: parent) : nil
    let removed = extents(of: place)
    var added = try splices(
      adding: [NewEntry(key: place.key, value: value, previous: previous)], to: parent)
    // A header that becomes the first line needs no blank line above it.
    if let first = removed.first, first.lowerBound == 0, added.count == 1,
      added[0].range.lowerBound <= first.upperBound, added[0].bytes.first == .lineFeed
    {
      added[0].bytes.removeFirst()
    }
    return removed.map { Splice($0) } + added
  }

  func splices(adding entries: [NewEntry], to container: Place) throws(FormatError) -> [Splice] {
    guard !isInValue(container) else {
      throw FormatError.notEditable(at: container.node.range.lowerBound, in: text)
    }
    var (splices, needsHeader) = ([Splice](), container.node.form == .implied)
    var sections: [Splice] = []
    for entry in entries {
      let path = container.keys + (entry.key.map { [$0] } ?? [])
      let form = form(for: entry, in: container)
      if form == .section {
        let lines = try sectionText(entry.value, at: path, isElement: entry.key == nil)
        sections.append(sectionSplice(lines, after: entry.previous, in: container))
        continue
      }
      let own = Array(path.dropFirst(home(of: container).keys.count))
      if container.node.form == .implied {
        let header = needsHeader ? headerText(container.keys, isElement: false) : []
        let lines = try assignments(entry.value, at: own, isDotted: form == .dotted, indent: [])
        let end = extents(of: container).last?.upperBound ?? text.count
        splices.append(Splice(at: end, header + lines))
        splices[splices.count - 1].rank = 2
        needsHeader = false
        continue
      }
      let (offset, indent) = placeForAssignment(after: entry.previous, in: container)
      let lines = try assignments(entry.value, at: own, isDotted: form == .dotted, indent: indent)
      splices.append(Splice(at: offset, lines))
    }
    // The first keys of a file are set off from its first header.
    if container.parent == nil, statements.first?.isHeader == true, let last = splices.last,
      text[last.range.lowerBound] != .lineFeed
    {
      splices.append(Splice(at: last.range.lowerBound, [.lineFeed]))
    }
    if statements.isEmpty, splices.isEmpty, text.isEmpty, !sections.isEmpty {
      sections[0].bytes.removeFirst()
    }
    return splices + sections
  }

  // MARK: Finding lines

  /// Whether it is all on the right of one `=`.
  private func isValue(_ node: Node) -> Bool { ![.section, .dotted, .implied].contains(node.form) }

  private func isInValue(_ place: Place) -> Bool {
    isValue(place.node) || place.parent.map(isInValue) == true
  }

  /// The table whose header the keys of this one are written under.
  private func home(of table: Place) -> Place {
    table.node.form == .dotted ? table.parent.map(home) ?? table : table
  }

  private func statement(holding offset: Int) -> Int {
    min(statements.partitionPoint { $0.lines.upperBound > offset }, statements.count - 1)
  }

  private func parts(of node: Node, isElement: Bool) -> [Range<Int>] {
    let index = statement(holding: node.range.lowerBound)
    if isValue(node) { return [statements[index].lines] }
    var parts = (0..<node.entryCount).flatMap {
      self.parts(of: node.entry(at: $0).value, isElement: node.kind == .array)
    }
    guard node.form == .section, node.kind == .object else { return parts }
    var start = statements[index].lines.lowerBound
    if isElement { start = text.startOfLines(above: start) { $0.first == "#" } }
    start = max(
      text.startOfLines(above: start, where: \.isEmpty),
      index > 0 ? statements[index - 1].lines.upperBound : 0)
    let end = endOfSection(holding: index)
    parts.append(start..<(start == 0 ? text.endOfLines(from: end, where: \.isBlank) : end))
    return parts
  }

  /// With the comments that follow its last line, unless they are just above the next header.
  private func endOfSection(holding index: Int) -> Int {
    let next = statements[(index + 1)...].firstIndex(where: \.isHeader) ?? statements.count
    let last = statements[next - 1].lines.upperBound
    let end = text.endOfLines(from: last) { $0.trimmed.first == "#" }
    return next < statements.count && end == statements[next].lines.lowerBound ? last : end
  }

  /// The statements that give the node its value, or the keys of a dotted table theirs.
  private func assignments(of node: Node) -> [Int] {
    if isValue(node) { return [statement(holding: node.range.lowerBound)] }
    guard node.form == .dotted else { return [] }
    return (0..<node.entryCount).flatMap { assignments(of: node.entry(at: $0).value) }
  }

  private func placeForAssignment(after previous: Place?, in table: Place) -> (Int, indent: [UInt8])
  {
    let earlier = (0..<(previous.map { $0.position + 1 } ?? 0)).reversed().lazy
    if let last = earlier.compactMap({ assignments(of: table.node.entry(at: $0).value).max() })
      .first
    {
      return (statements[last].lines.upperBound, indent(ofStatement: last))
    }
    let first = (0..<table.node.entryCount).lazy
      .compactMap { assignments(of: table.node.entry(at: $0).value).min() }.first
    if table.parent != nil, table.node.form == .section {
      let header = statement(holding: table.node.range.lowerBound)
      return (statements[header].lines.upperBound, indent(ofStatement: first ?? header))
    }
    guard let index = first ?? statements.indices.first else {
      return (text.count + (text.isUnterminated ? 1 : 0), [])
    }
    let start = text.startOfLines(above: statements[index].lines.lowerBound) { $0.first == "#" }
    // A directive such as `#:schema` counts only on the first line.
    if start == 0, first == nil, text.starts(with: "#:".utf8) {
      return (text.startOfLine(after: 0), [])
    }
    // A comment at the very top is the file's.
    let isFileComment = start == 0 && first != nil
    return (isFileComment ? statements[index].lines.lowerBound : start, first.map(indent) ?? [])
  }

  private func indent(ofStatement index: Int) -> [UInt8] {
    Array(text[statements[index].lines.lowerBound...].prefix(while: \.isSpaceOrTab))
  }

  private func sectionSplice(_ lines: [UInt8], after previous: Place?, in container: Place)
    -> Splice
  {
    var ends = previous.flatMap { extents(of: $0).last }.map { [$0.upperBound] } ?? []
    if container.node.kind == .object {
      let own = (0..<container.node.entryCount).reversed().lazy
        .compactMap { assignments(of: container.node.entry(at: $0).value).max() }.first
      ends += own.map { [statements[$0].lines.upperBound] } ?? []
      if container.parent != nil, container.node.form == .section {
        ends.append(container.node.range.upperBound)
      }
    }
    var splice: Splice
    if let end = ends.max() {
      let before = statement(holding: end - 1)
      let index = statements[before].lines.lowerBound < end ? before : before - 1
      splice = Splice(at: endOfSection(holding: index), lines)
    } else if container.node.entryCount > 0, let first = extents(of: Place(0, in: container)).first
    {
      let start = text.startOfLines(above: first.lowerBound) { $0.first == "#" }
      let isSetOff = text[start] == .lineFeed
      splice = Splice(at: start, isSetOff ? lines : lines.dropFirst() + [.lineFeed])
    } else {
      splice = Splice(at: text.count + (text.isUnterminated ? 1 : 0), lines)
    }
    splice.rank = 1
    return splice
  }

  // MARK: Writing

  /// A new table is written as the last one beside it is.
  private func form(for entry: NewEntry, in container: Place) -> Node.Form {
    guard entry.key != nil else { return .section }
    guard canBeSection(entry.value) else { return .plain }
    let siblings = (0..<container.node.entryCount).reversed().lazy.map {
      container.node.entry(at: $0).value
    }
    let model =
      entry.value.tree.syntax == syntax.name ? entry.value : siblings.first { $0.kind == .object }
    if model.map(isValue) == true { return .plain }
    let isDotted = container.node.form == .dotted || model?.form == .dotted
    return isDotted ? (entry.value.kind == .object ? .dotted : .plain) : .section
  }

  /// `cards = []` gives way to `[[cards]]`, unless a comment would go with its line.
  private func becomesSection(_ place: Place, holding value: Node) -> Bool {
    let end = place.node.range.upperBound
    return place.node.isContainer && place.node.entryCount == 0 && canBeSection(value)
      && place.parent.map(isInValue) == false && text[end..<text.endOfLine(from: end)].isBlank
  }

  private func canBeSection(_ value: Node) -> Bool {
    value.kind == .object && (value.entryCount > 0 || value.form == .section)
      || value.entryCount > 0 && value.elements?.allSatisfy { $0.kind == .object } == true
  }

  private func valueText(_ value: Node, replacing old: Node? = nil) throws(FormatError) -> [UInt8] {
    try value.isContainer
      ? syntax.bracketStyle.text(of: value, in: syntax)
      : syntax.text(ofScalar: value, replacing: old)
  }

  private func keyText(_ keys: [Node]) -> [UInt8] {
    Array(keys.map(syntax.text(ofKey:)).joined(separator: ".".utf8))
  }

  private func assignments(_ value: Node, at keys: [Node], isDotted: Bool, indent: [UInt8])
    throws(FormatError) -> [UInt8]
  {
    guard isDotted, let members = value.members, !members.isEmpty else {
      return try indent + keyText(keys) + " = ".utf8 + valueText(value) + [.lineFeed]
    }
    var lines: [UInt8] = []
    for (key, value) in members {
      lines += try assignments(value, at: keys + [key], isDotted: true, indent: indent)
    }
    return lines
  }

  private func headerText(_ keys: [Node], isElement: Bool) -> [UInt8] {
    Array((isElement ? "\n[[" : "\n[").utf8) + keyText(keys) + (isElement ? "]]\n" : "]\n").utf8
  }

  /// It starts with a blank line.
  private func sectionText(_ value: Node, at keys: [Node], isElement: Bool) throws(FormatError)
    -> [UInt8]
  {
    var (own, inner) = ([UInt8](), [UInt8]())
    if let elements = value.elements, !isElement {
      for element in elements { inner += try sectionText(element, at: keys, isElement: true) }
      return inner
    }
    guard let members = value.members else {
      throw FormatError("An array of tables holds only tables")
    }
    for (key, value) in members {
      let isRead = value.tree.syntax == syntax.name
      if canBeSection(value), !isRead || value.form == .section || value.form == .implied {
        inner += try sectionText(value, at: keys + [key], isElement: false)
      } else {
        own += try assignments(value, at: [key], isDotted: value.form == .dotted, indent: [])
      }
    }
    let isImplied = own.isEmpty && !inner.isEmpty && !isElement && value.form != .section
    return isImplied ? inner : headerText(keys, isElement: isElement) + own + inner
  }
}
