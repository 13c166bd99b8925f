/// How a value in a file stands to what a type has understood of it, which is the value decoded and
/// encoded again. That lacks unknown keys, and the elements that the type has skipped.
extension Node {
  /// For each entry of `understood` that is written here, its position in both.
  func positions(understoodAs understood: Node) -> [(understood: Int, written: Int)] {
    if let members, understood.kind == .object {
      return (0..<understood.entryCount).compactMap { index in
        understood.entry(at: index).key.flatMap { members.position(of: $0.bytes) }.map {
          (index, $0)
        }
      }
    }
    guard let elements, let known = understood.elements else { return [] }
    guard let (width, readKey) = understood.unordered else {
      return Array(zip(0..., elements.positions(of: known) ?? []))
    }
    let starts = stride(from: 0, through: elements.count - width, by: width)
    let byKey = Dictionary(starts.map { (readKey(elements[$0]), $0) }) { _, last in last }
    return stride(from: 0, through: known.count - width, by: width).compactMap { index in
      byKey[known[index]].map { (index + width - 1, $0 + width - 1) }
    }
  }

  /// Where a value of `understood` is written.
  func path(of path: [PathStep], understoodAs understood: Node) -> [PathStep]? {
    guard let step = path.first else { return [] }
    guard let index = understood.position(of: step) else { return nil }
    let isPlain =
      kind == .object || understood.unordered == nil && entryCount == understood.entryCount
    guard
      let position = isPlain
        ? position(of: step)
        : positions(understoodAs: understood).first(where: { $0.understood == index })?.written,
      let rest = entry(at: position).value.path(
        of: Array(path.dropFirst()), understoodAs: understood.entry(at: index).value)
    else { return nil }
    return [self.step(at: position)] + rest
  }

  /// Whether it has an unknown key, a skipped element, or a string that was read as another.
  func hasMore(than understood: Node) -> Bool {
    guard isContainer else {
      return kind == .string && understood.kind == .string && self != understood
    }
    let pairs = positions(understoodAs: understood)
    let written = (understood.unordered?.width ?? 1) * pairs.count
    return written < members?.count ?? entryCount
      || pairs.contains { entry(at: $1).value.hasMore(than: understood.entry(at: $0).value) }
  }
}

extension Children {
  /// Where each element that a type has understood is written; nil if that cannot be told.
  func positions(of understood: Children) -> [Int]? {
    guard understood.count < count else { return understood.count == count ? Array(indices) : nil }
    var positions: [Int] = []
    for element in understood {
      let rest = (positions.last.map { $0 + 1 } ?? 0)..<count
      guard let position = rest.first(where: { element.isReading(of: self[$0]) }) else {
        return nil
      }
      positions.append(position)
    }
    return positions
  }
}

extension Node {
  fileprivate func isReading(of written: Node) -> Bool {
    guard let members, let others = written.members else { return self == written }
    if let id { return others.contains { $0.value == id && members[$0.key.bytes] == id } }
    let shared = members.compactMap { key, value in others[key.bytes].map { $0 == value } }
    return 2 * shared.count { $0 } > shared.count
  }
}
