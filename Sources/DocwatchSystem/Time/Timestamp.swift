import FoundationEssentials
import Glibc

/// A time by the wall clock, to the nanosecond, as files and history have it. That clock can be set
/// back, so a deadline is an `Instant`. Arithmetic stops at the years 1677 and 2262.
package struct Timestamp: Hashable, Comparable, Sendable {
  package static var distantPast: Timestamp { Timestamp(nanoseconds: .min) }
  package static var distantFuture: Timestamp { Timestamp(nanoseconds: .max) }

  package static var now: Timestamp {
    var time = timespec()
    clock_gettime(CLOCK_REALTIME, &time)
    return Timestamp(nanoseconds: time.tv_sec * 1_000_000_000 + time.tv_nsec)
  }

  /// Since 1970.
  package let nanoseconds: Int

  package init(nanoseconds: Int) {
    self.nanoseconds = nanoseconds
  }

  package init(_ date: Date) {
    nanoseconds = Int(min(max(date.timeIntervalSince1970, -9e9), 9e9) * 1e9)
  }

  /// How far a filesystem can round a time: FAT keeps only every second second.
  package static let coarsestStep: Duration = .seconds(2)

  /// Whether it looks like a time from a filesystem that keeps only seconds, or hundredths.
  package var isCoarse: Bool { nanoseconds.isMultiple(of: 10_000_000) }

  package var date: Date { Date(timeIntervalSince1970: Double(nanoseconds) / 1e9) }

  package static func + (time: Timestamp, duration: Duration) -> Timestamp {
    let sum = Int128(time.nanoseconds) + duration.attoseconds / 1_000_000_000
    return Timestamp(nanoseconds: Int(clamping: sum))
  }

  package static func - (time: Timestamp, duration: Duration) -> Timestamp {
    time + (.zero - duration)
  }

  package static func - (later: Timestamp, earlier: Timestamp) -> Duration {
    .nanoseconds(later.nanoseconds) - .nanoseconds(earlier.nanoseconds)
  }

  package static func < (left: Timestamp, right: Timestamp) -> Bool {
    left.nanoseconds < right.nanoseconds
  }
}

/// As a number of nanoseconds.
extension Timestamp: Codable {
  package init(from decoder: any Decoder) throws {
    nanoseconds = try decoder.singleValueContainer().decode(Int.self)
  }

  package func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(nanoseconds)
  }
}
