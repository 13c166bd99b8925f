/// Checks a clean merge of text as a whole. Edits that are far apart never meet in the merge itself,
/// and can still spoil each other:
///
/// | Mine                         | Theirs                        | The fault                  |
/// |------------------------------|-------------------------------|----------------------------|
/// | Puts `## Done` into a list   | Adds a task at the list's end | The task is under Done     |
/// | Adds a task at the top       | Adds the same at the bottom   | It is there twice          |
/// | Moves a line or a sentence   | Deletes it                    | It has come back           |
/// | Adds `port: 1` to a template | Adds `port: 2`                | The key is there twice     |
struct MergeAudit {
  private struct Version {
    let lines: [Line]
    let outline: Outline
    /// Where each text is, without the blanks round it.
    let places: [Line: [Int]]

    init(_ lines: [Line], hasBlocks: Bool) {
      self.lines = lines
      outline = Outline(hasBlocks ? lines : [])
      places = Dictionary(grouping: lines.indices.filter { lines[$0].hasWord }) {
        lines[$0].trimmed
      }
    }

    func count(of text: Line) -> Int { places[text]?.count ?? 0 }
  }

  /// The block that a line is in.
  private enum Owner: Hashable {
    case top
    /// By the text that the block's first line has in the base, or has anew.
    case line(Line)
    /// Its first line is a merge of words.
    case unknown
  }

  /// The base, mine, theirs and the merge.
  private let versions: [Version]
  private let rules: LineRules
  private let dialect: TextMerge.Dialect
  /// For the text of each line that a side has edited or renamed, its text in the base.
  private var origins: [Line: Line] = [:]

  /// Edits of lines that the other side has deleted.
  private var revived: [Line] = []

  init(of merged: [UInt8], regions: [Region], rules: LineRules, dialect: TextMerge.Dialect) {
    self.rules = rules
    self.dialect = dialect
    let lines = rules.lines
    let result = Tokens(lines.unit, of: [merged])
    versions = (lines.texts.map(lines.each) + [result.each(result.texts[0])]).map {
      Version($0, hasBlocks: rules.hasBlocks)
    }
    // The texts of the base's lines that mine and theirs have in no form.
    var deleted: [Set<Line>] = []
    for (side, edits) in [(1, regions.flatMap(\.myEdits)), (2, regions.flatMap(\.theirEdits))] {
      let alignment = LineAlignment(of: lines.texts[side], in: lines, changes: edits.map(\.change))
      for old in edits.flatMap(\.old) {
        guard let new = alignment.targets[old], versions[0].count(of: lines[new].trimmed) == 0
        else { continue }
        origins[lines[new].trimmed] = lines[old].trimmed
      }
      deleted.append(
        Set(edits.flatMap(\.old).filter { alignment.targets[$0] == nil }.map { lines[$0].trimmed }))
    }
    for (new, old) in origins
    where versions[0].count(of: old) == 1 && versions[3].count(of: new) > 0 {
      let isDeleted = [1, 2].contains {
        deleted[$0 - 1].contains(old) && versions[$0].count(of: new) == 0
      }
      if isDeleted { revived += [new, old] }
    }
    guard rules.hasBlocks else { return }
    origins.merge([1, 2].flatMap(renamedOwners)) { known, _ in known }
    origins.merge(originsOfMergedLines) { known, _ in known }
  }

  /// Whether the edits could spoil each other at all. Most cannot, and are spared the audit.
  static func isNeeded(for regions: [Region], rules: LineRules) -> Bool {
    let (mine, theirs) = (regions.flatMap(\.myEdits), regions.flatMap(\.theirEdits))
    let lines = rules.lines
    let added = Set(mine.flatMap { lines.symbols[$0.new] })
    return regions.contains(where: \.isEditedByBoth) || !(mine + theirs).allSatisfy(rules.isFlat)
      || theirs.contains {
        $0.new.contains { added.contains(lines.symbols[$0]) && !lines.isBlank($0) }
      }
  }

  /// The texts of the lines that have a part in a fault.
  func faultyLines() -> Set<Line> {
    Set(
      miscountedLines + revived
        + (rules.hasBlocks
          ? miscountedSentences + doubledEdits + misplacedLines + repeatedAdditions : []))
  }

  // MARK: Counts

  private var miscountedLines: [Line] {
    versions[0].places.keys.filter { text in
      let counts = versions.map { $0.count(of: text) }
      return counts.prefix(3).allSatisfy { $0 <= 1 } && counts[3] != min(counts[1], counts[2])
    }
  }

  /// Two edits of one line, such as two new names of a heading, that both stand.
  private var doubledEdits: [Line] {
    let edits = Dictionary(grouping: origins.keys.filter { versions[3].count(of: $0) > 0 }) {
      origins[$0] ?? $0
    }
    return edits.filter { $1.count > 1 && versions[0].count(of: $0) == 1 }.flatMap { [$0] + $1 }
  }

  private var miscountedSentences: [Line] {
    let holders = versions.map { version in
      let changed = version.lines.map(\.trimmed).filter { text in
        versions.contains { $0.count(of: text) == 0 }
      }
      return Dictionary(
        changed.flatMap { line in line.sentences.map { ($0, [line]) } },
        uniquingKeysWith: { Array(($0 + $1).prefix(3)) })
    }
    return holders[0].keys.flatMap { sentence -> [Line] in
      let found = holders.map { $0[sentence] ?? [] }
      let isFaulty =
        found.prefix(3).allSatisfy { $0.count <= 1 }
        && found[3].count > min(found[1].count, found[2].count)
      return isFaulty ? Array(found.joined()) : []
    }
  }

