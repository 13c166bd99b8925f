/// What one side has made of each line of the base: kept, edited, moved or deleted it.
struct LineAlignment {
  /// Lines that have moved together, with whatever was changed between them.
  struct Block {
    var base: Range<Int>
    var side: Range<Int>
  }

  /// Bounds the time that looking for edited lines can take. It counts the bytes that changed.
  private static let largestComparison: Int = 8 << 20

  let changes: [Change]
  /// The side's lines.
  let text: Range<Int>
  /// For each line of the base, the side's line that it has become.
  private(set) var targets: [Int?]
  private(set) var isMoved: [Bool]
  /// Lines of the base that are only somewhat like the line that they seem to have moved to.
  private(set) var doubtful: Set<Int> = []
  private(set) var blocks: [Block] = []
  private let lines: Tokens
  /// For each line that differs, in the base or the side, the number of its change.
  private(set) var changeOf: [Int: Int] = [:]
  /// For each of the side's lines that differs and has a past, its line in the base.
  private var origins: [Int: Int] = [:]

  /// The lines in `knownAsNew`, such as those that the merge has put into the side, are not its edits of other lines.
  init(of text: Range<Int>, in lines: Tokens, changes: [Change], knownAsNew: Set<Line> = []) {
    self.lines = lines
    self.text = text
    self.changes = changes
    isMoved = Array(repeating: false, count: lines.texts[0].count)
    targets = []
    var next = text.lowerBound
    for (number, change) in changes.enumerated() {
      targets += (next..<change.new.lowerBound).map(Optional.some) + change.old.map { _ in nil }
      next = change.new.upperBound
      for line in [change.old, change.new].joined() { changeOf[line] = number }
    }
    targets += (next..<text.upperBound).map(Optional.some)
    pairEqualLines()
    pairEditedLines(besides: knownAsNew)
    findBlocks()
  }

  /// Whether a line of the side has no past in the base.
  func isNew(_ line: Int) -> Bool { changeOf[line] != nil && origins[line] == nil }

  /// Whether a line of the side has come to its place, as a new one or from elsewhere.
  func hasArrived(_ line: Int) -> Bool { origins[line].map { isMoved[$0] } ?? isNew(line) }

  func change(holding line: Int) -> Change? { changeOf[line].map { changes[$0] } }

  /// Where a line of the base is in the side, unless it was moved or deleted.
  func place(of line: Int) -> Int? { isMoved[line] ? nil : targets[line] }

  var newLines: [Line] { changes.flatMap(\.new).filter(isNew).map(withoutLineEnd) }

  var movedAndEditedLines: [Line] {
    origins.filter { new, old in isMoved[old] && lines.symbols[new] != lines.symbols[old] }
      .keys.map(withoutLineEnd)
  }

  private func withoutLineEnd(_ line: Int) -> Line { lines[line].dropLast() }

  private mutating func pair(_ old: Int, _ new: Int, moved: Bool) {
    targets[old] = new
    isMoved[old] = moved
    origins[new] = old
  }

  /// Only a line that occurs once can be said to have moved. A `}` is deleted and typed everywhere.
  private mutating func pairEqualLines() {
    let (old, new) = (onlyPlaces(in: lines.texts[0]), onlyPlaces(in: text))
    for line in changes.flatMap(\.old) where old[lines.symbols[line]] == line && lines[line].hasWord
    {
      if let target = new[lines.symbols[line]], target >= 0, isNew(target) {
        pair(line, target, moved: true)
      }
    }
  }

  /// -1 for a symbol that occurs twice.
  private func onlyPlaces(in text: Range<Int>) -> [Int32: Int] {
    Dictionary(zip(lines.symbols[text], text)) { _, _ in -1 }
  }

  /// Pairs lines that are alike, and share a word that no other changed line has.
  private mutating func pairEditedLines(besides knownAsNew: Set<Line>) {
    let removed = changes.flatMap(\.old).filter { targets[$0] == nil }
    let added = changes.flatMap(\.new).filter {
      isNew($0) && !knownAsNew.contains(withoutLineEnd($0))
    }
    guard (removed + added).reduce(0, { $0 + lines[$1].count }) <= Self.largestComparison
    else { return }
    let wordings = Dictionary(
      uniqueKeysWithValues: (removed + added).map { ($0, Wording(lines[$0])) })
    let owners = [removed, added].map { run in
      Dictionary(run.flatMap { line in (wordings[line]?.words ?? []).map { ($0, line) } }) { _, _ in
        -1
      }
    }
    var last = -1
    for line in removed {
      guard let wording = wordings[line], let change = change(holding: line) else { continue }
      var candidates = wording.words.filter { owners[0][$0] == line }.compactMap { owners[1][$0] }
        .sorted()
      if change.old.count == change.new.count {
        candidates.append(change.new.lowerBound + line - change.old.lowerBound)
      }
      let free = Set(candidates).filter(isNew).sorted()
      func isInPlace(_ target: Int) -> Bool { change.new.contains(target) && target > last }
      let alike = free.filter { wordings[$0]?.resembles(wording) == true }
      let version = alike.first { wordings[$0]?.isVersion(of: wording) == true }
      guard let target = version ?? alike.first(where: isInPlace) ?? alike.first else { continue }
      pair(line, target, moved: !isInPlace(target))
      if isInPlace(target) { last = target } else if version == nil { doubtful.insert(line) }
    }
  }

  private mutating func findBlocks() {
    for line in targets.indices where isMoved[line] {
      guard var target = targets[line], line >= blocks.last?.base.upperBound ?? 0 else { continue }
      // Blank and repeated lines go with the moved line that they stand beside.
      var (start, end) = (line, line + 1)
      while takeAlong(start - 1, target - 1) { (start, target) = (start - 1, target - 1) }
      while takeAlong(end, target + end - start) { end += 1 }
      let block = Block(base: start..<end, side: target..<target + end - start)
      if let last = blocks.last, last.side.upperBound <= target,
        changeOf[last.base.lowerBound] == changeOf[start],
        (last.base.upperBound..<start).allSatisfy({ place(of: $0) == nil }),
        (last.side.upperBound..<target).allSatisfy({ isNew($0) && lines.isBlank($0) })
      {
        blocks[blocks.count - 1] = Block(
          base: last.base.lowerBound..<end, side: last.side.lowerBound..<block.side.upperBound)
      } else {
        blocks.append(block)
      }
    }
  }

  private mutating func takeAlong(_ old: Int, _ new: Int) -> Bool {
    guard targets.indices.contains(old), targets[old] == nil, text.contains(new), isNew(new),
      lines.symbols[old] == lines.symbols[new]
    else { return false }
    pair(old, new, moved: true)
    return true
  }
}
