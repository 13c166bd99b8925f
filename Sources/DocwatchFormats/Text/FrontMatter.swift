import DocwatchMerge

/// A Markdown text, cut into the keys at its top and the rest. The keys are YAML between two `---`
/// lines, or TOML between two `+++` lines.
struct FrontMatter {
  private static let yamlMark: [UInt8] = Array("---\n".utf8)

  /// The lines between the marks.
  var head: [UInt8] = []
  /// The lines with the marks; nil if there is no front matter.
  private var marks: (open: ArraySlice<UInt8>, close: ArraySlice<UInt8>)?
  private var body: ArraySlice<UInt8>

  init(_ text: [UInt8]) {
    body = text[...]
    func isLine(_ line: ArraySlice<UInt8>, anyOf marks: [String]) -> Bool {
      line.first?.isWhitespace == false && marks.contains { line.trimmed.elementsEqual($0.utf8) }
    }
    let (start, closers) = (
      text.startOfLine(after: 0), text.first == "+" ? ["+++"] : ["---", "..."]
    )
    guard isLine(text[..<(start - 1)], anyOf: ["---", "+++"]),
      case let end = text.endOfLines(from: start, where: { !isLine($0, anyOf: closers) }),
      end < text.count
    else { return }
    let bodyStart = min(text.startOfLine(after: end), text.count)
    head = Array(text[start..<end])
    marks = (text[..<start], text[end..<bodyStart])
    body = text[bodyStart...]
  }

  private var isTOML: Bool { marks?.open.first == "+" }

  /// Throws unless it is keys and values, or empty.
  func document() throws(FormatError) -> KeyedDocument {
    if marks == nil, body.starts(with: "---\r".utf8) { try Scanner(Array(body)).requireLineFeeds() }
    do throws(FormatError) {
      let document =
        try isTOML ? TOMLSyntax().read(head) : YAMLSyntax(isFrontMatter: true).read(head)
      if let root = document.root, root.kind != .object {
        throw FormatError(
          "Expected keys in the front matter", offset: root.range.lowerBound, in: head)
      }
      return document
    } catch {
      throw error.oneLineDown
    }
  }

  var text: [UInt8] {
    guard marks != nil || !head.isEmpty else { return Array(body) }
    let (open, close) = marks ?? (Self.yamlMark[...], Self.yamlMark[...])
    let lineEnd: [UInt8] = close.last == .lineFeed || body.isEmpty ? [] : [.lineFeed]
    return Array([open, head[...], close, lineEnd[...], body].joined())
  }

  /// Merges the front matter by key if it parses, and the rest as text.
  static func merge(_ texts: [[UInt8]], options: MergeOptions) -> MergedText {
    let parts = texts.map(FrontMatter.init)
    let documents = parts.compactMap { try? $0.document() }

    var merged = parts[parts[1].marks?.close == parts[0].marks?.close ? 2 : 1]
    let head =
      if documents.count == 3, Set(parts.map(\.isTOML)).count == 1 {
        KeyedMerge(documents, options: options, isFrontMatter: true).merged()
      } else {
        options.textMerge(dialect: .keyed).merge(
          base: parts[0].head, mine: parts[1].head, theirs: parts[2].head)
      }
    let bodies = parts.map { Array($0.body) }
    let body = options.textMerge(dialect: .markdown).merge(
      base: bodies[0], mine: bodies[1], theirs: bodies[2])
    merged.head = head.bytes
    merged.body = body.bytes[...]
    let result = MergedText(merged.text, conflicts: head.conflicts + body.conflicts)
    let isBroken =
      (try? FrontMatter(result.bytes).document()) == nil
      && parts[1...].allSatisfy { (try? $0.document()) != nil }
    return result.conflicts == 0 && isBroken
      ? MergedText(mine: texts[1], against: texts[2], markers: options.markers) : result
  }
}
