import DocwatchMerge

/// A Markdown text, cut into the YAML between two `---` lines at its top, and the rest.
struct FrontMatter {
  private static let mark: [UInt8] = Array("---\n".utf8)
  static let syntax: YAMLSyntax = YAMLSyntax(isFrontMatter: true)

  /// With its opening line, so that errors have the file's line numbers. Only that if there is none.
  var head: [UInt8] = Self.mark
  /// The closing line; nil if there is no front matter.
  private var close: ArraySlice<UInt8>?
  private var body: ArraySlice<UInt8>

  init(_ text: [UInt8]) {
    body = text[...]
    func isMark(_ line: ArraySlice<UInt8>, or other: String = "---") -> Bool {
      line.first != .space && ["---", other].contains { line.trimmed.elementsEqual($0.utf8) }
    }
    guard text.starts(with: Self.mark.prefix(3)), isMark(text[..<text.endOfLine(from: 0)]),
      case let end = text.endOfLines(
        from: text.startOfLine(after: 0), where: { !isMark($0, or: "...") }), end < text.count
    else { return }
    head = Array(text[..<end])
    close = text[end..<min(text.startOfLine(after: end), text.count)]
    body = text[(close?.endIndex ?? end)...]
  }

  /// Throws unless it is keys and values, or empty.
  func document() throws(FormatError) -> KeyedDocument {
    if close == nil, body.starts(with: "---\r".utf8) { try Scanner(Array(body)).requireLineFeeds() }
    let document = try Self.syntax.read(head)
    if let root = document.root, root.kind != .object {
      throw FormatError(
        "Expected keys in the front matter", offset: root.range.lowerBound, in: head)
    }
    return document
  }

  var text: [UInt8] {
    guard close != nil || head != Self.mark else { return Array(body) }
    let close = close ?? Self.mark[...]
    return head + close + (close.last == .lineFeed || body.isEmpty ? [] : [.lineFeed]) + body
  }

  /// Merges the front matter by key and the rest as text; nil if it is all to be merged as text.
  static func merge(_ texts: [[UInt8]], options: MergeOptions) -> MergedText? {
    let parts = texts.map(FrontMatter.init)
    guard parts.contains(where: { $0.close != nil }),
      let documents = try? parts.map({ try $0.document() })
    else { return nil }
    let head = KeyedMerge(documents, options: options, isFrontMatter: true).merged()
    let bodies = parts.map { Array($0.body) }
    let body = options.textMerge().merge(base: bodies[0], mine: bodies[1], theirs: bodies[2])
    var merged = parts[parts[1].close == parts[0].close ? 2 : 1]
    merged.head = head.bytes
    merged.body = body.bytes[...]
    return MergedText(merged.text, conflicts: head.conflicts + body.conflicts)
  }
}
