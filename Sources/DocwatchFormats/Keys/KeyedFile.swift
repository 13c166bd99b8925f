import DocwatchMerge

/// A whole file of any keyed format, for `get`, `set` and `unset`. An edit keeps every other byte.
package struct KeyedFile {
  package struct Edited {
    package let bytes: [UInt8]
    /// What its maker may not have meant.
    package var warnings: [String] = []
  }

  private let encoding: TextEncoding
  private let original: [UInt8]
  private let document: KeyedDocument
  private let frontMatter: FrontMatter?

  /// A file of a kind without keys is taken for JSON.
  package init(_ file: [UInt8], syntax: FileSyntax) throws {
    encoding = TextEncoding(of: file)
    original = try encoding.decode(file)
    let text = LineEnds.normalize(original)
    let json = syntax.json(text)
    frontMatter = syntax.kind == .markdown && json == nil ? FrontMatter(text) : nil
    document = try json ?? frontMatter?.document() ?? (syntax.keyed ?? JSONSyntax()).read(text)
  }

  /// Without a path, the whole value. Nil if there is none.
  package func value(at path: ValuePath?) throws(FormatError) -> Node? {
    guard let path else {
      return document.resolved ?? (frontMatter != nil ? Node(members: []) : nil)
    }
    return try Trail(path, from: document.resolved).value
  }

  /// The value is a string if `asString`, if it is not JSON, or if the format has only strings.
  package func setting(_ path: ValuePath, to text: [UInt8], asString: Bool) throws(FormatError)
    -> Edited
  {
    guard String(validating: text, as: UTF8.self) != nil else {
      throw FormatError("The value is not valid UTF-8")
    }
    let syntax = document.syntax
    let (written, resolved) = (
      try Trail(path, from: document.root), try Trail(path, from: document.resolved)
    )
    let (old, isTyped) = (resolved.value, !asString && syntax.stringDepth == nil)
    var value = Node(.string, text)
    var warnings: [String] = []
    // Reading `10//2` as a number and a comment would drop part of it.
    if isTyped, let json = try? JSONSyntax().read(text), let root = json.root,
      root.isContainer || json.notes.isEmpty
    {
      value = root
    } else if isTyped {
      value = syntax.value(typed: value, replacing: old)
      if text.first?.isAny(of: "{[") == true {
        warnings.append("The value is not valid JSON, so it was stored as a string.")
      }
    }
    if let old, old.kind == value.kind, old.compactJSON == value.compactJSON {
      return Edited(bytes: encoding.encode(original), warnings: warnings)
    }
    if let old, old.kind != .null,
      case (let before, let after) = (typeName(of: old), typeName(of: value)), before != after
    {
      warnings.append(
        "The value was \(before), and is now \(after)."
          + (old.kind == .string ? " Use --string to keep it a string." : ""))
    }
    let bytes = try bytes(
      after: written.edit(setting: value, depthLimit: syntax.stringDepth),
      meaning: resolved.edit(setting: value, depthLimit: syntax.stringDepth), at: written.place,
      keepsComments: old?.isContainer != true)
    return Edited(bytes: bytes, warnings: warnings)
  }

  /// Nil if there is no such value.
  package func removing(_ path: ValuePath) throws(FormatError) -> Edited? {
    guard let meaning = try Trail(path, from: document.resolved).removal else { return nil }
    let written = try Trail(path, from: document.root)
    guard let edit = written.removal else {
      throw FormatError("The value comes from an alias, and is shared with other places")
    }
    return Edited(bytes: try bytes(after: edit, meaning: meaning, at: written.place))
  }

  /// The edited text is read again, and must differ by `meaning` and by nothing else.
  private func bytes(
    after edit: TreeEdit, meaning: TreeEdit, at place: Place?, keepsComments: Bool = false
  ) throws(FormatError)
    -> [UInt8]
  {
    var expected = meaning.applied(to: document.resolved ?? .null)
    if document.root?.form == .stream, expected.entryCount == 1,
      document.root?.kind == expected.kind
    {
      expected = expected.entry(at: 0).value
    }
    guard expected.height <= KeyedDocument.defaultDepth else {
      throw FormatError("The value would nest deeper than \(KeyedDocument.defaultDepth) levels")
    }
    var text = try document.text(after: edit)
    let read = try? document.syntax.read(text)
    guard let read, read.resolved ?? Node(members: []) == expected,
      read.liberties <= document.liberties,
      !keepsComments || read.notes.count >= document.notes.count
    else {
      let offset = place?.node.range.lowerBound ?? 0
      let error =
        document.hasAliases
        ? FormatError(
          "This change would reach other values too, through an alias: edit by hand what is written",
          offset: offset, in: document.text)
        : FormatError.notEditable(at: offset, in: document.text)
      throw frontMatter == nil ? error : error.oneLineDown
    }
    if var whole = frontMatter {
      whole.head = text
      _ = try whole.document()
      text = whole.text
    }
    return encoding.encode(LineEnds.restore(text, from: original))
  }

  private func typeName(of value: Node) -> String {
    switch value.kind {
    case .null: "null"
    case .bool: "a Boolean"
    case .number where document.syntax is TOMLSyntax: value.isInteger ? "an integer" : "a float"
    case .number: "a number"
    case .string, .alias: "a string"
    case .array: "an array"
    case .object: "an object"
    case .literal:
      value.bytes.first?.isDigit == true
        ? "a date or time" : document.syntax is TOMLSyntax ? "a float" : "a number"
    }
  }
}

extension Node {
  fileprivate var height: Int { isContainer ? 1 + children.reduce(0) { max($0, $1.height) } : 0 }
}
