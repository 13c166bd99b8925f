import DocwatchSystem
import FoundationEssentials

/// A stack of a document's values. Below the top, a text is kept as the part in which it differs from the
/// one above, so that a long note can have many steps. Other values share what they have in common by
/// being copies of each other.
struct ValueStack<Value> {
  private enum Stored {
    case whole(Value)
    /// The text above, with `middle` between its first `prefix` bytes and its last `suffix`.
    case text(prefix: Int, middle: [UInt8], suffix: Int)
  }

  private(set) var top: Value?
  private var lower: [(stored: Stored, byteCount: Int)] = []
  /// Of the text and `Data` below the top.
  private(set) var byteCount: Int = 0

  mutating func push(_ value: Value) {
    guard let old = exchange(&top, with: .some(value)) else { return }
    var entry = (stored: Stored.whole(old), byteCount: 0)
    if Value.self == String.self, let text = old as? String, let new = value as? String {
      let ends = CommonEnds(text, new)
      let suffix = ends.suffixAfterPrefix
      let middle = Array(text.utf8.dropFirst(ends.prefix).dropLast(suffix))
      entry = (.text(prefix: ends.prefix, middle: middle, suffix: suffix), middle.count)
    } else if !areCopies(old, value) {
      entry.byteCount = (old as? Data)?.count ?? 0
    }
    lower.append(entry)
    byteCount += entry.byteCount
  }

  mutating func pop() -> Value? {
    guard let value = top.take() else { return nil }
    guard let entry = lower.popLast() else { return value }
    byteCount -= entry.byteCount
    switch entry.stored {
    case .whole(let old): top = .some(old)
    case .text(let prefix, let middle, let suffix):
      var bytes = Array((value as? String ?? "").utf8)
      bytes.replaceSubrange(prefix..<bytes.count - suffix, with: middle)
      top = String(decoding: bytes, as: UTF8.self) as? Value
    }
    return value
  }

  /// Never the top.
  mutating func removeOldest(_ count: Int) {
    byteCount -= lower.prefix(count).reduce(0) { $0 + $1.byteCount }
    lower.removeFirst(count)
  }
}
