import DocwatchSystem

extension Glob {
  private static let mostAlternatives: Int = 256

  /// The patterns that one with braces stands for, as in a shell: `*.{md,json}` is `*.md` and `*.json`.
  /// Braces may nest. Without a comma between them, after a backslash or within `[…]` they are plain text.
  package static func alternatives(of pattern: [UInt8]) throws(Refusal) -> [[UInt8]] {
    var (pending, done) = ([pattern], [[UInt8]]())
    while let next = pending.popLast() {
      guard let marks = try firstChoice(in: next), let open = marks.first, let close = marks.last
      else {
        done.append(next)
        continue
      }
      guard done.count + pending.count + marks.count - 1 <= mostAlternatives else {
        throw Refusal(.invalidPath, "its braces make more than \(mostAlternatives) patterns")
      }
      pending += zip(marks, marks.dropFirst()).map {
        Array(next[..<open] + next[($0 + 1)..<$1] + next[(close + 1)...])
      }
    }
    return done
  }

  /// The positions of the braces and the commas of the outermost choice that comes first.
  private static func firstChoice(in pattern: [UInt8]) throws(Refusal) -> [Int]? {
    var (open, first) = ([[Int]](), [Int]?.none)
    var rest = pattern[...]
    while let byte = rest.popFirst() {
      let position = rest.startIndex - 1
      switch Unicode.Scalar(byte) {
      case "\\": _ = rest.popFirst()
      case "[": _ = readSet(&rest)
      case "{": open.append([position])
      case "," where !open.isEmpty: open[open.count - 1].append(position)
      case "}":
        guard let marks = open.popLast(), marks.count > 1, marks[0] < first?[0] ?? .max else {
          continue
        }
        first = marks + [position]
      default: continue
      }
    }
    if open.contains(where: { $0.count > 1 }) {
      throw Refusal(.invalidPath, "the pattern has an unclosed {")
    }
    return first
  }
}
