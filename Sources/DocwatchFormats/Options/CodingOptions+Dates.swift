import FoundationEssentials

extension CodingOptions {
  /// How a `Date` is written.
  public struct Dates: Sendable {
    /// What an error says was expected.
    let expectation: String
    /// The kind of value that is written. A literal is a string in a syntax that has none.
    let kind: Node.Kind
    let read: @Sendable (String) -> Date?
    let write: @Sendable (Date) -> String?

    /// `2026-01-05T10:00:00Z`. Offsets are read, and a date alone is midnight in UTC. A time without
    /// a zone is an error.
    public static let iso8601: Dates = iso8601(zone: nil)
    /// A number of seconds since the start of 1970.
    public static let secondsSince1970: Dates = number(
      "seconds since 1970", { Date(timeIntervalSince1970: $0) }, { $0.timeIntervalSince1970 })
    /// A number of milliseconds since the start of 1970.
    public static let millisecondsSince1970: Dates = number(
      "milliseconds since 1970", { Date(timeIntervalSince1970: $0 / 1000) },
      { $0.timeIntervalSince1970 * 1000 })
    /// A number of seconds since the start of 2001, which `JSONEncoder` writes by default.
    public static let deferredToDate: Dates = number(
      "seconds since 2001", { Date(timeIntervalSinceReferenceDate: $0) },
      { $0.timeIntervalSinceReferenceDate })

    /// `2026-01-05T10:00:00`, by the clocks of a zone. Offsets are read too, and one is written in the
    /// hour that those clocks show twice.
    public static func localTime(in zone: TimeZone) -> Dates { iso8601(zone: zone) }

    /// A string in a form of your own, such as that of a `DateFormatter`.
    public static func custom(
      write: @escaping @Sendable (Date) -> String, read: @escaping @Sendable (String) -> Date?
    ) -> Dates {
      Dates(expectation: "a date in the app's own form", kind: .string, read: read, write: write)
    }

    private static func iso8601(zone: TimeZone?) -> Dates {
      Dates(
        expectation: "an ISO 8601 date such as 2026-01-05T10:00:00\(zone == nil ? "Z" : "")",
        kind: .literal, read: { Date(iso8601: $0, in: zone) },
        write: { date in zone.flatMap(date.localText(in:)) ?? date.iso8601Text })
    }

    private static func number(
      _ unit: String, _ date: @escaping @Sendable (Double) -> Date,
      _ number: @escaping @Sendable (Date) -> Double
    ) -> Dates {
      Dates(
        expectation: "a number of \(unit)", kind: .number,
        read: { Double($0).flatMap { $0.isFinite ? date($0) : nil } },
        write: { number($0).jsonText })
    }
  }
}
