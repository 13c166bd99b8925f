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

  /// What the clocks of a zone show; nil if that does not tell the date.
  func localText(in zone: TimeZone) -> String? {
    let shifted = self + TimeInterval(zone.secondsFromGMT(for: self))
    guard let text = shifted.iso8601Text.map({ String($0.dropLast()) }),
      let read = Date(iso8601: text, in: zone), abs(read.timeIntervalSince(self)) < 1
    else { return nil }
    return text
  }

  /// Without a zone, a time needs an offset, and a date alone is midnight in UTC.
  init?(iso8601 text: String, in zone: TimeZone?) {
    guard let time = CalendarTime(iso8601: text.utf8),
      time.offset != nil || !time.hasTime || zone != nil
    else { return nil }
    let whole = Double(time.secondsSince1970 - Self.secondsTo2001)
    self.init(timeIntervalSinceReferenceDate: whole + time.subsecond)
    guard let zone, time.offset == nil else { return }
    // The offset depends on the date, which is known only roughly until the offset is.
    let rough = self - TimeInterval(zone.secondsFromGMT(for: self))
    self -= TimeInterval(zone.secondsFromGMT(for: rough))
  }
}
