/// Scripts that are written without spaces have no word boundaries that could be found without a
/// dictionary. They are cut only where the script changes, and at their own punctuation.
private enum Script {
  case spaced, ideographs, hiragana, katakana, thai
  /// Each is a token alone.
  case punctuation
  /// A mark that belongs to the character before it.
  case attached

  init(_ value: UInt32) {
    self =
      switch value {
      case 0x0E4F, 0x0E5A, 0x0E5B: .punctuation
      case 0x0E00...0x0E7F: .thai
      case 0x0300...0x036F, 0x200D, 0x302A...0x302F, 0x3099...0x309C, 0x30FC, 0xFE00...0xFE0F,
        0xFF70, 0xFF9E, 0xFF9F, 0xE0100...0xE01EF:
        .attached
      case 0x3005...0x3007, 0x303B, 0x2E80...0x2FDF, 0x3400...0x4DBF, 0x4E00...0x9FFF,
        0xF900...0xFAFF, 0x20000...0x3FFFF:
        .ideographs
      case 0x3000...0x303F, 0x30FB, 0xFF01...0xFF0F, 0xFF1A...0xFF20, 0xFF3B...0xFF40,
        0xFF5B...0xFF65:
        .punctuation
      case 0x3040...0x309F: .hiragana
      case 0x30A0...0x30FF, 0x31F0...0x31FF, 0xFF66...0xFF9D: .katakana
      default: .spaced
      }
  }
}

extension ArraySlice<UInt8> {
  /// Where the first token ends: a line end, a run of blanks, a word or a punctuation mark. No
  /// character is ever cut. Bytes that are not UTF-8 count as letters.
  var endOfWord: Int {
    var end = startIndex + 1
    switch self[startIndex] {
    case .carriageReturn:
      if end < endIndex, self[end] == .lineFeed { end += 1 }
    case .space, .tab:
      while end < endIndex, self[end] == .space || self[end] == .tab { end += 1 }
    case let first where first.isWordPart:
      let (script, length) = character(at: startIndex)
      end = startIndex + length
      while script != .punctuation, end < endIndex,
        self[end].isWordPart || script == .spaced && joinsWord(at: end)
      {
        let next = character(at: end)
        guard next.script == script || next.script == .attached else { break }
        end += next.length
      }
    default:
      break
    }
    return end
  }

  /// Where the first cell of a table ends, or the delimiter or line end with which it starts.
  package func endOfCell(delimiter: UInt8) -> Int {
    if self[startIndex] == delimiter || self[startIndex] == .lineFeed { return startIndex + 1 }
    var end = startIndex
    // A quote in a quoted cell is doubled, which reads as one quoted part after another.
    while end < endIndex, self[end] == "\"",
      let close = self[(end + 1)...].firstIndex(where: { $0 == "\"" })
    {
      end = close + 1
    }
    return self[end...].firstIndex { $0 == delimiter || $0 == .lineFeed } ?? endIndex
  }

  private func character(at index: Int) -> (script: Script, length: Int) {
    if self[index] < 0x80 { return (.spaced, 1) }
    var (bytes, parser) = (self[index...].makeIterator(), UTF8.ForwardParser())
    guard case .valid(let encoded) = parser.parseScalar(from: &bytes) else { return (.spaced, 1) }
    return (Script(UTF8.decode(encoded).value), encoded.count)
  }

  /// Keeps `don't`, `well-known`, `1.2.3` and `10:30` whole: their parts mean nothing alone.
  private func joinsWord(at index: Int) -> Bool {
    guard index + 1 < endIndex else { return false }
    if self[index].isAny(of: "'-") { return self[index + 1].isWordPart }
    return self[index].isAny(of: ".,:/") && self[index - 1].isDigit && self[index + 1].isDigit
  }
}
