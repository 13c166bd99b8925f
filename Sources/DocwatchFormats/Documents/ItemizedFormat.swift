import DocwatchMerge

/// A format whose values hold things that can be known again in another place: lines, or elements with ids.
package protocol ItemizedFormat<Value>: DocumentFormat {
  /// How often each is in the value.
  func itemCounts(in value: Value) -> [[UInt8]: Int]
}

extension ItemizedFormat {
  /// Whether `result` has a thing twice that an edit had removed, and that has come back since. Two sides may
  /// each add an equal thing, so a merge allows that, but an undo must not.
  package func isDoubled(
    in result: Value, byTakingBack before: Value, _ after: Value, in current: Value
  )
    -> Bool
  {
    let left = itemCounts(in: after)
    let removed = itemCounts(in: before).filter { $1 == 1 && left[$0] == nil }.keys
    if removed.isEmpty { return false }
    let (now, then) = (itemCounts(in: current), itemCounts(in: result))
    return removed.contains { now[$0] == 1 && then[$0] == 2 }
  }
}

extension TextFormat: ItemizedFormat {
  package func itemCounts(in value: String) -> [[UInt8]: Int] {
    let lines = Array(value.utf8)[...].lines.map(\.trimmed).filter { !$0.isEmpty }
    return Dictionary(lines.map { (Array($0), 1) }, uniquingKeysWith: +)
  }
}

extension KeyedFormat: ItemizedFormat {
  package func itemCounts(in value: Value) -> [[UInt8]: Int] {
    var counts: [[UInt8]: Int] = [:]
    func search(_ node: Node) {
      for id in node.elements?.compactMap(\.id) ?? [] {
        counts[Array(id.compactJSON), default: 0] += 1
      }
      node.children.forEach(search)
    }
    (try? node(for: value)).map(search)
    return counts
  }
}

extension JSONFormat: ItemizedFormat {
  package func itemCounts(in value: Value) -> [[UInt8]: Int] { keyed.itemCounts(in: value) }
}
