import DocwatchMerge

/// Merges CSV and TSV as text in which a cell is one word.
enum TableMerge {
  static func merge(_ texts: [[UInt8]], options: MergeOptions) -> MergedText {
    let delimiter = delimiter(of: texts.first { !$0.isEmpty } ?? [])
    let merged = options.textMerge(.cells(delimiter: delimiter)).merge(
      base: texts[0], mine: texts[1], theirs: texts[2])
    guard merged.conflicts == 0 else { return merged }
    let tables = (texts + [merged.bytes]).map { Table($0, delimiter: delimiter) }
    // One side has added a row, and the other has added, removed or moved a column.
    let isRagged = tables[3].widths.count > 1 && tables[1...2].allSatisfy { $0.widths.count <= 1 }
    let isShuffled = [(1, 2), (2, 1)].contains { side, other in
      tables[side].hasMovedColumns(since: tables[0]) && tables[other].header != tables[side].header
    }
    let hasIDTwice = tables[3].hasIDTwice && !tables[1...2].contains(where: \.hasIDTwice)
    guard isRagged || isShuffled || hasIDTwice else { return merged }
    return MergedText(mine: texts[1], against: texts[2], markers: options.markers)
  }

  /// Spreadsheets write semicolons where a comma is the decimal mark.
  private static func delimiter(of text: [UInt8]) -> UInt8 {
    let candidates = [.tab, UInt8(ascii: ","), UInt8(ascii: ";")]
    let header = Array(text[..<text.endOfLine(from: 0)])
    let widths = candidates.map { Table(header, delimiter: $0).header.count }
    return widths[0] > 1 ? .tab : widths[2] > widths[1] ? candidates[2] : candidates[1]
  }
}

private struct Table {
  private(set) var header: [ArraySlice<UInt8>] = []
  /// The numbers of delimiters that its rows have.
  private(set) var widths: Set<Int> = []

  /// Whether the first column is called `id`, and two rows have the same there.
  private(set) var hasIDTwice: Bool = false

  init(_ text: [UInt8], delimiter: UInt8) {
    var ids: Set<ArraySlice<UInt8>> = []
    var (rest, width, isEmpty) = (text[...], 0, true)
    while let first = rest.first {
      let end = rest.endOfCell(delimiter: delimiter)
      if first == delimiter {
        width += 1
      } else if first != .lineFeed, widths.isEmpty {
        header.append(rest[..<end].trimmed)
      } else if first != .lineFeed, width == 0, header.first?.map(\.lowercased) == Array("id".utf8),
        !ids.insert(rest[..<end]).inserted
      {
        hasIDTwice = true
      }
      isEmpty = isEmpty && first.isLineEnd
      rest = rest[end...]
      guard first == .lineFeed || rest.isEmpty else { continue }
      if !isEmpty { widths.insert(width) }
      (width, isEmpty) = (0, true)
    }
  }

  /// Whether the same names are in another order.
  func hasMovedColumns(since old: Table) -> Bool {
    header != old.header && header.count == old.header.count && Set(header) == Set(old.header)
  }
}
