import FoundationEssentials
import Glibc

extension Date {
  /// Reads a time as people write it: `10 min ago`, `yesterday 14:00`, `9am`, `2026-01-05`,
  /// ISO 8601 or `@SECONDS`. A day alone means its start, and times without a zone are local.
  /// Nil if there is no such time.
  init?(phrase: String, now: Date) {
    let text = phrase.lowercased().split(whereSeparator: \.isWhitespace).joined(separator: " ")
    let date: Date?
    if text == "now" {
      date = now
    } else if let match = text.wholeMatch(of: /@(-?[0-9]{1,11}(?:\.[0-9]+)?)/) {
      date = Double(match.1).map(Date.init(timeIntervalSince1970:))
    } else if text.hasSuffix(" ago") {
      date = Self.seconds(in: text.dropLast(3)).map { now - $0 }
    } else {
      date = Self.date(onCalendar: text, now: now)
    }
    guard let date else { return nil }
    self = date
  }

  /// The length of `1h30m`, `2 hours` or `an hour`.
  private static func seconds(in text: Substring) -> Double? {
    let units: [(names: [Substring], seconds: Double)] = [
      (["s", "sec", "secs", "second", "seconds"], 1),
      (["m", "min", "mins", "minute", "minutes"], 60),
      (["h", "hr", "hrs", "hour", "hours"], 3600),
      (["d", "day", "days"], 86400),
      (["w", "week", "weeks"], 604_800),
      (["month", "months"], 2_592_000),
      (["y", "year", "years"], 31_557_600),
    ]
    var (rest, total) = (text, 0.0)
    repeat {
      guard let match = rest.prefixMatch(of: /(an? |[0-9]+(?:\.[0-9]+)?) ?([a-z]+),? ?(?:and )?/),
        let unit = units.first(where: { $0.names.contains(match.2) })
      else { return nil }
      total += (Double(match.1) ?? 1) * unit.seconds
      rest = rest[match.range.upperBound...]
    } while !rest.isEmpty
    return total < 1e11 ? total : nil
  }

  private static func date(onCalendar text: String, now: Date) -> Date? {
    let (today, yesterday) = (Day(of: now), Day(of: now).previous)
    guard
      let match = text.wholeMatch(of: /(today|yesterday|[0-9]{4}-[0-9]{2}-[0-9]{2})(?:[ t](.+))?/)
    else {
      if let date = today.date(at: text[...]), date <= now { return date }
      return yesterday.date(at: text[...])
    }
    let numbers = match.1.split(separator: "-").compactMap { Int32($0) }
    let day =
      numbers.count == 3
      ? Day(year: numbers[0], month: numbers[1], day: numbers[2])
      : match.1 == "today" ? today : yesterday
    guard let time = match.2 else { return day.start }
    return day.date(at: time)
  }
}

/// A day of the calendar, which need not exist. The C library wraps those that do not.
private struct Day: Equatable {
  let year: Int32
  let month: Int32
  let day: Int32
}

extension Day {
  private init(_ parts: tm) {
    self.init(year: parts.tm_year + 1900, month: parts.tm_mon + 1, day: parts.tm_mday)
  }

  init(of date: Date) {
    var (seconds, parts) = (time_t(date.timeIntervalSince1970.rounded(.down)), tm())
    tzset()
    localtime_r(&seconds, &parts)
    self.init(parts)
  }

  private var midnight: tm {
    var parts = tm()
    (parts.tm_year, parts.tm_mon, parts.tm_mday, parts.tm_isdst) = (year - 1900, month - 1, day, -1)
    return parts
  }

  var previous: Day {
    var parts = midnight
    parts.tm_mday -= 1
    timegm(&parts)
    return Day(parts)
  }

  /// Midnight, or one o'clock where the clocks skip it.
  var start: Date? { date(at: "0:00") ?? date(at: "1:00") }

  /// The moment at a time such as `9:30`, `2pm` or `10:00:00.123+02:00`, in lower case.
  func date(at time: Substring) -> Date? {
    if let match = time.wholeMatch(of: /(1[0-2]|0?[1-9])(:[0-9:]+)? ?([ap])m/) {
      let hours = (Int(match.1) ?? 0) % 12 + (match.3 == "p" ? 12 : 0)
      return date(at: "\(hours)\(match.2 ?? ":00")")
    }
    let pattern =
      /([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]+))?)? ?(z|utc|[+\-][0-9:]+)?/
    guard let (_, hours, minutes, seconds, fraction, zone) = time.wholeMatch(of: pattern)?.output,
      let offset = Self.offset(of: zone ?? "z")
    else { return nil }
    let clock = [hours, minutes, seconds ?? "0"].map { Int32($0) ?? 0 }
    var parts = midnight
    (parts.tm_hour, parts.tm_min, parts.tm_sec) = (clock[0], clock[1], clock[2])
    let whole = zone == nil ? mktime(&parts) : timegm(&parts) - offset
    guard Day(parts) == self, [parts.tm_hour, parts.tm_min, parts.tm_sec] == clock else {
      return nil
    }
    return Date(timeIntervalSince1970: Double(whole) + (Double("0.\(fraction ?? "0")") ?? 0))
  }

  /// Seconds east of Greenwich.
  private static func offset(of zone: Substring) -> Int? {
    if zone == "z" || zone == "utc" { return 0 }
    guard let match = zone.wholeMatch(of: /(.)([01][0-9]|2[0-3])(?::?([0-5][0-9]))?/) else {
      return nil
    }
    let minutes = (Int(match.2) ?? 0) * 60 + (Int(match.3 ?? "0") ?? 0)
    return minutes * (match.1 == "-" ? -60 : 60)
  }
}
