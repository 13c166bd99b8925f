import DocwatchMerge

/// Makes a document from what a YAML parser reports. It builds the value twice, sharing all that it
/// can: as it is written, and with aliases and `<<` keys resolved.
package struct YAMLBuilder {
  package enum Style {
    case plain, quoted, block
  }

  /// What stands before a value.
  package struct Properties {
    let anchor: [UInt8]?
    let tag: String?

    package init(anchor: [UInt8]? = nil, tag: String? = nil) {
      self.anchor = anchor
      self.tag = tag
    }
  }

  private struct Value {
    var written: Slot
    var resolved: Slot
    /// A scalar as a key, which is a string whatever it looks like.
    var key: Slot?
    /// About how many bytes it would take with its aliases written out, and how deep it then is.
    var weight: Int
    var height: Int = 0
  }

  private struct Open {
    let kind: Node.Kind
    let start: Int
    let form: Node.Form
    let anchor: [UInt8]?
    var written: [Slot] = []
    var resolved: [Slot] = []
    var weight: Int = 32
    var height: Int = 0
    /// Where the value of a `<<` key is.
    var inheritance: Int?
  }

  /// The weight that all aliases together may add.
  private static let expansionLimit: Int = 64 << 20

  var scanner: Scanner
  private var open: [Open] = [Open(kind: .array, start: 0, form: .stream, anchor: nil)]
  private var anchors: [[UInt8]: Value] = [:]
  private var expansion: Int = 0
  /// Where the last value ended. Only comments and punctuation lie between values.
  private var end: Int = 0

  init(_ text: [UInt8]) {
    scanner = Scanner(text)
  }

  package var text: [UInt8] { scanner.text }

  /// `range` may start with the properties.
  package mutating func addScalar(
    _ value: ArraySlice<UInt8>, style: Style, at range: Range<Int>,
    _ properties: Properties = Properties()
  ) throws(FormatError) {
    let start = begin(at: range.lowerBound, properties, limit: range.upperBound)
    var range = start..<max(start, range.upperBound)
    if style == .block {
      range = endOfBlockScalar(at: range)
    } else if range.isEmpty, properties.anchor == nil, properties.tag == nil {
      // An empty value is just after its `:` or `-`.
      let before = text[end..<start].lastIndex { !$0.isWhitespace }
      let place = before.flatMap { text[$0].isAny(of: ":-") ? $0 + 1 : nil } ?? end
      range = place..<place
    }
    let core = properties.tag.map {
      $0.hasPrefix("tag:yaml.org,2002:") ? $0.dropFirst(18) : $0[...]
    }
    let isTyped =
      ["int", "float", "bool", "null"].contains(core)
      || style == .plain && core != "str" && core != "!"
    let plain = isTyped ? PlainYAML(value) : nil
    let form: Node.Form =
      plain?.kind == .number || plain?.isAmbiguous == true
      ? .exact : style == .block || text[range].contains(.lineFeed) ? .multiline : .plain
    let slot = scanner.storage.scalar(
      plain?.kind ?? .string, plain?.value ?? value, at: range, form: form)
    var added = Value(written: slot, resolved: slot, weight: 32 + value.count)
    if isAtKey || properties.anchor != nil {
      added.key =
        slot.kind == .string && form == .plain
        ? slot : scanner.storage.scalar(.string, value, at: range)
    }
    if isAtKey, isTyped, value.elementsEqual("<<".utf8) {
      open[open.count - 1].inheritance = open[open.count - 1].written.count + 1
    }
    end = max(end, range.upperBound)
    try add(added, anchor: properties.anchor)
  }

  package mutating func addAlias(_ name: [UInt8], at range: Range<Int>) throws(FormatError) {
    _ = begin(at: range.lowerBound, Properties(), limit: range.upperBound)
    guard var value = anchors[name] else {
      throw scanner.failure("The alias names no finished anchor before it", at: range.lowerBound)
    }
    expansion += value.weight
    guard expansion <= Self.expansionLimit else {
      throw scanner.failure(
        "The aliases expand to more than the limit of 64 MiB", at: range.lowerBound)
    }
    try requireDepth(value.height, at: range.lowerBound)
    value.written = scanner.storage.scalar(.alias, at: range)
    end = range.upperBound
    try add(value, anchor: nil)
  }

  /// `offset` is where the properties start, or else the opening bracket or the first entry.
  package mutating func open(
    _ kind: Node.Kind, isInBrackets: Bool, at offset: Int, _ properties: Properties = Properties()
  ) throws(FormatError) {
    try requireDepth(1, at: offset)
    let start = begin(at: offset, properties, limit: text.count)
    // The pair in `[a: 1]` has no braces of its own.
    let hasBracket = text.dropFirst(start).first == UInt8(ascii: kind == .array ? "[" : "{")
    let form: Node.Form = !isInBrackets ? .block : hasBracket ? .plain : .implied
    open.append(Open(kind: kind, start: start, form: form, anchor: properties.anchor))
  }

  /// `bracketEnd` is just after the closing bracket, if there is one.
  package mutating func close(at bracketEnd: Int) throws(FormatError) {
    let container = open.removeLast()
    if container.form == .plain { skipGap(upTo: bracketEnd) }
    let range = container.start..<max(end, container.start)
    let written = scanner.storage.container(
      container.kind, container.written, at: range, form: container.form)
    var value = Value(
      written: written, resolved: written, weight: container.weight, height: container.height + 1)
    if container.resolved != container.written || container.inheritance != nil {
      let children = container.inheritance.map { inheriting(container.resolved, from: $0) }
      value.resolved = scanner.storage.container(
        container.kind, children ?? container.resolved, at: range, form: container.form)
    }
    if scanner.storage.hasDuplicateKeys(written) || scanner.storage.hasDuplicateKeys(value.resolved)
    {
      var names: Set<ArraySlice<UInt8>> = []
      let twice = stride(from: 0, to: container.written.count, by: 2).first {
        !names.insert(scanner.storage.bytes(of: container.resolved[$0])).inserted
      }
      throw scanner.failure(
        "The key is defined twice",
        at: twice.map { Int(container.written[$0].start) } ?? container.start)
    }
    try add(value, anchor: container.anchor)
  }

  /// Anchors do not reach from one document into the next.
  package mutating func endDocument() { anchors = [:] }

  mutating func document(_ syntax: YAMLSyntax) -> KeyedDocument {
    skipGap(upTo: text.count)
    let (written, resolved) = (open[0].written, open[0].resolved)
    var roots = (written: written.first, resolved: resolved.first)
    if written.count > 1 {
      roots.written = scanner.storage.container(.array, written, at: 0..<text.count, form: .stream)
      roots.resolved = scanner.storage.container(
        .array, resolved, at: 0..<text.count, form: .stream)
    } else if let root = roots.written, scanner.storage.range(of: root).isEmpty, root.kind == .null
    {
      roots = (nil, nil)
    }
    var document = scanner.document(syntax, root: roots.written)
    document.resolved = document.root.flatMap { root in
      roots.resolved.map { Node(tree: root.tree, slot: $0) }
    }
    document.layout = YAMLLayout(text: text, syntax: syntax, root: document.root)
    return document
  }

  private var isAtKey: Bool {
    open[open.count - 1].kind == .object && open[open.count - 1].written.count.isMultiple(of: 2)
  }

  private func requireDepth(_ height: Int, at offset: Int) throws(FormatError) {
    guard open.count - 1 + height > KeyedDocument.defaultDepth else { return }
    throw scanner.failure(FormatError.tooDeep(KeyedDocument.defaultDepth), at: offset)
  }

  private mutating func add(_ value: Value, anchor: [UInt8]?) throws(FormatError) {
    if let anchor { anchors[anchor] = value }
    var (written, resolved) = (value.written, value.resolved)
    if isAtKey {
      guard let key = value.key else {
        throw scanner.failure(
          "A key that is itself a list or a mapping is not supported", at: Int(written.start))
      }
      (written, resolved) = (written.kind == .alias ? written : key, key)
    }
    let top = open.count - 1
    open[top].written.append(written)
    open[top].resolved.append(resolved)
    open[top].weight += value.weight
    open[top].height = max(open[top].height, value.height)
  }

  /// A mapping's members, with those of the mappings under its `<<` key where it lacks them.
  private func inheriting(_ children: [Slot], from index: Int) -> [Slot] {
    let storage = scanner.storage
    let sources =
      children[index].kind == .array
      ? Array(storage.children(of: children[index])) : [children[index]]
    guard sources.allSatisfy({ $0.kind == .object }) else { return children }
    let own = Array(children[..<(index - 1)] + children[(index + 1)...])
    var names = Set(stride(from: 0, to: own.count, by: 2).map { storage.bytes(of: own[$0]) })
    var inherited: [Slot] = []
    for members in sources.map(storage.children) {
      for key in stride(from: members.startIndex, to: members.endIndex, by: 2)
      where names.insert(storage.bytes(of: members[key])).inserted {
        inherited += members[key...key + 1]
      }
    }
    return inherited + own
  }

  /// Takes note of the comments before a value and of its properties, and returns its own start.
  private mutating func begin(at offset: Int, _ properties: Properties, limit: Int) -> Int {
    skipGap(upTo: offset, keepingEnd: true)
    var start = max(offset, end)
    for _ in 0..<(properties.anchor == nil ? 0 : 1) + (properties.tag == nil ? 0 : 1) {
      let stop = text[start...].firstIndex { $0.isWhitespace } ?? text.count
      end = max(start, min(stop, limit))
      scanner.notes.append(start..<end)
      start = max(end, min(text.endOfYAMLTrivia(from: end), limit))
      skipGap(upTo: start, keepingEnd: true)
    }
    return start
  }

  private mutating func skipGap(upTo limit: Int, keepingEnd: Bool = false) {
    var position = max(end, scanner.notes.last?.upperBound ?? 0)
    while position < limit, let mark = text.position(of: UInt8(ascii: "#"), in: position..<limit) {
      position = text.endOfLine(from: mark)
      scanner.notes.append(mark..<position)
    }
    if !keepingEnd { end = max(end, limit) }
  }

  /// Without the last line feed, and without the blank lines after it unless `+` keeps them.
  private mutating func endOfBlockScalar(at range: Range<Int>) -> Range<Int> {
    let header = text[range].prefix { $0 != .lineFeed }
    let indicators = header.prefix { !$0.isWhitespace }
    if let mark = header.firstIndex(where: { $0 == "#" }) {
      scanner.notes.append(mark..<header.endIndex)
    }
    let last = text[range].lastIndex {
      indicators.contains { $0 == "+" } ? $0 == .lineFeed : !$0.isWhitespace
    }
    let content = text[range].lastIndex { !$0.isWhitespace }
    return range.lowerBound..<text.endOfLine(from: max(last ?? 0, content ?? 0, range.lowerBound))
  }
}

extension [UInt8] {
  /// Past blanks, line ends and comments.
  func endOfYAMLTrivia(from start: Int) -> Int {
    var position = start
    while position < count, self[position].isWhitespace || self[position] == "#" {
      position = self[position] == "#" ? endOfLine(from: position) : position + 1
    }
    return position
  }
}
