/// Two texts cut into lines or words, and the runs in which they differ.
struct Comparison {
  let tokens: Tokens
  let changes: [Change]

  var old: Range<Int> { tokens.texts[0] }
  var new: Range<Int> { tokens.texts[1] }

  init(_ unit: Tokens.Unit, from old: some Collection<UInt8>, to new: some Collection<UInt8>) {
    tokens = Tokens(unit, of: [Array(old), Array(new)])
    var diff = Diff(symbols: tokens.symbols)
    changes = diff.changes(from: tokens.texts[0], to: tokens.texts[1])
  }

  /// The changes of words, joined where only blanks divide them, so that a rewritten phrase reads as one.
  var phrases: [Change] {
    var phrases: [Change] = []
    for change in changes {
      if let last = phrases.last,
        (last.old.upperBound..<change.old.lowerBound)
          .allSatisfy({ tokens.isBlank($0) && !tokens.endsLine($0) })
      {
        phrases[phrases.count - 1] = last.joined(with: change)
      } else {
        phrases.append(change)
      }
    }
    return phrases
  }
}
