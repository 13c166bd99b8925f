import DocwatchMerge

/// Merges three texts of a keyed format: the values by their structure, and the comments and layout
/// as text. No result is clean unless it has been read again, and holds the merged value.
struct KeyedMerge {
  private let base: KeyedDocument
  private let mine: KeyedDocument
  private let theirs: KeyedDocument
  private let options: MergeOptions
  private var merger: ValueMerge = ValueMerge()

  /// `documents` are the base, mine and theirs.
  init(_ documents: [KeyedDocument], options: MergeOptions, isFrontMatter: Bool = false) {
    let isStream = documents.contains { $0.root?.form == .stream }
    let alike = documents.map { isStream ? $0.asStream : $0 }
    (base, mine, theirs) = (alike[0], alike[1], alike[2])
    self.options = options
    merger.isFrontMatter = isFrontMatter
  }

  func merged() -> MergedText {
    guard let (value, conflicts) = mergedValue(favoringTheirs: false) else { return textMerge() }
    if conflicts == 0,
      case let plain = TextMerge().merge(base: base.text, mine: mine.text, theirs: theirs.text),
      plain.conflicts == 0, let read = document(plain.bytes, holding: value),
      NoteCheck(base: base, sides: [mine, theirs]).passes(read)
    {
      return plain
    }
    guard let (result, hasAllNotes) = layOut(value, first: mine, second: theirs) else {
      return textConflict()
    }
    if conflicts == 0, hasAllNotes { return MergedText(result.text) }
    guard options.markers != nil else {
      return MergedText(result.text, conflicts: max(1, conflicts))
    }

    // The same again with theirs standing. The markers go round the lines in which the two differ.
    guard let other = mergedValue(favoringTheirs: true)?.value,
      let alternative =
        (hasAllNotes
          ? text(of: result, holding: other).flatMap { document($0, holding: other) } : nil)
          ?? layOut(other, first: theirs, second: mine)?.document,
      !alternative.text.matches(result.text)
    else { return textConflict() }
    return MergedText(mine: result.text, against: alternative.text, markers: options.markers)
  }

  /// Nil if a side has no value, unless that can stand for an object with no keys.
  private func mergedValue(favoringTheirs: Bool) -> (value: Node, conflicts: Int)? {
    let roots = [base, mine, theirs].map(\.root)
    let canBeBlank = mine.layout != nil && roots.allSatisfy { $0?.kind ?? .object == .object }
    let blank = canBeBlank ? Node(members: []) : nil
    guard let my = roots[1] ?? blank, let their = roots[2] ?? blank else { return nil }
    var merger = merger
    merger.favorsTheirs = favoringTheirs
    return (merger.merge(base: roots[0], mine: my, theirs: their), merger.conflicts)
  }

  /// For a file that a side has emptied, and the other has changed at most the comments of.
  private func textMerge() -> MergedText {
    let merged = TextMerge().merge(base: base.text, mine: mine.text, theirs: theirs.text)
    let hasValue = (try? mine.syntax.read(merged.bytes)).map { $0.root != nil } ?? true
    return merged.conflicts == 0 && !hasValue ? merged : textConflict()
  }

  /// For a conflict that cannot be written as a change of values.
  private func textConflict() -> MergedText {
    guard let markers = options.markers else { return MergedText(mine.text, conflicts: 1) }
    let merged = TextMerge(markers: markers).merge(
      base: base.text, mine: mine.text, theirs: theirs.text)
    return merged.conflicts > 0
      ? merged : MergedText(mine: mine.text, against: theirs.text, markers: markers)
  }

  /// Writes `value` with the comments and layout of both sides; where they clash, the first's.
  private func layOut(_ value: Node, first: KeyedDocument, second: KeyedDocument)
    -> (document: KeyedDocument, hasAllNotes: Bool)?
  {
    // Once all three hold the merged value, they differ only in comments and layout.
    let attempts: [() -> [UInt8]?] = [
      {
        guard let old = text(of: base, holding: value),
          let other = text(of: second, holding: value),
          !old.matches(other), let own = text(of: first, holding: value)
        else { return nil }
        var merge = TextMerge()
        merge.isOrderLoose = true
        return merge.merge(base: old, mine: own, theirs: other).bytes
      },
      { text(of: first, holding: value) }, { text(of: second, holding: value) },
    ]
    let notes = NoteCheck(base: base, sides: [first, second])
    var best: KeyedDocument?
    for attempt in attempts {
      guard let result = attempt().flatMap({ document($0, holding: value) }) else { continue }
      if notes.passes(result) { return (result, true) }
      best = best ?? result
    }
    return best.map { ($0, false) }
  }

  private func text(of document: KeyedDocument, holding value: Node) -> [UInt8]? {
    if document.root == nil, document.layout != nil, value.entryCount == 0, value.kind == .object {
      return document.text
    }
    return try? document.text(changing: document.root, to: value)
  }

  /// Nil unless the text has this value, and is as strict as the sides are.
  private func document(_ text: [UInt8], holding value: Node) -> KeyedDocument? {
    guard let read = try? mine.syntax.read(text),
      read.liberties
        <= max(mine.liberties, theirs.liberties, mine.liberties + theirs.liberties - base.liberties)
    else { return nil }
    let document = mine.root?.form == .stream || theirs.root?.form == .stream ? read.asStream : read
    return document.root ?? Node(members: []) == value ? document : nil
  }
}

extension KeyedDocument {
  /// With a single document as a stream of one, to merge it with a file that has several.
  fileprivate var asStream: KeyedDocument {
    guard let root, root.form != .stream else { return self }
    var document = self
    document.root = Node(elements: [root], form: .stream)
    return document
  }
}
