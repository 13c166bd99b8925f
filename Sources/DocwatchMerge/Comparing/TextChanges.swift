/// The runs of UTF-8 bytes in which two texts differ: by lines, within those by words, and within those
/// by characters. No run starts or ends inside a character of either text.
package func changes(from old: String, to new: String) -> [Change] {
  let (before, after) = (Array(old.utf8), Array(new.utf8))
  var runs = [Change(old: before.indices, new: after.indices)]
  for unit in [Tokens.Unit.line, .word] {
    runs = runs.flatMap { $0.refined(by: unit, before, after) }
  }
  return wholeCharacters(of: runs.map { $0.trimmed(before, after) }, in: old, and: new)
}

/// Widens the runs, and joins those that meet because of it.
private func wholeCharacters(of runs: [Change], in old: String, and new: String) -> [Change] {
  func divides(_ left: Int, _ right: Int) -> Bool {
    old.startsCharacter(at: left) && new.startsCharacter(at: right)
  }
  var (rest, whole) = (runs[...], [Change]())
  while var run = rest.popFirst() {
    while !divides(run.old.lowerBound, run.new.lowerBound) { run = run.widened(before: 1) }
    while true {
      if let next = rest.first, next.old.lowerBound == run.old.upperBound {
        run = run.joined(with: rest.removeFirst())
      } else if divides(run.old.upperBound, run.new.upperBound) {
        break
      } else {
        run = run.widened(after: 1)
      }
    }
    whole.append(run)
  }
  return whole
}

extension String {
  fileprivate func startsCharacter(at offset: Int) -> Bool {
    Index(utf8.index(startIndex, offsetBy: offset), within: self) != nil
  }
}

extension Change {
  fileprivate func refined(by unit: Tokens.Unit, _ before: [UInt8], _ after: [UInt8]) -> [Change] {
    if isInsertion || isDeletion { return isInsertion && isDeletion ? [] : [self] }
    let comparison = Comparison(unit, from: before[old], to: after[new])
    func bytes(of tokens: Range<Int>, in text: Range<Int>, at start: Int) -> Range<Int> {
      func offset(_ token: Int) -> Int { comparison.tokens[text.lowerBound..<token].count }
      return start + offset(tokens.lowerBound)..<start + offset(tokens.upperBound)
    }
    return comparison.changes.map {
      Change(
        old: bytes(of: $0.old, in: comparison.old, at: old.lowerBound),
        new: bytes(of: $0.new, in: comparison.new, at: new.lowerBound))
    }
  }

  /// Without the bytes that its two sides start and end with alike.
  fileprivate func trimmed(_ before: [UInt8], _ after: [UInt8]) -> Change {
    var (left, right) = (before[old], after[new])
    while !left.isEmpty, left.first == right.first {
      (left, right) = (left.dropFirst(), right.dropFirst())
    }
    while !left.isEmpty, left.last == right.last {
      (left, right) = (left.dropLast(), right.dropLast())
    }
    return Change(old: left.indices, new: right.indices)
  }

  fileprivate func widened(before: Int = 0, after: Int = 0) -> Change {
    Change(
      old: old.lowerBound - before..<old.upperBound + after,
      new: new.lowerBound - before..<new.upperBound + after)
  }
}
