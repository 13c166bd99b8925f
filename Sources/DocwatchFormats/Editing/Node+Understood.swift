/// Compares a value in a file with what a type has understood of it, which is that value decoded and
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
      let last = count - understood.count + positions.count
      var best: (position: Int?, score: Double) = (nil, 0)
      for position in (positions.last.map { $0 + 1 } ?? 0)...last {
        let score = element.agreement(with: self[position])
        if score > best.score { best = (position, score) }
        if score == 1 { break }
      }
      guard let position = best.position else { return nil }
      positions.append(position)
    }
    return positions
  }
}

extension Node {
  /// From 0 to 1, how much of an understood value is what is written. A type may spell a scalar its own
  /// way, as `UUID` does with capitals, and a field that is not written may be a default.
  fileprivate func agreement(with written: Node) -> Double {
    if self == written { return 1 }
    guard let members, let others = written.members else {
      guard !isContainer else { return kind == written.kind ? 0.5 : 0 }
      return written.read(as: .string)?.text.lowercased() == text.lowercased() ? 1 : 0
    }
    if let key = identityKey, let id = members[key], let other = others[key] {
      return id.agreement(with: other)
    }
    let scores = members.map { key, value in others[key.bytes].map(value.agreement) ?? 0.25 }
    return scores.reduce(0, +) / Double(max(scores.count, 1))
  }
}
