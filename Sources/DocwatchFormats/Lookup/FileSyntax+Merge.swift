import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// What a merge is told besides the three files.
package struct MergeOptions {
  /// Without them, mine stands in a conflict.
  package var markers: ConflictMarkers?
  /// As for `TextMerge`.
  package var isOrderLoose: Bool = false
  package var mergesListsByItem: Bool = false
  /// For the syntax `newest`, which is a conflict if this is not known.
  package var isMineNewer: Bool?

  package init() {}

  func textMerge(_ grain: TextMerge.Grain = .words, dialect: TextMerge.Dialect = .plain)
    -> TextMerge
  {
    var merge = TextMerge(markers: markers)
    merge.grain = grain
    merge.dialect = dialect
    merge.isOrderLoose = isOrderLoose
    merge.mergesListsByItem = mergesListsByItem
    return merge
  }
}

extension FileSyntax {
  /// Merges two edits of a file's content, keeping its encoding and line ends. Where they overlap,
  /// `mine` stands.
  public func merge(base: Data, mine: Data, theirs: Data) -> MergeResult<Data> {
    let merged = merge([base, mine, theirs].map { [UInt8]($0) }, options: MergeOptions())
    return MergeResult(Data(merged.bytes), hasConflict: merged.conflicts > 0)
  }

  /// Nil if the edits overlap.
  package func mergeCleanly(base: Data, _ first: Data, _ second: Data) -> Data? {
    let merged = merge(base: base, mine: first, theirs: second)
    return merged.hasConflict ? nil : merged.value
  }

  /// Whether a content has every change that leads from `base` to `edited`.
  package func content(_ content: Data, hasEditFrom base: Data, to edited: Data) -> Bool {
    mergeCleanly(base: base, content, edited) == content
  }

  /// Throws if a file with keys could be read before an edit of its lines, and cannot afterwards.
  package func requireNoWorse(_ edited: Data, than original: Data) throws(Refusal) {
    let texts = [original, edited].map { LineEnds.normalize(FileDiff.text(of: [UInt8]($0)) ?? []) }
    guard let syntax = json(texts[0]) == nil ? keyed : JSONSyntax(),
      let before = try? syntax.read(texts[0]),
      (try? syntax.read(texts[1]))?.liberties ?? .max > before.liberties
    else { return }
    throw Refusal(
      .undecodable,
      "the result would not be valid \((syntax is JSONSyntax ? "json" : name).uppercased())")
  }

  /// `files` are the base, mine and theirs. A conflict in binary content, which includes text with
  /// NUL bytes, returns mine.
  package func merge(_ files: [[UInt8]], options: MergeOptions) -> MergedText {
    if files[2].matches(files[0]) || files[2].matches(files[1]) { return MergedText(files[1]) }
    if files[1].matches(files[0]) { return MergedText(files[2]) }
    if kind == .newest, let isMine = options.isMineNewer {
      return MergedText(files[isMine ? 1 : 2])
    }
    let encodings = files.map(TextEncoding.init(of:))
    let encoding = encodings[1] == encodings[0] ? encodings[2] : encodings[1]
    guard kind != .binary, let texts = TextEncoding.texts(of: files, toBeSavedAs: encoding) else {
      return MergedText(files[1], conflicts: 1)
    }
    let styles = texts.map(LineEnds.style)
    // Only a merge of the bytes themselves keeps the end that each side gave each line.
    let exact =
      styles.contains(.mixed)
      ? options.textMerge().merge(base: texts[0], mine: texts[1], theirs: texts[2]) : nil
    var merged = merge(texts: texts.map(LineEnds.normalize), options: options)
    if let exact, exact.conflicts + merged.conflicts == 0,
      LineEnds.normalize(exact.bytes) == merged.bytes
    {
      merged = exact
    } else {
      let followsTheirs = styles[2] != nil && (styles[1] == nil || styles[1] == styles[0])
      merged.bytes = LineEnds.restore(merged.bytes, from: texts[followsTheirs ? 2 : 1])
    }
    merged.bytes = encoding.encode(merged.bytes)
    return merged
  }

  /// The same for texts with line feeds, and no byte-order mark.
  func merge(texts: [[UInt8]], options: MergeOptions) -> MergedText {
    if texts[2].matches(texts[0]) || texts[2].matches(texts[1]) { return MergedText(texts[1]) }
    if texts[1].matches(texts[0]) { return MergedText(texts[2]) }
    if isWhole { return MergedText(mine: texts[1], against: texts[2], markers: options.markers) }
    if let documents = documentsIfJSON(texts) {
      return KeyedMerge(documents, options: options).merged()
    }
    if kind == .csv { return TableMerge.merge(texts, options: options) }
    if kind == .markdown { return FrontMatter.merge(texts, options: options) }

    let documents = texts.map { text in keyed.flatMap { try? $0.read(text) } }
    if case let read = documents.compactMap({ $0 }), read.count == 3 {
      return KeyedMerge(read, options: options).merged()
    }
    let merged = options.textMerge(
      kind == .lines ? .records : .words, dialect: keyed == nil ? .plain : .keyed
    ).merge(
      base: texts[0], mine: texts[1], theirs: texts[2])
    // Both sides have mended a broken file, and the merge must not break it again.
    guard merged.conflicts == 0, let syntax = keyed, let mine = documents[1],
      let theirs = documents[2],
      (try? syntax.read(merged.bytes))?.liberties ?? .max > max(mine.liberties, theirs.liberties)
    else { return merged }
    return MergedText(mine: texts[1], against: texts[2], markers: options.markers)
  }

  /// A file that both sides have created has an empty base.
  private func documentsIfJSON(_ texts: [[UInt8]]) -> [KeyedDocument]? {
    guard let mine = json(texts[1]), let theirs = json(texts[2]),
      let base = texts[0][...].isBlank ? try? JSONSyntax().read(texts[0]) : json(texts[0])
    else { return nil }
    return [base, mine, theirs]
  }
}
