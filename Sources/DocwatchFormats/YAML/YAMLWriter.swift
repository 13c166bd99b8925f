import DocwatchMerge

/// Writes new values in YAML's block style.
struct YAMLWriter {
  private let syntax: YAMLSyntax
  /// How far a mapping and a list are indented under their key.
  private var steps: (mapping: Int, list: Int) = (2, 2)

  /// It indents as the first mapping and the first list near the top of `model` are.
  init(syntax: YAMLSyntax, like model: Node?, in text: [UInt8]) {
    self.syntax = syntax
    func column(_ node: Node) -> Int {
      node.range.lowerBound - text.startOfLine(holding: node.range.lowerBound)
    }
    var found: [Node.Kind: Int] = [:]
    var (queue, next) = (model.map { [$0] } ?? [], 0)
    while next < min(queue.count, 200), found.count < 2 {
      let parent = queue[next]
      next += 1
      for child in parent.children.prefix(200) where child.form == .block {
        if parent.kind == .object, found[child.kind] == nil {
          found[child.kind] = max(0, column(child) - column(parent))
        }
        queue.append(child)
      }
    }
    steps = (max(1, found[.object] ?? 2), found[.array] ?? found[.object] ?? 2)
  }

  /// A value that starts its own line.
  func lines(of value: Node, column: Int, replacing old: Node? = nil) throws(FormatError) -> [UInt8]
  {
    guard isBlock(value) else {
      return try blanks(column) + inline(value, replacing: old) + [.lineFeed]
    }
    var lines: [UInt8] = []
    for position in 0..<value.entryCount {
      let (key, child) = value.entry(at: position)
      lines +=
        try value.form == .stream
        ? (position > 0 ? Array("---\n".utf8) : []) + self.lines(of: child, column: 0)
        : entry(key, child, column: column)
    }
    return lines
  }

  func entry(_ key: Node?, _ value: Node, column: Int) throws(FormatError) -> [UInt8] {
    let (head, body) = try self.value(value, afterDash: key == nil, column: column, replacing: nil)
    let mark = key.map { syntax.text(ofKey: $0) + ":".utf8 } ?? Array("-".utf8)
    return blanks(column) + mark + (head.isEmpty ? [] : [.space] + head) + [.lineFeed] + body
  }

  /// What goes on the line of the `:` or `-` of an entry at `column`, and the lines below that.
  func value(_ value: Node, afterDash: Bool, column: Int, replacing old: Node?) throws(FormatError)
    -> (head: [UInt8], body: [UInt8])
  {
    if isBlock(value), old?.entryCount ?? 0 == 0 || old?.form == .block {
      let step = afterDash ? 2 : value.kind == .array ? steps.list : steps.mapping
      let lines = try lines(of: value, column: column + step)
      guard afterDash else { return ([], lines) }
      let end = lines.endOfLine(from: 0)
      return (Array(lines[column + step..<end]), Array(lines[(end + 1)...]))
    }
    if value.kind == .null, value.spelling(in: syntax)?.isEmpty == true { return ([], []) }
    if let lines = blockScalar(value, column: column, replacing: old) { return lines }
    return (try inline(value, replacing: old), [])
  }

  /// A container that was read in brackets keeps them.
  private func isBlock(_ value: Node) -> Bool {
    value.entryCount > 0 && (value.tree.syntax != syntax.name || value.form != .plain)
  }

  private func inline(_ value: Node, replacing old: Node?) throws(FormatError) -> [UInt8] {
    try value.isContainer
      ? syntax.bracketStyle.text(of: value, in: syntax)
      : syntax.text(ofScalar: value, replacing: old, isInBrackets: false)
  }

  /// A string of several lines, after `|`; nil if that cannot hold it.
  private func blockScalar(_ string: Node, column: Int, replacing old: Node?)
    -> (head: [UInt8], body: [UInt8])?
  {
    let (value, before) = (string.bytes, old?.form == .multiline ? old?.spelling(in: syntax) : nil)
    let lines = value.lines
    guard string.kind == .string, value.contains(.lineFeed) || before?.first == "|",
      value.isPrintableYAML, lines.last?.isBlank == false,
      value.first(where: { $0 != .lineFeed })?.isSpaceOrTab == false
    else { return nil }
    let used = before?.lines.dropFirst().first { !$0.isBlank }?.prefix { $0 == .space }.count
    let indent = blanks(max(used ?? column + steps.mapping, column + 1))
    return (
      Array((value.last == .lineFeed ? "|" : "|-").utf8),
      lines.flatMap { ($0.isEmpty ? [] : indent + $0) + [.lineFeed] }
    )
  }

  private func blanks(_ count: Int) -> [UInt8] { Array(repeating: .space, count: count) }
}
