/// Merges JSON texts: the values by their structure, and the comments and layout as text.
struct JSONTextMerge {
  let base: JSONDocument
  let ours: JSONDocument
  let theirs: JSONDocument
  let markers: ConflictMarkers

  func merged() throws(JSONError) -> (bytes: [UInt8], conflicts: Int) {
    if theirs.text.matches(base.text) { return (ours.text, 0) }
    if ours.text.matches(base.text) { return (theirs.text, 0) }
    guard let ourValue = ours.root, let theirValue = theirs.root else {
      return marked(ours.text, against: theirs.text)
    }
    let (value, conflicts) = JSONMerge.merge(base: base.root, mine: ourValue, theirs: theirValue)
    if conflicts == 0, let plain = plainMerge(holding: value) { return (plain, 0) }

    let result = try layOut(value, first: ours, second: theirs)
    let keepsComments = keepsNewComments(of: theirs, in: result)
    if conflicts == 0, keepsComments { return (result.text, 0) }
    let other = JSONMerge.merge(
      base: base.root, mine: ourValue, theirs: theirValue, favorsTheirs: true)
    let alternative =
      keepsComments
      ? result.text(changing: value, to: other.value)
      : try layOut(other.value, first: theirs, second: ours).text
    return marked(result.text, against: alternative)
  }

  /// The merge as text, which keeps the most, if it happens to give the right value.
  private func plainMerge(holding value: JSONNode) -> [UInt8]? {
    let plain = TextMerge.merge(base: base.text, mine: ours.text, theirs: theirs.text)
    guard plain.conflicts == 0, let root = try? JSONDocument(text: plain.bytes).root, root == value
    else { return nil }
    let known = max(ours.root?.overriddenKeys ?? 0, theirs.root?.overriddenKeys ?? 0)
    return root.overriddenKeys <= known ? plain.bytes : nil
  }

  /// Writes `value` with the comments and layout of both sides; where they clash, the first's.
  private func layOut(
    _ value: JSONNode, first: JSONDocument, second: JSONDocument
  ) throws(JSONError) -> JSONDocument {
    // Once all three hold the merged value, they differ only in comments and layout.
    let texts = [base, first, second].map { $0.text(changing: $0.root, to: value) }
    let merged = TextMerge.merge(base: texts[0], mine: texts[1], theirs: texts[2])
    if let document = try? JSONDocument(text: merged.bytes), let root = document.root,
      root == value, root.overriddenKeys <= first.root?.overriddenKeys ?? 0
    {
      return document
    }
    return try JSONDocument(text: texts[1])
  }

  /// Whether `result` has each word that `side` added to the comments.
  private func keepsNewComments(of side: JSONDocument, in result: JSONDocument) -> Bool {
    let (before, after) = (base.commentWords, result.commentWords)
    return side.commentWords.allSatisfy { word, count in
      after[word, default: 0] >= count - before[word, default: 0]
    }
  }

  /// Both texts as one, with markers round the lines in which they differ.
  private func marked(_ mine: [UInt8], against other: [UInt8]) -> (bytes: [UInt8], conflicts: Int) {
    let lines = Tokens(.line, of: [mine, other])
    var diff = Diff(symbols: lines.symbols)
    let changes = diff.changes(from: lines.texts[0], to: lines.texts[1])
    var bytes: [UInt8] = []
    var position = 0
    for change in changes {
      bytes += lines[position..<change.old.lowerBound]
      bytes += markers.enclose(mine: lines[change.old], theirs: lines[change.new])
      position = change.old.upperBound
    }
    return (bytes + lines[position..<lines.texts[0].upperBound], changes.count)
  }
}

extension JSONDocument {
  fileprivate var commentWords: [ArraySlice<UInt8>: Int] {
    let words = comments.flatMap { text[$0].split(whereSeparator: \.isWhitespace) }
    return Dictionary(words.map { ($0, 1) }, uniquingKeysWith: +)
  }
}

extension JSONNode {
  /// How many members, at any depth, have the key of a later one.
  fileprivate var overriddenKeys: Int {
    guard let object else { return (elements ?? []).reduce(0) { $0 + $1.overriddenKeys } }
    let own = object.written.count - object.members.count
    return object.members.reduce(own) { $0 + $1.value.overriddenKeys }
  }
}
