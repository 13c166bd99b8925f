/// The three-way merge of text: by lines, then by words where lines clash.
package enum TextMerge {
  /// Bounds the time and memory that one clashing block can take. It counts all three versions.
  private static let largestWordMerge: (lines: Int, bytes: Int) = (2_000_000, 32 << 20)

  /// Merges two edits of `base`. In a conflict `mine` stands, or, if there are `markers`, both
  /// versions of the lines are written between them.
  package static func merge(
    base: [UInt8], mine: [UInt8], theirs: [UInt8], markers: ConflictMarkers? = nil
  ) -> (bytes: [UInt8], conflicts: Int) {
    if theirs.matches(base) || theirs.matches(mine) { return (mine, 0) }
    if mine.matches(base) { return (theirs, 0) }

    // Lines at the start that nobody changed are not even split: appends to a long log stay cheap.
    let shared = min(base.commonPrefixLength(with: mine), base.commonPrefixLength(with: theirs))
    let start = base[..<shared].lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
    let sources = [base, mine, theirs].map { text in
      guard text.isUnterminated else {
        return Tokens.Source(bytes: text, range: start..<text.count)
      }
      // With a line end lent to the last line, adding lines after it is no edit of it.
      var rest: [UInt8] = []
      rest.reserveCapacity(text.count - start + 1)
      rest += text[start...]
      rest.append(.lineFeed)
      return Tokens.Source(bytes: rest, range: rest.indices)
    }

    var output = MergeOutput(markers: markers)
    // Room that stays unused costs nothing, while growing would copy the text.
    output.bytes.reserveCapacity(mine.count + theirs.count)
    output.bytes += base[..<start]
    mergeLines(Tokens(.line, in: sources), into: &output)
    if output.bytes.count > output.endOfMarkers, !output.bytes.lastLine.isEmpty,
      endsUnterminated(output.bytes, base: base, mine: mine, theirs: theirs)
    {
      output.bytes.removeLast()
    }
    return (output.bytes, output.conflicts)
  }

  private static func mergeLines(_ lines: Tokens, into output: inout MergeOutput) {
    let combiner = Combiner(symbols: lines.symbols, rules: LineRules(lines: lines))
    var position = lines.texts[0].lowerBound
    for region in lines.regions(rules: combiner.rules) {
      output.bytes += lines[position..<region.base.lowerBound]
      position = region.base.upperBound
      if let runs = combiner.combine(region) {
        for run in runs { output.bytes += lines[run] }
      } else {
        mergeWords(of: region, in: lines, into: &output)
      }
    }
    output.bytes += lines[position..<lines.texts[0].upperBound]
  }

  private static func mergeWords(
    of region: Region, in lines: Tokens, into output: inout MergeOutput
  ) {
    let versions = [region.base, region.mine, region.theirs]
    let sources = versions.map(lines.source)
    guard versions.map(\.count).reduce(0, +) <= largestWordMerge.lines,
      sources.map(\.range.count).reduce(0, +) <= largestWordMerge.bytes
    else { return output.appendConflict(mine: lines[region.mine], theirs: lines[region.theirs]) }
    WordMerge(words: Tokens(.word, in: sources)).write(to: &output)
  }

  /// A new last line ends as its author left it. Otherwise the final line end is merged like any
  /// other edit.
  private static func endsUnterminated(
    _ merged: [UInt8], base: [UInt8], mine: [UInt8], theirs: [UInt8]
  ) -> Bool {
    if mine.isUnterminated == theirs.isUnterminated { return mine.isUnterminated }
    let last = merged.lastLine
    if last != base.lastLine, (last == mine.lastLine) != (last == theirs.lastLine) {
      return last == mine.lastLine ? mine.isUnterminated : theirs.isUnterminated
    }
    return !base.isUnterminated
  }
}

private struct LineRules: MergeRules {
  let lines: Tokens

  func isBlank(_ item: Int) -> Bool { lines.isBlank(item) }
}

extension Tokens {
  /// Where the second and third texts differ from the first.
  func regions(rules: some MergeRules) -> [Region] {
    Region.all(base: texts[0], mine: texts[1], theirs: texts[2], symbols: symbols, rules: rules)
  }
}

extension [UInt8] {
  fileprivate var isUnterminated: Bool { !isEmpty && last != .lineFeed }

  fileprivate var lastLine: ArraySlice<UInt8> {
    let text = isUnterminated ? self[...] : dropLast()
    return text[(text.lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0)...]
  }
}
