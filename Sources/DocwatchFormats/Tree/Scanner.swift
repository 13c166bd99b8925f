import DocwatchMerge

/// A reader's position in a text, and the tree that it has built so far.
struct Scanner {
  let text: [UInt8]
  var offset: Int = 0
  var storage: TreeStorage
  var notes: [Range<Int>] = []
  var liberties: Int = 0

  init(_ text: [UInt8]) {
    self.text = text
    storage = TreeStorage(text: text)
  }

  var next: UInt8? { offset < text.count ? text[offset] : nil }
  var isAtLineEnd: Bool { next ?? .lineFeed == .lineFeed }

  func peek(_ distance: Int) -> UInt8? {
    text.indices.contains(offset + distance) ? text[offset + distance] : nil
  }

  func isAt(_ word: String) -> Bool { text[offset...].starts(with: word.utf8) }

  /// Moves past `character` if it comes next.
  mutating func take(_ character: ASCII) -> Bool {
    guard next == character else { return false }
    offset += 1
    return true
  }

  mutating func take(word: String) -> Bool {
    guard isAt(word) else { return false }
    offset += word.utf8.count
    return true
  }

  @discardableResult
  mutating func skip(while isWanted: (UInt8) -> Bool) -> Range<Int> {
    let start = offset
    while offset < text.count, isWanted(text[offset]) { offset += 1 }
    return start..<offset
  }

  mutating func skipBlanks() { skip(while: \.isSpaceOrTab) }

  /// Takes the rest of the line for a comment.
  mutating func takeComment() { notes.append(skip { $0 != .lineFeed }) }

  mutating func readHexadecimal(digits: Int) throws(FormatError) -> UInt32 {
    var value: UInt32 = 0
    for _ in 0..<digits {
      guard let digit = next.flatMap({ Character(Unicode.Scalar($0)).hexDigitValue }) else {
        throw expected("\(digits) hexadecimal digits")
      }
      value = value * 16 + UInt32(digit)
      offset += 1
    }
    return value
  }

  /// Reads what follows a backslash: one of the `letters`, or `x`, `u` or `U` and a number.
  mutating func readEscape(letters: KeyValuePairs<ASCII, Unicode.Scalar>) throws(FormatError)
    -> Unicode.Scalar
  {
    for (letter, meaning) in letters where take(letter) { return meaning }
    guard let digits = take("x") ? 2 : take("u") ? 4 : take("U") ? 8 : nil else {
      throw expected("an escape such as \\\\ or \\n")
    }
    guard let scalar = Unicode.Scalar(try readHexadecimal(digits: digits)) else {
      throw failure("The escape names no character")
    }
    return scalar
  }

  /// Adds an object in which a key may stand twice.
  mutating func object(_ children: [Slot], at range: Range<Int>, form: Node.Form = .plain) -> Slot {
    let object = storage.container(.object, children, at: range, form: form)
    guard storage.hasDuplicateKeys(object) else { return object }
    var keys: Set<ArraySlice<UInt8>> = []
    for index in stride(from: children.count - 2, through: 0, by: -2)
    where !keys.insert(storage.bytes(of: children[index])).inserted {
      notes.append(storage.range(of: children[index + 1]))
      liberties += 1
    }
    return object
  }

  func document(_ syntax: some KeyedSyntax, root: Slot?) -> KeyedDocument {
    var document = KeyedDocument(
      syntax, tree: Tree(storage, syntax: syntax.name, typing: syntax.typing), root: root,
      notes: notes)
    document.liberties = liberties
    return document
  }

  func failure(_ problem: String, at place: Int? = nil) -> FormatError {
    FormatError(problem, offset: place ?? offset, in: text)
  }

  func expected(_ what: String) -> FormatError {
    failure(next == nil ? "Expected \(what), but the file ends" : "Expected \(what)")
  }

  /// A file with the line ends of classic Mac OS would read as one line, often a comment.
  func requireLineFeeds() throws(FormatError) {
    guard text.endOfLine(from: 0) == text.count,
      let end = text.position(of: .carriageReturn, in: text.indices)
    else { return }
    throw failure("Expected LF or CRLF, but a line ends with a carriage return alone", at: end)
  }

  func requireDepth(_ depth: Int, below limit: Int = KeyedDocument.defaultDepth) throws(FormatError)
  {
    if depth >= limit { throw failure(FormatError.tooDeep(limit)) }
  }
}

extension [UInt8] {
  func startOfLine(holding offset: Int) -> Int {
    self[..<offset].lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
  }

  /// Where the next line feed is, or the end.
  func endOfLine(from offset: Int) -> Int {
    position(of: .lineFeed, in: Swift.min(offset, count)..<count) ?? count
  }

  /// The start of the next line. A last line counts as if it had a line feed.
  func startOfLine(after offset: Int) -> Int { endOfLine(from: offset) + 1 }

  /// The start of the run of lines just above `start` that `isWanted` accepts without their blanks.
  func startOfLines(above start: Int, where isWanted: (ArraySlice<UInt8>) -> Bool) -> Int {
    var start = start
    while start > 0, case let above = startOfLine(holding: start - 1),
      isWanted(self[above..<start - 1].trimmed)
    {
      start = above
    }
    return start
  }

  /// The end of the run of lines from `start` that `isWanted` accepts.
  func endOfLines(from start: Int, where isWanted: (ArraySlice<UInt8>) -> Bool) -> Int {
    var end = start
    while end < count, isWanted(self[end..<endOfLine(from: end)]) { end = startOfLine(after: end) }
    return end
  }
}
