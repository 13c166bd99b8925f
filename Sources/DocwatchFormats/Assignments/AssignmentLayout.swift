import DocwatchMerge

/// The lines of an INI or `.env` text: one assignment after another, in INI under section headers.
struct AssignmentLayout: LineLayout {
  let text: [UInt8]
  let syntax: any KeyedSyntax
  /// What stands between a key and its value, if no line shows that.
  let separator: String

  private var end: Int { text.count + (text.isUnterminated ? 1 : 0) }

  func canBeEmpty(_ container: Place) -> Bool { true }

  func text(ofRoot value: Node) throws(FormatError) -> [UInt8] {
    throw FormatError("The file holds keys, and cannot become one value")
  }

  func extents(of entry: Place) -> [Range<Int>] {
    let start = text.startOfLine(holding: (entry.key ?? entry.node).range.lowerBound)
    let end = text.startOfLine(after: entry.node.range.upperBound)
    guard entry.node.isContainer else { return [start..<end] }
    let first = text.startOfLines(above: start, where: \.isEmpty)
    return [first..<(first == 0 ? text.endOfLines(from: end, where: \.isBlank) : end)]
  }

  func splices(replacing place: Place, with value: Node) throws(FormatError) -> [Splice] {
    guard let parent = place.parent, let key = place.key else {
      return [Splice(at: 0, try text(ofRoot: value))]
    }
    let old = place.node
    if old.isContainer || value.isContainer {
      return try extents(of: place).map { Splice($0) }
        + splices(adding: [NewEntry(key: key, value: value, previous: place)], to: parent)
    }
    let range = key.range.upperBound..<old.range.upperBound
    let gap = old.range.isEmpty && text.dropFirst(range.upperBound).first?.isAny(of: ";#") == true
    return [Splice(range, try rest(of: value, like: place, replacing: old) + (gap ? [.space] : []))]
  }

  func splices(adding entries: [NewEntry], to container: Place) throws(FormatError) -> [Splice] {
    let own = (0..<container.node.entryCount).map { Place($0, in: container) }
    let keys = own.prefix { !$0.node.isContainer }
    var (splices, sections) = ([Splice](), [Splice]())
    for entry in entries {
      guard let key = entry.key else { continue }
      let previous = keys.prefix(entry.previous.map { $0.position + 1 } ?? 0).last
      let model = previous ?? keys.first ?? anyAssignment(near: container)
      guard let members = entry.value.members, container.parent == nil, syntax.stringDepth == 2
      else {
        let offset =
          previous.flatMap { extents(of: $0).last?.upperBound }
          ?? start(of: container, before: own.first)
        splices.append(Splice(at: offset, try line(key, entry.value, like: model)))
        continue
      }
      var lines = try Array("\n[".utf8) + syntax.text(ofKey: key) + "]\n".utf8
      for (key, value) in members { lines += try line(key, value, like: model) }
      let after = entry.previous?.node.isContainer == true ? entry.previous : keys.last
      let next = own.dropFirst(after.map { $0.position + 1 } ?? 0).first
      let offset = next.map { start(ofSection: $0) } ?? end
      sections.append(Splice(at: offset, lines))
      sections[sections.count - 1].rank = 1
    }
    if splices.isEmpty, sections.first?.range == 0..<0 { sections[0].bytes.removeFirst() }
    // What now comes before the first header is set off from it.
    if container.parent == nil, keys.isEmpty, !own.isEmpty, text.first != .lineFeed,
      (splices + sections).contains(where: { $0.range == 0..<0 })
    {
      sections.append(Splice(at: 0, [.lineFeed]))
      sections[sections.count - 1].rank = 1
    }
    return splices + sections
  }

  private func start(of container: Place, before first: Place?) -> Int {
    if container.parent != nil { return text.startOfLine(after: container.node.range.lowerBound) }
    guard let first else { return end }
    return first.node.isContainer ? start(ofSection: first) : extents(of: first)[0].lowerBound
  }

  /// With the comments and then the blank lines above its header.
  private func start(ofSection section: Place) -> Int {
    let header = text.startOfLine(holding: section.node.range.lowerBound)
    let comments = text.startOfLines(above: header) { $0.first?.isAny(of: ";#") == true }
    return text.startOfLines(above: comments, where: \.isEmpty)
  }

  private func anyAssignment(near container: Place) -> Place? {
    let root = container.parent ?? container
    return (0..<root.node.entryCount).lazy.map { Place($0, in: root) }
      .compactMap { !$0.node.isContainer ? $0 : $0.node.entryCount > 0 ? Place(0, in: $0) : nil }
      .first
  }

  /// The blanks or `export` before a key.
  private func lead(of assignment: Place?) -> ArraySlice<UInt8> {
    guard let start = assignment?.key?.range.lowerBound else { return [] }
    return text[text.startOfLine(holding: start)..<start]
  }

  private func line(_ key: Node, _ value: Node, like model: Place?) throws(FormatError) -> [UInt8] {
    if key.bytes.contains(where: { $0.isAny(of: "=:") }) {
      throw FormatError("A key in \(syntax.name) cannot have '=' or ':' in it")
    }
    let start = try Array(lead(of: model)) + syntax.text(ofKey: key)
    return try start + rest(of: value, like: model, replacing: nil) + [.lineFeed]
  }

  /// All that follows the key.
  private func rest(of value: Node, like model: Place?, replacing old: Node?) throws(FormatError)
    -> [UInt8]
  {
    guard !value.isContainer else { throw FormatError("A value in \(syntax.name) is a string") }
    if value.kind == .null { return [] }
    var sign = Array(separator.utf8)
    if let model, let key = model.key, model.node.kind != .null {
      sign = Array(text[key.range.upperBound..<model.node.range.lowerBound])
      if sign.first == .space, sign.last != .space { sign.append(.space) }
    }
    let scalar = try syntax.text(ofScalar: value, replacing: old)
    if scalar.first ?? .lineFeed == .lineFeed, old?.range.isEmpty != true {
      while sign.last == .space { sign.removeLast() }
    }
    guard syntax.stringDepth == 2, scalar.contains(.lineFeed) else { return sign + scalar }
    // INI's further lines are indented deeper than the key.
    let second = old?.spelling(in: syntax)?.lines.dropFirst().last?.prefix(while: \.isSpaceOrTab)
    let indent = second ?? lead(of: model) + "    ".utf8
    let lines = scalar.split(separator: .lineFeed, omittingEmptySubsequences: false)
    return sign + lines[0]
      + lines.dropFirst().flatMap { [.lineFeed] + ($0.isEmpty ? [] : indent + $0) }
  }
}
