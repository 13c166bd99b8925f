/// A day and a time of day as ISO 8601 spells them, in the years 0 to 9999. This is the one reader
/// and the one writer of that format. Foundation's stop at milliseconds, so a date would not read
/// back as itself.
package struct CalendarTime {
  private static let secondsPerDay: Int = 86_400
  private static let dayOf1970: Int = dayNumber(year: 1970, month: 1, day: 1)

  package let year: Int
  package let month: Int
  package let day: Int
  package private(set) var hour: Int = 0
  package private(set) var minute: Int = 0
  /// 60 for a leap second.
  package private(set) var second: Int = 0
  /// The digits after the second's decimal point.
  package var fraction: String = ""
  /// Seconds east of Greenwich; nil if no zone was given.
  package private(set) var offset: Int?
  /// False for a day alone, such as `2026-01-05`.
  package private(set) var hasTime: Bool = false

  /// Takes a time without a zone for one in UTC.
  package var secondsSince1970: Int {
    let days = Self.dayNumber(year: year, month: month, day: day) - Self.dayOf1970
    return days * Self.secondsPerDay + hour * 3600 + minute * 60 + second - (offset ?? 0)
  }

  /// The part of a second that `fraction` stands for.
  package var subsecond: Double { Double("0." + fraction) ?? 0 }

  /// Such as `2026-01-05T10:00:00.123Z`. Only for a time in UTC.
  package var iso8601: String {
    let date = [(year, 4), (month, 2), (day, 2)].map { $0.zeroPadded(to: $1) }
    let time = [hour, minute, second].map { $0.zeroPadded(to: 2) }
    let decimals = fraction.isEmpty ? "" : "." + fraction
    return "\(date.joined(separator: "-"))T\(time.joined(separator: ":"))\(decimals)Z"
  }

  /// In UTC. Nil outside the years 0 to 9999.
  package init?(secondsSince1970: Int) {
    let seconds = secondsSince1970 + Self.dayOf1970 * Self.secondsPerDay
    let (days, time) = seconds.quotientAndRemainder(dividingBy: Self.secondsPerDay)
    guard seconds >= 0, days < Self.dayNumber(year: 10_000, month: 1, day: 1) else { return nil }
    var year = days / 366
    while Self.dayNumber(year: year + 1, month: 1, day: 1) <= days { year += 1 }
    self.year = year
    month = (1...12).last { Self.dayNumber(year: year, month: $0, day: 1) <= days } ?? 1
    day = days - Self.dayNumber(year: year, month: month, day: 1) + 1
    (hour, minute, second) = (time / 3600, time / 60 % 60, time % 60)
    (offset, hasTime) = (0, true)
  }

  /// Reads `2026-01-05`, with or without a time such as `T10:00` or ` 10:00:07.5`, and that with or
  /// without a zone such as `Z`, `+02`, `+0200` or `+02:00`. Nil if there is no such day or time.
  package init?(iso8601 text: some Sequence<UInt8>) {
    var text = Cursor(rest: ArraySlice(text))
    guard let year = text.number(in: 0...9999, width: 4), text.take("-"),
      let month = text.number(in: 1...12), text.take("-"), let day = text.number(in: 1...31),
      Self.dayNumber(year: year, month: month, day: day)
        < Self.dayNumber(year: year, month: month + 1, day: 1)
    else { return nil }
    (self.year, self.month, self.day) = (year, month, day)
    if text.rest.isEmpty { return }

    guard text.take("Tt "), let hour = text.number(in: 0...23), text.take(":"),
      let minute = text.number(in: 0...59),
      let second = text.take(":") ? text.number(in: 0...60) : 0
    else { return nil }
    (self.hour, self.minute, self.second, hasTime) = (hour, minute, second, true)
    if text.take(".,") { fraction = text.digits(atMost: 40) }
    if text.rest.isEmpty { return }

    offset = text.zone()
    guard offset != nil, text.rest.isEmpty else { return nil }
  }

  /// The number of days since the start of the year 0. Month 13 is the start of the next year.
  private static func dayNumber(year: Int, month: Int, day: Int) -> Int {
    let monthStarts = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]
    let years = month > 2 ? year + 1 : year
    let leapDays = (years + 3) / 4 - (years + 99) / 100 + (years + 399) / 400
    return year * 365 + leapDays + monthStarts[month - 1] + day - 1
  }
}

/// The text that is yet to be read.
private struct Cursor {
  var rest: ArraySlice<UInt8>

  mutating func take(_ choices: String) -> Bool {
    guard let first = rest.first, choices.utf8.contains(first) else { return false }
    rest.removeFirst()
    return true
  }

  mutating func digits(atMost limit: Int) -> String {
    let run = rest.prefix(limit).prefix { (0x30...0x39).contains($0) }
    rest.removeFirst(run.count)
    return String(decoding: run, as: UTF8.self)
  }

  mutating func number(in range: ClosedRange<Int>, width: Int = 2) -> Int? {
    let run = digits(atMost: width)
    return Int(run).flatMap { run.count == width && range.contains($0) ? $0 : nil }
  }

  mutating func zone() -> Int? {
    if take("Zz") { return 0 }
    let sign = rest.first == UInt8(ascii: "-") ? -1 : 1
    guard take("+-"), let hours = number(in: 0...23),
      let minutes = take(":") || !rest.isEmpty ? number(in: 0...59) : 0
    else { return nil }
    return sign * (hours * 3600 + minutes * 60)
  }
}
