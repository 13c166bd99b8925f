import DocwatchHistory
import DocwatchMerge
import DocwatchSystem

/// A line that a search has found, with the lines of its paragraph that went with it.
package struct Passage {
  package let found: FoundLine
  /// The last version that has it.
  package let version: DocumentVersion
  /// What putting it back would bring. Just the line, if the file has that now.
  package let lines: [ArraySlice<UInt8>]
  /// Whether the whole file is gone.
  package let isFileGone: Bool
}

extension Workspace {
  /// As `search`, but each paragraph once, and nothing that a link has brought from outside the folder.
  package func passages(matching matches: LineTest, onlyGone: Bool, limit: Int) throws -> [Passage]
  {
    struct Enough: Error {}
    var passages: [Passage] = []
    do {
      try search(in: folder, for: matches) { lines in
        guard let file = lines.first?.path else { return }
        let now = try store.read { try $0.newest(at: file) }
        var (compared, shown): ((version: Int, lines: LineComparison?)?, Range<Int>) = (nil, 0..<0)
        for line in lines where !onlyGone || line.went != nil {
          guard let version = try store.read({ try $0.version(line.version) }),
            (try? requireInside(version)) != nil
          else { continue }
          var text = [line.text[...]]
          if line.went != nil, now?.hasContent == true || now?.size == nil {
            // The lines of one version come together, and in order.
            if compared?.version != line.version {
              (compared, shown) = ((line.version, try compare(version, now)), 0..<0)
            }
            if shown.contains(line.line - 1) { continue }
            if let comparison = compared?.lines,
              let lost = comparison.lostParagraph(around: line.line - 1)
            {
              (text, shown) = (Array(comparison.old[lost.lines]), lost.lines)
            }
          }
          passages.append(
            Passage(found: line, version: version, lines: text, isFileGone: now?.size == nil))
          if passages.count == limit { throw Enough() }
        }
      }
    } catch is Enough {}
    return passages
  }
}
