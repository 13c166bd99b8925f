import DocwatchMerge
import DocwatchSystem

extension TOMLReader {
  mutating func readString(allowingLines: Bool) throws(FormatError) -> Slot {
    let start = scanner.offset
    let quote = scanner.text[start]
    let isMultiline = allowingLines && scanner.peek(1) == quote && scanner.peek(2) == quote
    scanner.offset += isMultiline ? 3 : 1
    if isMultiline { _ = scanner.take("\n") }
    var value: [UInt8] = []
    while true {
      let run = scanner.skip {
        $0 != quote && ($0 != "\\" || quote == "'")
          && (!$0.isControl || isMultiline && $0 == .lineFeed)
      }
      value += scanner.text[run]
      if scanner.take("\\") {
        value += try readEscape(isMultiline: isMultiline)
      } else if scanner.next != quote {
        throw scanner.isAtLineEnd
          ? scanner.expected("a closing quote")
          : scanner.failure("A control character must be escaped")
      } else if !isMultiline {
        scanner.offset += 1
        let range = start..<scanner.offset
        return value.count == range.count - 2
          ? scanner.storage.scalar(.string, at: range, isQuoted: true)
          : scanner.storage.scalar(.string, value, at: range)
      } else {
        // One or two quotes may stand just inside the closing three.
        let count = scanner.skip { $0 == quote }.count
        guard count <= 5 else { throw scanner.failure("A string ends with too many quotes") }
        value += repeatElement(quote, count: count >= 3 ? count - 3 : count)
        guard count >= 3 else { continue }
        return scanner.storage.scalar(.string, value, at: start..<scanner.offset, form: .multiline)
      }
    }
  }

  private mutating func readEscape(isMultiline: Bool) throws(FormatError) -> [UInt8] {
    guard isMultiline, scanner.next?.isWhitespace == true else {
      let letters: KeyValuePairs<ASCII, Unicode.Scalar> = [
        "\"": "\"", "\\": "\\", "n": "\n", "r": "\r", "t": "\t", "b": "\u{8}", "f": "\u{C}",
        "e": "\u{1B}",
      ]
      return Array(try scanner.readEscape(letters: letters).utf8)
    }
    scanner.skipBlanks()
    guard scanner.next == .lineFeed else { throw scanner.expected("the end of the line") }
    scanner.skip { $0.isSpaceOrTab || $0 == .lineFeed }
    return []
  }

  /// A Boolean, a number, a date or a time.
  mutating func readBareValue() throws(FormatError) -> Slot {
    func isPart(_ byte: UInt8) -> Bool { byte.isBareKeyPart || byte.isAny(of: "+.:") }
    var range = scanner.skip(while: isPart)
    if range.count == 10, scanner.next == .space, scanner.peek(3) == ":" {
      scanner.offset += 1
      range = range.lowerBound..<scanner.skip(while: isPart).upperBound
    }
    let word = scanner.text[range]
    let unsigned = word.dropFirst(word.first?.isAny(of: "+-") == true ? 1 : 0)
    if ["true", "false"].contains(where: { word.elementsEqual($0.utf8) }) {
      return scanner.storage.scalar(.bool, at: range)
    }
    if ["inf", "nan"].contains(where: { unsigned.elementsEqual($0.utf8) }) {
      let isNegative = word.first == "-" && word.last == "f"
      return scanner.storage.scalar(.literal, isNegative ? word : unsigned, at: range)
    }
    if let time = Self.time(word) { return scanner.storage.scalar(.literal, time, at: range) }
    guard let number = Self.number(word, unsigned: unsigned) else {
      throw scanner.failure(
        word.first?.isLetter ?? true
          ? "Expected a value, and a string must be in quotes"
          : "The number, date or time is not valid",
        at: range.lowerBound)
    }
    // 1.0 and 1 are of different types.
    let isFloat = number.contains { $0.isAny(of: ".eE") }
    return scanner.storage.scalar(.number, number, at: range, form: isFloat ? .exact : .plain)
  }

  /// In JSON's grammar.
  private static func number(_ word: ArraySlice<UInt8>, unsigned: ArraySlice<UInt8>) -> [UInt8]? {
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].first { word.starts(with: $0.0.utf8) }?.1
    let body = radix == nil ? unsigned : word.dropFirst(2)
    func isDigit(_ index: Int) -> Bool {
      body.indices.contains(index)
        && (body[index].isDigit || radix == 16 && body[index].lowercased.isAny(of: "abcdef"))
    }
    guard isDigit(body.startIndex),
      body.indices.allSatisfy({ body[$0] != "_" || isDigit($0 - 1) && isDigit($0 + 1) })
    else { return nil }
    let digits = body.filter { $0 != "_" }
    if let radix {
      return Int64(String(decoding: digits, as: UTF8.self), radix: radix).map {
        Array(String($0).utf8)
      }
    }
    let number = (word.first == "-" ? [UInt8(ascii: "-")] : []) + digits
    if digits.allSatisfy(\.isDigit) {
      let fits = Number.integer(number[...]) != Int64?.none
      return fits && (digits.count == 1 || digits.first != "0") ? number : nil
    }
    return number.isJSONNumber ? number : nil
  }

  /// In one spelling: with `T`, `Z` and seconds.
  private static func time(_ word: ArraySlice<UInt8>) -> [UInt8]? {
    guard word.count >= 5, word.first?.isDigit == true else { return nil }
    let hasDate = word[word.startIndex + 4] == "-" && word.count >= 10
    guard hasDate || word[word.startIndex + 2] == ":" else { return nil }
    var time =
      (hasDate ? [] : Array("2000-01-01T".utf8)) + word.map { $0.isLetter ? $0 & ~0x20 : $0 }
    if time.count > 10, time[10] == .space { time[10] = UInt8(ascii: "T") }
    if time.count >= 16, time.dropFirst(16).first != ":" {
      time.insert(contentsOf: ":00".utf8, at: 16)
    }
    // TOML is stricter than ISO 8601 about what follows the seconds.
    let zone = time.dropFirst(19).drop { $0 == "." || $0.isDigit }
    let fraction = time.dropFirst(19).count - zone.count
    guard CalendarTime(iso8601: time) != nil, fraction != 1,
      fraction == 0 || word.count(where: { $0 == ":" }) > (zone.count == 6 ? 2 : 1),
      zone.isEmpty || hasDate && (zone.count == 1 || zone.count == 6)
    else { return nil }
    return hasDate ? time : Array(time.dropFirst(11))
  }
}

extension [UInt8] {
  var isJSONNumber: Bool {
    last?.isDigit == true && (try? JSONSyntax().parse(self))?.root?.kind == .number
  }
}