  /// Items, and in a keyed text keys, that each side has added to one block.
  private var repeatedAdditions: [Line] {
    struct Addition: Hashable {
      let parent: Int?
      let name: Line
    }
    let merged = versions[3]
    var additions: [Addition: [Line]] = [:]
    for (index, line) in merged.lines.enumerated()
    where line.hasWord && versions[0].count(of: line.trimmed) == 0 {
      let key = dialect == .keyed && !line.isListItem ? line.key : nil
      guard key != nil || line.isListItem || line.first?.isWhitespace == true else { continue }
      additions[
        Addition(parent: merged.outline.parents[index], name: key ?? line.trimmed), default: []
      ].append(line.trimmed)
    }
    return additions.values.filter { texts in
      texts.count == 2
        && versions[1...2].allSatisfy { side in
          Set(texts).reduce(0) { $0 + side.count(of: $1) } == 1
        }
    }.flatMap { $0 }
  }

  // MARK: Blocks

  private var misplacedLines: [Line] {
    let owners = versions.indices.map(owners)
    return versions[3].lines.indices.flatMap { index -> [Line] in
      guard let name = name(of: index, in: 3), let found = owners[3][name], found != .unknown
      else { return [] }
      let (old, sides) = (owners[0][name], [owners[1][name], owners[2][name]].compactMap { $0 })
      let chosen = sides.filter { $0 != old }
      // An item that each side has put into another block is right in neither.
      let isTorn = old != nil && Set(chosen).count > 1 && !isParagraph(index)
      if sides.isEmpty || !isTorn && (chosen.isEmpty ? sides : chosen).contains(found) { return [] }
      if old == nil, isWithOldParagraph(index, from: sides, oldOwners: owners[0]) { return [] }
      let blocks = (sides + [found]).compactMap {
        if case .line(let text) = $0 { text } else { nil }
      }
      return [versions[3].lines[index].trimmed, name] + blocks
    }
  }

  /// Whether a line of the merge is prose or a heading, and no item of a list or block.
  private func isParagraph(_ index: Int) -> Bool {
    versions[3].outline.depths[index] ?? 0 <= 0 && !versions[3].lines[index].isListItem
      && dialect != .keyed
  }

  /// A new paragraph stays with the one before or after it, under whatever heading that gets.
  private func isWithOldParagraph(_ index: Int, from blocks: [Owner], oldOwners: [Line: Owner])
    -> Bool
  {
    let merged = versions[3]
    guard isParagraph(index) else { return false }
    return [-1, 1].contains { step in
      let neighbours = stride(from: index, to: step < 0 ? -1 : merged.lines.count, by: step).prefix(
        1000
      ).lazy.filter {
        merged.outline.parents[$0] == merged.outline.parents[index]
      }
      return neighbours.compactMap { name(of: $0, in: 3).flatMap { oldOwners[$0] } }.first.map(
        blocks.contains) == true
    }
  }

  /// What a line is known by in all versions; nil for one that cannot be told from others.
  private func name(of index: Int, in version: Int) -> Line? {
    let line = versions[version].lines[index]
    let name = origins[line.trimmed] ?? line.trimmed
    // Outside Markdown, this is more often a comment than a heading.
    guard line.hasWord, dialect == .markdown || !line.starts(with: "# ".utf8) else { return nil }
    return versions.allSatisfy { $0.count(of: name) <= 1 && $0.count(of: line.trimmed) <= 1 }
      ? name : nil
  }

  private func owners(in version: Int) -> [Line: Owner] {
    let text = versions[version]
    var (owners, opened) = ([Line: Owner](), [Owner]())
    for index in text.lines.indices {
      let owner = text.outline.parents[index].map { opened[$0] } ?? .top
      guard let name = name(of: index, in: version) else {
        opened.append(owner)
        continue
      }
      owners[name] = owner
      let isWritten = versions.prefix(3).contains { $0.count(of: text.lines[index].trimmed) > 0 }
      opened.append(isWritten || origins[text.lines[index].trimmed] != nil ? .line(name) : .unknown)
    }
    return owners
  }

  /// A line that was merged by words is in no version. It is known by the words that only one
  /// edited line has.
  private var originsOfMergedLines: [(Line, Line)] {
    let merged = versions[3].places.keys.filter { text in
      versions.prefix(3).allSatisfy { $0.count(of: text) == 0 }
    }
    if merged.isEmpty { return [] }
    var holders: [Line: Set<Line>] = [:]
    for (new, old) in origins {
      for word in Wording(new).words { holders[word, default: []].insert(old) }
    }
    return merged.compactMap { text in
      let found = Set(
        Wording(text).words.compactMap { holders[$0]?.count == 1 ? holders[$0]?.first : nil })
      return found.count == 1 ? found.first.map { (text, $0) } : nil
    }
  }

  /// A new heading is an old one renamed if that is gone, and its lines are under the new one.
  private func renamedOwners(in side: Int) -> [(Line, Line)] {
    let (before, after) = (owners(in: 0), owners(in: side))
    var (oldNames, renamed) = ([Line: Line](), Set<Line>())
    for name in versions[side].lines.indices.compactMap({ name(of: $0, in: side) }) {
      guard case .line(let old) = before[name], case .line(let new) = after[name],
        after[old] == nil,
        before[new] == nil, oldNames[new] == nil, renamed.insert(old).inserted
      else { continue }
      oldNames[new] = old
    }
    return oldNames.map { ($0, $1) }
  }
}
