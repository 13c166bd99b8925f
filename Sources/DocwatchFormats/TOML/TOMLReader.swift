import DocwatchMerge

/// Reads the structure of a TOML text. A table can be added to much later in the file, so tables
/// stay open until the end, and only then go into the tree.
struct TOMLReader {
  /// A header, or a key and its value.
  struct Statement {
    /// With the last line feed.
    let lines: Range<Int>
    let isHeader: Bool
  }

  private enum Entry {
    case value(Slot)
    case table(Table)
    case tables(TableList)
  }

  private final class Table {
    var form: Node.Form
    /// Its header, or else the key that first named it.
    var range: Range<Int>
    let depth: Int
    private(set) var entries: [(key: Slot, entry: Entry)] = []
    private var positions: [ArraySlice<UInt8>: Int] = [:]

    init(_ form: Node.Form, at range: Range<Int>, depth: Int) {
      self.form = form
      self.range = range
      self.depth = depth
    }

    subscript(name: ArraySlice<UInt8>) -> Entry? { positions[name].map { entries[$0].entry } }

    func add(_ entry: Entry, for key: Key) {
      positions[key.name] = entries.count
      entries.append((key.slot, entry))
    }
  }

  private final class TableList {
    var tables: [Table] = []
  }

  private struct Key {
    let slot: Slot
    let name: ArraySlice<UInt8>
    let range: Range<Int>
  }

  var scanner: Scanner
  private(set) var statements: [Statement] = []

  init(_ text: [UInt8]) {
    scanner = Scanner(text)
  }

  mutating func readDocument() throws(FormatError) -> Slot {
    try scanner.requireLineFeeds()
    let root = Table(.section, at: 0..<0, depth: 0)
    var table = root
    while scanner.next != nil {
      let start = scanner.offset
      scanner.skipBlanks()
      let (isHeader, isEmpty) = (scanner.next == "[", scanner.isAtLineEnd || scanner.next == "#")
      if isHeader {
        table = try readHeader(under: root)
      } else if !isEmpty {
        try readAssignment(into: table)
      }
      try skipComment()
      guard scanner.isAtLineEnd else { throw scanner.expected("the end of the line") }
      if !isEmpty {
        statements.append(Statement(lines: start..<scanner.offset + 1, isHeader: isHeader))
      }
      _ = scanner.take("\n")
    }
    return close(root)
  }

  private mutating func readHeader(under root: Table) throws(FormatError) -> Table {
    let start = scanner.offset
    let isList = scanner.take(word: "[[") || !scanner.take("[")
    let (path, last) = try readKeys()
    guard scanner.take(word: isList ? "]]" : "]") else {
      throw scanner.expected(isList ? "']]'" : "']'")
    }
    let range = start..<scanner.offset
    var parent = root
    for key in path {
      switch parent[key.name] {
      case .table(let table): parent = table
      case .tables(let list): parent = list.tables.last ?? parent
      case .value: throw definedTwice(key)
      case nil: parent = try addTable(.implied, for: key, to: parent)
      }
    }
    try scanner.requireDepth(parent.depth + 2)
    let table = Table(.section, at: range, depth: parent.depth + (isList ? 2 : 1))
    switch parent[last.name] {
    case .table(let implied) where implied.form == .implied && !isList:
      (implied.form, implied.range) = (.section, range)
      return implied
    case .tables(let list) where isList:
      list.tables.append(table)
    case nil where isList:
      let list = TableList()
      list.tables = [table]
      parent.add(.tables(list), for: last)
    case nil: parent.add(.table(table), for: last)
    default: throw definedTwice(last)
    }
    return table
  }

  private mutating func readAssignment(into table: Table) throws(FormatError) {
    let (path, last) = try readKeys()
    guard scanner.take("=") else { throw scanner.expected("'=' after the key") }
    var parent = table
    for key in path {
      switch parent[key.name] {
      case .table(let table) where table.form == .dotted: parent = table
      case nil: parent = try addTable(.dotted, for: key, to: parent)
      default: throw definedTwice(key)
      }
    }
    guard parent[last.name] == nil else { throw definedTwice(last) }
    scanner.skipBlanks()
    do {
      parent.add(.value(try readValue(depth: parent.depth + 1)), for: last)
    } catch {
      throw error.within(.key(String(decoding: last.name, as: UTF8.self)))
    }
  }

