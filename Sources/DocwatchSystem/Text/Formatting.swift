import FoundationEssentials
import Glibc

extension String {
  package func padded(to width: Int) -> String {
    self + String(repeating: " ", count: Swift.max(0, width - count))
  }

  package func padded(toRight width: Int, with filler: Character = " ") -> String {
    String(repeating: filler, count: Swift.max(0, width - count)) + self
  }
}

extension Int {
  /// A size for people, in at most ten columns.
  package var asSize: String {
    if self < 1024 { return "\(self) B" }
    let power = (Int.bitWidth - 1 - leadingZeroBitCount) / 10
    let tenths = Int((Double(self) / Double(1 << (10 * power)) * 10).rounded())
    return "\(tenths / 10).\(tenths % 10) \(["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power - 1])"
  }

  package func zeroPadded(to width: Int) -> String {
    String(self).padded(toRight: width, with: "0")
  }

  package func counting(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}

extension Date {
  /// ISO 8601 in UTC, with milliseconds. Empty outside the years 0 to 9999.
  package var asTimestamp: String {
    let total = (timeIntervalSince1970 * 1000).rounded()
    let seconds = (total / 1000).rounded(.down)
    var time = CalendarTime(secondsSince1970: Int(seconds))
    time?.fraction = Int(total - seconds * 1000).zeroPadded(to: 3)
    return time?.iso8601 ?? ""
  }

  package var asLocalTime: String { formatted("%Y-%m-%d %H:%M:%S") }

  /// The local time of day.
  package var asClockTime: String { formatted("%H:%M:%S") }

  /// How long ago, in the largest unit that fits.
  package var asAge: String {
    let seconds = Int(Date().timeIntervalSince(self))
    if seconds < 0 { return "in future" }
    let units = [(31_557_600, "y"), (86400, "d"), (3600, "h"), (60, "min")]
    let (length, unit) = units.first { seconds >= $0.0 } ?? (1, "s")
    return "\(seconds / length) \(unit) ago"
  }

  private func formatted(_ pattern: String) -> String {
    var seconds = time_t(timeIntervalSince1970.rounded(.down))
    var parts = tm()
    localtime_r(&seconds, &parts)
    var buffer = [UInt8](repeating: 0, count: 64)
    let length = strftime(&buffer, buffer.count, pattern, &parts)
    return String(decoding: buffer[..<length], as: UTF8.self)
  }
}
