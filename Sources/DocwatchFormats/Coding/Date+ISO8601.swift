import DocwatchSystem
import FoundationEssentials

// Seconds are counted from 2001, as `Date` counts them. From 1970 the last digits would be lost.
extension Date {
  private static let secondsTo2001: Int = Int(timeIntervalBetween1970AndReferenceDate)

  /// The date in UTC, with as many decimals as it takes; nil outside the years 0 to 9999.
  var iso8601Text: String? {
    let whole = timeIntervalSinceReferenceDate.rounded(.down)
    guard abs(whole) < 1e12,
      var time = CalendarTime(secondsSince1970: Int(whole) + Self.secondsTo2001)
    else { return nil }
    let remainder = timeIntervalSinceReferenceDate - whole
    var scale = 1.0
    for digits in stride(from: 3, through: 18, by: 3)
    where whole + time.subsecond != timeIntervalSinceReferenceDate {
      scale *= 1000
      time.fraction = min(Int((remainder * scale).rounded()), Int(scale) - 1).zeroPadded(to: digits)
    }
    return time.iso8601
  }

  /// Reads a date with a time and an offset, or a date alone as midnight in UTC.
  init?(iso8601 text: [UInt8]) {
    guard let time = CalendarTime(iso8601: text), time.offset != nil || !time.hasTime else {
      return nil
    }
    let whole = Double(time.secondsSince1970 - Self.secondsTo2001)
    self.init(timeIntervalSinceReferenceDate: whole + time.subsecond)
  }
}