  private func addTable(_ form: Node.Form, for key: Key, to parent: Table) throws(FormatError)
    -> Table
  {
    try scanner.requireDepth(parent.depth + 1)
    let table = Table(form, at: key.range, depth: parent.depth + 1)
    parent.add(.table(table), for: key)
    return table
  }

  private mutating func readKeys() throws(FormatError) -> (path: [Key], last: Key) {
    var path: [Key] = []
    while true {
      scanner.skipBlanks()
      let start = scanner.offset
      let slot: Slot
      if scanner.next == "\"" || scanner.next == "'" {
        slot = try readString(allowingLines: false)
      } else if scanner.skip(while: \.isBareKeyPart).isEmpty {
        throw scanner.expected("a key")
      } else {
        slot = scanner.storage.scalar(.string, at: start..<scanner.offset)
      }
      // A slice of the decoded bytes would have them copied whenever they grow.
      let name = scanner.storage.bytes(of: slot)
      let key = Key(
        slot: slot, name: slot.hasDetail ? Array(name)[...] : name, range: start..<scanner.offset)
      scanner.skipBlanks()
      guard scanner.take(".") else { return (path, key) }
      path.append(key)
      try scanner.requireDepth(path.count)
    }
  }

  private mutating func readValue(depth: Int) throws(FormatError) -> Slot {
    let start = scanner.offset
    switch scanner.next {
    case "\"", "'": return try readString(allowingLines: true)
    case "[":
      var elements: [Slot] = []
      try readItems(until: "]", depth: depth) { (reader) throws(FormatError) in
        elements.append(try reader.readValue(depth: depth + 1))
      }
      return scanner.storage.container(.array, elements, at: start..<scanner.offset)
    case "{":
      let table = Table(.plain, at: 0..<0, depth: depth)
      try readItems(until: "}", depth: depth) { (reader) throws(FormatError) in
        try reader.readAssignment(into: table)
      }
      table.range = start..<scanner.offset
      // Its entries are not its items, so it is not edited as others in brackets are.
      for case (_, .table) in table.entries { table.form = .block }
      return close(table)
    default: return try readBareValue()
    }
  }

  private mutating func readItems(
    until end: ASCII, depth: Int, _ readItem: (inout TOMLReader) throws(FormatError) -> Void
  ) throws(FormatError) {
    try scanner.requireDepth(depth)
    let start = scanner.offset
    scanner.offset += 1
    var (hasComma, isOnLines) = (false, false)
    func skipTrivia(_ reader: inout TOMLReader) throws(FormatError) {
      try reader.skipComment()
      while reader.scanner.take("\n") {
        isOnLines = true
        try reader.skipComment()
      }
    }
    try skipTrivia(&self)
    while !scanner.take(end) {
      try readItem(&self)
      try skipTrivia(&self)
      hasComma = scanner.take(",")
      guard hasComma || scanner.next == end else {
        throw scanner.expected("',' or '\(Unicode.Scalar(end.byte))'")
      }
      try skipTrivia(&self)
    }
    // TOML 1.0 allows neither in an inline table.
    if scanner.text[start] == "{", hasComma || isOnLines { scanner.liberties += 1 }
  }

  private mutating func skipComment() throws(FormatError) {
    scanner.skipBlanks()
    guard scanner.next == "#" else { return }
    scanner.notes.append(scanner.skip { !$0.isControl })
    guard scanner.isAtLineEnd else { throw scanner.failure("A comment has a control character") }
  }

  private mutating func close(_ table: Table) -> Slot {
    var children: [Slot] = []
    for (key, entry) in table.entries {
      switch entry {
      case .value(let slot): children += [key, slot]
      case .table(let inner): children += [key, close(inner)]
      case .tables(let list):
        let tables = list.tables.map { close($0) }
        let range = list.tables[0].range
        children += [key, scanner.storage.container(.array, tables, at: range, form: .section)]
      }
    }
    return scanner.storage.container(.object, children, at: table.range, form: table.form)
  }

  private func definedTwice(_ key: Key) -> FormatError {
    scanner.failure("The key is defined twice", at: key.range.lowerBound)
      .within(.key(String(decoding: key.name, as: UTF8.self)))
  }
}
