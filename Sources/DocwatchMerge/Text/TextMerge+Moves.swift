extension TextMerge {
  /// Each round compares the texts again. Only moves within moves need more than two.
  private static let moveRounds: Int = 8

  /// Carries out what `LineMoves` asks for, and then merges the rest. Returns whether it asked for any.
  @discardableResult
  func mergeWithMoves(
    _ originalRegions: [Region], by original: LineRules, into output: inout MergeOutput
  ) -> Bool {
    var (rules, regions) = (original, originalRegions)
    var (blocks, hasMoves) = (MovedBlocks(), false)
    for round in 1...Self.moveRounds {
      let rewrites =
        LineMoves(regions: regions, rules: rules, isOrderLoose: isOrderLoose, merged: blocks.texts)?
        .rewrites(givingUp: round == Self.moveRounds) ?? []
      if rewrites.isEmpty { break }
      hasMoves = true
      rules = lines(in: apply(rewrites, to: rules.lines, noting: &blocks))
      regions = rules.lines.regions(rules: rules)
    }
    guard hasMoves else {
      merge(regions, by: rules, into: &output)
      return false
    }

    var merged = MergeOutput(markers: markers)
    merge(regions, by: rules, into: &merged)
    if !merged.disputed.flatMap(\.lines).contains(where: blocks.texts.contains),
      let restored = blocks.restoringConflicts(in: merged.bytes)
    {
      merged.bytes = restored
      merged.conflicts += blocks.conflicts.values.reduce(0) { $0 + $1.conflicts }
      output.append(merged)
      return true
    }
    // A block was moved to a place that is in conflict. Whoever then takes the side that did not
    // move it must find that side's edits of it, so the moves are not followed.
    merged = MergeOutput(markers: markers)
    merge(originalRegions, by: original, into: &merged)
    if merged.conflicts > 0 {
      output.append(merged)
    } else {
      let lines = original.lines
      output.appendConflict(mine: lines[lines.texts[1]], theirs: lines[lines.texts[2]])
    }
    return true
  }

  private func apply(
    _ rewrites: [LineMoves.Rewrite], to lines: Tokens, noting blocks: inout MovedBlocks
  ) -> [Tokens.Source] {
    let ordered = rewrites.filter { !$0.lines.isEmpty }.sorted {
      $0.lines.lowerBound < $1.lines.lowerBound
    }
    return lines.texts.enumerated().map { index, text in
      var (bytes, copied) = ([UInt8](), text.lowerBound)
      for rewrite in ordered where text.contains(rewrite.lines.lowerBound) {
        bytes += lines[copied..<rewrite.lines.lowerBound]
        copied = rewrite.lines.upperBound
        var block = MergeOutput(markers: markers)
        switch rewrite.content {
        case .nothing: continue
        case .merged(let versions):
          let rules = self.lines(in: versions.map(lines.source))
          mergeWithMoves(rules.lines.regions(rules: rules), by: rules, into: &block)
        case .disputed:
          let own = lines[rewrite.lines]
          block.appendConflict(mine: index == 1 ? own : [], theirs: index == 1 ? [] : own)
        }
        bytes += blocks.add(block)
      }
      bytes += lines[copied..<text.upperBound]
      return Tokens.Source(bytes: bytes, range: bytes.indices)
    }
  }
}

/// The merged blocks. One with a conflict is held back behind a line that stands for it, so that its
/// markers are not merged as text.
private struct MovedBlocks {
  /// The lines that were put into the texts.
  private(set) var texts: Set<Line> = []
  private(set) var conflicts: [Line: MergeOutput] = [:]

  mutating func add(_ block: MergeOutput) -> [UInt8] {
    var bytes = block.bytes
    if block.conflicts > 0 {
      bytes = Array("\0conflict\(UInt64.random(in: 0...UInt64.max))\n".utf8)
      conflicts[bytes.dropLast()] = block
    }
    texts.formUnion(bytes[...].lines.filter(\.hasWord))
    return bytes
  }

  /// Nil if the merge has changed, dropped or doubled a line that stands for a block.
  func restoringConflicts(in text: [UInt8]) -> [UInt8]? {
    if conflicts.isEmpty { return text }
    var restored: [Line] = []
    func restore(_ text: [UInt8]) -> [UInt8] {
      text[...].lines.flatMap { line -> [UInt8] in
        guard let block = conflicts[line] else { return line + [.lineFeed] }
        restored.append(line)
        return restore(block.bytes)
      }
    }
    let result = restore(text)
    return restored.count == conflicts.count && Set(restored).count == restored.count ? result : nil
  }
}
