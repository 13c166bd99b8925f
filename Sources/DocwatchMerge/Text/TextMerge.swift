/// The three-way merge of text: by lines, then by words where lines clash.
package struct TextMerge {
  /// What a line is made of.
  package enum Grain: Equatable {
    case words
    /// Nothing: a line is one record.
    case records
    case cells(delimiter: UInt8)
  }

  /// What is known of the text beyond its lines.
  package enum Dialect {
    case plain
    /// `# A` is a heading, and no comment.
    case markdown
    /// It has keys, though it does not parse, and a block must not get one twice.
    case keyed
  }

  /// Bounds the time and memory that one clashing block can take. It counts all three versions.
  private static let largestWordMerge: (lines: Int, bytes: Int) = (2_000_000, 32 << 20)

  package var grain: Grain = .words
  package var dialect: Dialect = .plain
  /// Without them, mine stands in a conflict.
  package var markers: ConflictMarkers?
  /// Whether two different orders of the same block's lines are no conflict, and mine stands. Texts
  /// that descend from different merges are full of those, as each has ordered insertions its own way.
  package var isOrderLoose: Bool = false
  /// Whether a list whose edits clash gets a `ListMerge`.
  package var mergesListsByItem: Bool = false

  package init(markers: ConflictMarkers? = nil) {
    self.markers = markers
  }

  /// Merges two edits of `base`.
  package func merge(base: [UInt8], mine: [UInt8], theirs: [UInt8]) -> MergedText {
    func byLines(_ texts: [[UInt8]]) -> MergedText {
      mergeLines(base: texts[0], mine: texts[1], theirs: texts[2])
    }
    let merged = byLines([base, mine, theirs])
    guard mergesListsByItem, merged.conflicts > 0 else { return merged }
    return ListMerge.settlingLists(in: [base, mine, theirs]) { byLines($0).conflicts > 0 }.map(
      byLines) ?? merged
  }

  private func mergeLines(base: [UInt8], mine: [UInt8], theirs: [UInt8]) -> MergedText {
    if theirs.matches(base) || theirs.matches(mine) { return MergedText(mine) }
    if mine.matches(base) { return MergedText(theirs) }

    // Lines at the start that nobody changed are not even split: appends to a long log stay cheap.
    let shared = min(base.commonPrefixLength(with: mine), base.commonPrefixLength(with: theirs))
    var start = base[..<shared].lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
    if case .cells = grain { start = 0 }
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
    mergeAndAudit(lines(in: sources), into: &output)
    let endsInMarker = markers.map {
      output.bytes.lastLine.elementsEqual(">>>>>>> \($0.theirs)".utf8)
    }
    if output.conflicts == 0 || endsInMarker != true, !output.bytes.lastLine.isEmpty,
      endsUnterminated(output.bytes, base: base, mine: mine, theirs: theirs)
    {
      output.bytes.removeLast()
    }
    return MergedText(output.bytes, conflicts: output.conflicts)
  }

  func lines(in sources: [Tokens.Source]) -> LineRules {
    let unit: Tokens.Unit =
      if case .cells(let mark) = grain { .row(delimiter: mark) } else { .line }
    return LineRules(lines: Tokens(unit, in: sources), hasBlocks: grain == .words)
  }

  /// Where the audit finds a fault, the edits that have a part in it become one conflict.
  private func mergeAndAudit(_ rules: LineRules, into output: inout MergeOutput) {
    let lines = rules.lines
    var regions = lines.regions(rules: rules)
    let start = output.bytes.count
    let hasMoves = mergeWithMoves(regions, by: rules, into: &output)
    guard output.conflicts == 0,
      dialect == .keyed || MergeAudit.isNeeded(for: regions, rules: rules),
      case let faulty = MergeAudit(
        of: Array(output.bytes[start...]), regions: regions, rules: rules, dialect: dialect
      ).faultyLines(),
      !faulty.isEmpty
    else { return }
    let involved = regions.indices.filter { index in
      [regions[index].base, regions[index].mine, regions[index].theirs].joined().contains {
        faulty.contains(lines[$0].trimmed)
      }
    }
    // The rest is merged with no regard for moves, so with those there can be no rest.
    let span =
      hasMoves || involved.count < 2
      ? regions.indices : involved[0]..<involved[involved.count - 1] + 1
    var disputed = Region(spanning: regions[span])
    disputed.isDisputed = true
    regions.replaceSubrange(span, with: [disputed])
    output.bytes.removeSubrange(start...)
    merge(regions, by: rules, into: &output)
  }

  /// Merges lines with no regard for moves.
  func merge(_ regions: [Region], by rules: LineRules, into output: inout MergeOutput) {
    let lines = rules.lines
    var position = lines.texts[0].lowerBound
    for region in rules.joiningRepeats(in: regions) {
      output.bytes += lines[position..<region.base.lowerBound]
      position = region.base.upperBound
      if !region.isDisputed, region.myEdits.isEmpty || region.theirEdits.isEmpty {
        output.bytes += lines[region.myEdits.isEmpty ? region.theirs : region.mine]
      } else if !region.isDisputed, let merged = merge(region, by: rules) {
        output.append(merged)
      } else {
        output.appendConflict(mine: lines[region.mine], theirs: lines[region.theirs])
      }
    }
    output.bytes += lines[position..<lines.texts[0].upperBound]
  }

  /// Nil if all of the region is a conflict.
  private func merge(_ region: Region, by rules: LineRules) -> MergeOutput? {
    let lines = rules.lines
    let versions = [region.base, region.mine, region.theirs]
    let sources = versions.map(lines.source)
    let isSmall =
      versions.map(\.count).reduce(0, +) <= Self.largestWordMerge.lines
      && sources.map(\.range.count).reduce(0, +) <= Self.largestWordMerge.bytes
    var output = MergeOutput(markers: markers)
    if let runs = Combiner(symbols: lines.symbols, rules: rules).combine(region) {
      for run in runs { output.bytes += lines[run] }
    } else if grain != .records, isSmall, !region.base.isEmpty {
      let unit: Tokens.Unit =
        if case .cells(let mark) = grain { .cell(delimiter: mark) } else { .word }
      WordMerge(words: Tokens(unit, in: sources)).write(to: &output)
    } else {
      return nil
    }
    guard rules.hasBlocks, isSmall, output.conflicts == 0 else { return output }
    let placement = Placement(base: lines[region.base], merged: output.bytes[...])
    let (mine, theirs) = (lines[region.mine], lines[region.theirs])
    // `Insertions` has seen to the lines that plain insertions share.
    let hasEdits = ![region.myEdits, region.theirEdits].joined().allSatisfy(\.change.isInsertion)
    if hasEdits, placement.doublesALine(of: mine, theirs) { return nil }
    return placement.holds(for: mine) && placement.holds(for: theirs) ? output : nil
  }

  /// A new last line ends as its author left it. Otherwise the final line end is merged like any
  /// other edit.
  private func endsUnterminated(_ merged: [UInt8], base: [UInt8], mine: [UInt8], theirs: [UInt8])
    -> Bool
  {
    if mine.isUnterminated == theirs.isUnterminated { return mine.isUnterminated }
    let last = merged.lastLine
    // A last line is new if the old one still stands before it, and is no edit of that one.
    let isNew = merged[...].lines.dropLast().contains { $0.trimmed == base.lastLine.trimmed }
    if last != base.lastLine, isNew || base.isEmpty,
      (last == mine.lastLine) != (last == theirs.lastLine)
    {
      return last == mine.lastLine ? mine.isUnterminated : theirs.isUnterminated
    }
    return !base.isUnterminated
  }
}

extension Tokens {
  /// Where the second and third texts differ from the first.
  func regions(rules: some MergeRules) -> [Region] {
    Region.all(base: texts[0], mine: texts[1], theirs: texts[2], symbols: symbols, rules: rules)
  }
}

extension [UInt8] {
  package var isUnterminated: Bool { !isEmpty && last != .lineFeed }

  fileprivate var lastLine: ArraySlice<UInt8> {
    let text = isUnterminated ? self[...] : dropLast()
    return text[(text.lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0)...]
  }
}
