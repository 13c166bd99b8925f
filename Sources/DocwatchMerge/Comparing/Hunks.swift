/// Groups the changed lines of two texts into the hunks of a unified diff.
struct Hunks {
  private typealias Span = FileDiff.Span

  private static let context: Int = 3

  private let lines: Comparison

  init(from old: [UInt8], to new: [UInt8]) {
    lines = Comparison(.line, from: old, to: new)
  }

  func spans(byWords: Bool) -> [FileDiff.Span] {
    var spans: [Span] = []
    var rest = lines.changes[...]
    while let first = rest.popFirst() {
      var (group, whole) = ([first], first)
      while let next = rest.first, next.old.lowerBound - whole.old.upperBound <= 2 * Self.context {
        group.append(rest.removeFirst())
        whole = whole.joined(with: next)
      }
      let (old, new) = (widened(whole.old, in: lines.old), widened(whole.new, in: lines.new))
      let heading =
        "@@ -\(position(of: old, in: lines.old)) +\(position(of: new, in: lines.new)) @@\n"
      spans.append(Span(.position, heading.utf8))
      var shown = old.lowerBound
      for change in group {
        spans += unchanged(shown..<change.old.lowerBound, byWords: byWords)
        if byWords {
          spans += WordDiff(from: lines.tokens[change.old], to: lines.tokens[change.new]).spans
        } else {
          spans += signed(change.old, "-", .removedLine) + signed(change.new, "+", .addedLine)
        }
        shown = change.old.upperBound
      }
      spans += unchanged(shown..<old.upperBound, byWords: byWords)
    }
    return spans
  }

  private func widened(_ run: Range<Int>, in text: Range<Int>) -> Range<Int> {
    (run.lowerBound - Self.context..<run.upperBound + Self.context).clamped(to: text)
  }

  /// Lines count from one, and an empty run goes by the line before it.
  private func position(of run: Range<Int>, in text: Range<Int>) -> String {
    let start = run.lowerBound - text.lowerBound + (run.isEmpty ? 0 : 1)
    return run.count == 1 ? "\(start)" : "\(start),\(run.count)"
  }

  private func unchanged(_ run: Range<Int>, byWords: Bool) -> [Span] {
    guard byWords, let last = run.last else { return signed(run, " ", .plain) }
    return [Span(.plain, lines.tokens[run] + (lines.tokens.endsLine(last) ? [] : [.lineFeed]))]
  }

  private func signed(_ run: Range<Int>, _ sign: Unicode.Scalar, _ role: Span.Role) -> [Span] {
    var spans = run.map { Span(role, [UInt8(ascii: sign)] + lines.tokens[$0..<$0 + 1]) }
    if let last = run.last, !lines.tokens.endsLine(last) {
      spans.append(Span(.plain, "\n\\ No newline at end of file\n".utf8))
    }
    return spans
  }
}
