import FoundationEssentials

// Foundation's ISO 8601 style stops at milliseconds, so a date would not read back as itself.
extension Date {
  private static let secondsPerDay: Int = 86_400
  private static let referenceDay: Int = day(year: 2001, month: 1, day: 1)

  /// The date in UTC, with as many decimals as it takes; nil outside the years 0 to 9999.
  var iso8601Text: String? {
    let whole = timeIntervalSinceReferenceDate.rounded(.down)
    guard abs(whole) < 1e12 else { return nil }
    let seconds = Int(whole) + Self.referenceDay * Self.secondsPerDay
    let (day, time) = seconds.quotientAndRemainder(dividingBy: Self.secondsPerDay)
    guard seconds >= 0, day < Self.day(year: 10_000, month: 1, day: 1) else { return nil }
    var year = day / 366
    while Self.day(year: year + 1, month: 1, day: 1) <= day { year += 1 }
    let month = (1...12).last { Self.day(year: year, month: $0, day: 1) <= day } ?? 1
    let dayOfMonth = day - Self.day(year: year, month: month, day: 1) + 1

    func padded(_ number: Int, _ width: Int = 2) -> String {
      String(repeating: "0", count: max(0, width - String(number).count)) + String(number)
    }
    var fraction = ""
    let remainder = timeIntervalSinceReferenceDate - whole
    var scale = 1.0
    for digits in stride(from: 3, through: 18, by: 3) {
      if whole + (Double("0" + fraction) ?? 0) == timeIntervalSinceReferenceDate { break }
      scale *= 1000
      fraction = "." + padded(min(Int((remainder * scale).rounded()), Int(scale) - 1), digits)
    }
    return "\(padded(year, 4))-\(padded(month))-\(padded(dayOfMonth))T"
      + "\(padded(time / 3600)):\(padded(time / 60 % 60)):\(padded(time % 60))\(fraction)Z"
  }

  /// Reads a date with a time and an offset, or a date alone as midnight in UTC.
  init?(iso8601 text: [UInt8]) {
    var rest = text[...]
    func take(_ choices: String) -> Bool {
      guard let first = rest.first, choices.utf8.contains(first) else { return false }
      rest.removeFirst()
      return true
    }
    func digits(atMost limit: Int) -> String {
      let run = rest.prefix(limit).prefix { (0x30...0x39).contains($0) }
      rest.removeFirst(run.count)
      return String(decoding: run, as: UTF8.self)
    }
    func number(_ range: ClosedRange<Int>, width: Int = 2) -> Int? {
      let run = digits(atMost: width)
      return Int(run).flatMap { run.count == width && range.contains($0) ? $0 : nil }
    }

    guard let year = number(0...9999, width: 4), take("-"), let month = number(1...12), take("-"),
      let dayOfMonth = number(1...31)
    else { return nil }
    let day = Self.day(year: year, month: month, day: dayOfMonth)
    guard day < Self.day(year: year, month: month + 1, day: 1) else { return nil }
    var seconds = (day - Self.referenceDay) * Self.secondsPerDay
    var fraction = 0.0
    if take("Tt ") {
      guard let hour = number(0...23), take(":"), let minute = number(0...59),
        let second = take(":") ? number(0...60) : 0
      else { return nil }
      seconds += hour * 3600 + minute * 60 + second
      if take(".,") { fraction = Double("0." + digits(atMost: 40)) ?? 0 }
      if !take("Zz") {
        let sign = rest.first == UInt8(ascii: "-") ? -1 : 1
        guard take("+-"), let hours = number(0...23),
          let minutes = take(":") || !rest.isEmpty ? number(0...59) : 0
        else { return nil }
        seconds -= sign * (hours * 3600 + minutes * 60)
      }
    }
    guard rest.isEmpty else { return nil }
    self.init(timeIntervalSinceReferenceDate: Double(seconds) + fraction)
  }

  /// The number of days since the start of the year 0. Month 13 is the start of the next year.
  private static func day(year: Int, month: Int, day: Int) -> Int {
    let monthStarts = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]
    let years = month > 2 ? year + 1 : year
    let leapDays = (years + 3) / 4 - (years + 99) / 100 + (years + 399) / 400
    return year * 365 + leapDays + monthStarts[month - 1] + day - 1
  }
}
