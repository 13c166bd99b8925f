import DocwatchMerge

/// Two values are equal if they mean the same, however they are written.
extension Node: Hashable {
  package static func == (left: Node, right: Node) -> Bool {
    guard left.kind == right.kind else { return false }
    guard left.isContainer else { return left.isSameScalar(as: right) }
    if left.tree === right.tree, left.slot == right.slot { return true }
    guard left.digest == right.digest else { return false }
    let (first, second) = (left.children, right.children)
    guard left.kind == .object else { return first.elementsEqual(second) }
    if first.count == second.count, !left.tree.storage.hasDuplicateKeys(left.slot),
      stride(from: 0, to: first.count, by: 2).allSatisfy({ first[$0] == second[$0] })
    {
      return stride(from: 1, to: first.count, by: 2).allSatisfy { first[$0] == second[$0] }
    }
    let (members, others) = (Members(of: left), Members(of: right))
    return members.count == others.count && members.allSatisfy { others[$0.key.bytes] == $0.value }
  }

  package func hash(into hasher: inout Hasher) {
    hasher.combine(digest)
  }

  private func isSameScalar(as other: Node) -> Bool {
    if kind == .null { return true }
    if !slot.hasDetail, !other.slot.hasDetail,
      tree.storage.text.matches(
        tree.storage.valueRange(of: slot), other.tree.storage.text,
        other.tree.storage.valueRange(of: other.slot))
    {
      return true
    }
    if form == .exact || other.form == .exact, tree.syntax == other.tree.syntax {
      return tree.storage.text.matches(range, other.tree.storage.text, other.range)
    }
    return bytes == other.bytes
      || kind == .number && digest == other.digest && Number(bytes) == Number(other.bytes)
  }
}
