import DocwatchSystem

/// An edit that has typed or erased one character, in a text or in one string within a value.
struct Keystroke {
  /// The positions that lead from the value to the string.
  private let field: [Int]
  private let isErasure: Bool
  private let endsLine: Bool
  /// Where the cursor can have been, in bytes. An `l` that makes `hello` of `helo` has two such places.
  private let before: ClosedRange<Int>
  private let after: ClosedRange<Int>

  /// Nil for any other edit.
  init?(from old: Any, to new: Any) {
    var field: [Int] = []
    guard let (old, new) = Self.changedString(old, new, field: &field) else { return nil }
    let ends = CommonEnds(old, new)
    // The bytes that have come or gone may start anywhere from here to the end of the prefix.
    let start = ends.limit - ends.suffix
    isErasure = new.utf8.count < old.utf8.count
    let (longer, length) = (isErasure ? old : new, abs(new.utf8.count - old.utf8.count))
    guard start <= ends.prefix, let character = longer.character(of: length, upTo: ends.prefix)
    else { return nil }
    self.field = field
    endsLine = character.isNewline && !isErasure
    before = start...ends.prefix + (isErasure ? length : 0)
    after = isErasure ? start...ends.prefix : start + length...ends.prefix + length
  }

  /// Whether it goes on where the other has left off. A new line ends a run.
  func follows(_ other: Keystroke) -> Bool {
    field == other.field && isErasure == other.isErasure && !other.endsLine
      && before.overlaps(other.after)
  }

  /// The one string in which two values differ. It goes by reflection, as encoding a large value would hold
  /// up the keystroke.
  private static func changedString(_ old: Any, _ new: Any, field: inout [Int]) -> (String, String)?
  {
    if let old = old as? String, let new = new as? String { return (old, new) }
    guard let (position, oldPart, newPart) = onlyDifference(old, new) else { return nil }
    field.append(position)
    return changedString(oldPart, newPart, field: &field)
  }

  private static func onlyDifference(_ old: Any, _ new: Any) -> (Int, Any, Any)? {
    if let old = old as? any ComparableList { return old.onlyDifference(from: new) }
    let mirrors = [old, new].map(Mirror.init(reflecting:))
    // An object can lead back to itself.
    guard mirrors[0].displayStyle != .class, mirrors[0].children.count == mirrors[1].children.count
    else { return nil }
    let parts = zip(mirrors[0].children, mirrors[1].children).enumerated().lazy
    let changed = Array(parts.filter { !isSame($1.0.value, $1.1.value) }.prefix(2))
    return changed.count == 1 ? (changed[0].0, changed[0].1.0.value, changed[0].1.1.value) : nil
  }

  /// A tuple, such as an entry of a dictionary, is not `Equatable`.
  private static func isSame(_ old: Any, _ new: Any) -> Bool {
    areEqual(old, new)
      ?? (Mirror(reflecting: old).displayStyle != .tuple
        || zip(Mirror(reflecting: old).children, Mirror(reflecting: new).children)
          .allSatisfy { isSame($0.value, $1.value) })
  }
}

/// Compares long arrays without reflecting on each element.
private protocol ComparableList {
  func onlyDifference(from new: Any) -> (Int, Any, Any)?
}

extension Array: ComparableList where Element: Equatable {
  fileprivate func onlyDifference(from new: Any) -> (Int, Any, Any)? {
    guard let new = new as? Self, new.count == count,
      let index = indices.first(where: { self[$0] != new[$0] }),
      self[(index + 1)...] == new[(index + 1)...]
    else { return nil }
    return (index, self[index], new[index])
  }
}

extension String {
  /// The one character of `length` bytes that starts at `offset`, or at the scalar which that lies in.
  fileprivate func character(of length: Int, upTo offset: Int) -> Character? {
    // No character that is typed is longer, and a paste is not to be read through.
    guard (1...64).contains(length) else { return nil }
    var start = utf8.index(startIndex, offsetBy: offset)
    while start > startIndex, UTF8.isContinuation(utf8[start]) { start = utf8.index(before: start) }
    let typed = String(decoding: utf8[start...].prefix(length), as: UTF8.self)
    return typed.count == 1 ? typed.first : nil
  }
}
