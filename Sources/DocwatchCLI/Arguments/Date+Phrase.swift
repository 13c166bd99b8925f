import DocwatchSystem
import FoundationEssentials
import Glibc

extension Date {
  /// Reads a time as people write it: `10 min ago`, `2d`, `last week`, `yesterday 14:00`, `monday`,
  /// `9am`, `2026-01-05`, ISO 8601 or `@SECONDS`. A day alone means its start, and times without a zone are local.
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
    } else if let match = text.wholeMatch(of: /last (minute|hour|week|month|year)/) {
      date = Self.seconds(in: "1" + match.1).map { now - $0 }
    } else if !text.contains(" "), let seconds = Self.seconds(in: text[...]) {
      date = now - seconds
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
    let (today, yesterday) = (localDay(of: now, adding: 0), localDay(of: now, adding: -1))
    guard
      let match = text.wholeMatch(
        of: /((?:last )?[a-z]+day|[0-9]{4}-[0-9]{2}-[0-9]{2})(?:[ t](.+))?/)
    else {
      if let date = date(on: today, at: text[...]), date <= now { return date }
      return date(on: yesterday, at: text[...])
    }
    let day =
      ["today": today, "yesterday": yesterday][match.1] ?? localDay(named: match.1, before: now)
      ?? match.1
    // A day starts at one o'clock where the clocks skip midnight.
    guard let time = match.2 else { return date(on: day, at: "0:00") ?? date(on: day, at: "1:00") }
    return date(on: day, at: time)
  }

  /// The latest day of that name. `monday` can be today, and `last monday` cannot.
  private static func localDay(named name: Substring, before now: Date) -> Substring? {
    let names: [Substring] = [
      "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
    ]
    guard let wanted = names.firstIndex(of: name.trimmingPrefix("last ")) else { return nil }
    let days = (Int(localParts(of: now).tm_wday) - wanted + 7) % 7
    return localDay(of: now, adding: days == 0 && name.hasPrefix("last ") ? -7 : -days)
  }

  /// Such as `2026-01-05`.
  private static func localDay(of date: Date, adding days: Int) -> Substring {
    let seconds = Int(date.timeIntervalSince1970.rounded(.down)) + localParts(of: date).tm_gmtoff
    return CalendarTime(secondsSince1970: seconds + days * 86400)?.iso8601.prefix(10) ?? ""
  }

  private static func localParts(of date: Date) -> tm {
    var (seconds, parts) = (time_t(date.timeIntervalSince1970.rounded(.down)), tm())
    tzset()
    localtime_r(&seconds, &parts)
    return parts
  }

  /// The moment at a time such as `9:30`, `2pm` or `10:00:00.123 +02:00`, in lower case.
  private static func date(on day: Substring, at time: Substring) -> Date? {
    if let match = time.wholeMatch(of: /(1[0-2]|0?[1-9])(:[0-9:]+)? ?([ap])m/) {
      let hours = (Int(match.1) ?? 0) % 12 + (match.3 == "p" ? 12 : 0)
      return date(on: day, at: "\(hours)\(match.2 ?? ":00")")
    }
    let padded = (time.dropFirst().hasPrefix(":") ? "0" : "") + time
    let strict = padded.replacing(/\s?(?:utc|z)$/, with: "z").replacing(/\s(?=[+\-])/, with: "")
    guard let time = CalendarTime(iso8601: "\(day)T\(strict)".utf8), time.second < 60,
      let whole = time.offset == nil ? localSeconds(of: time) : time.secondsSince1970
    else { return nil }
    return Date(timeIntervalSince1970: Double(whole) + time.subsecond)
  }

  /// Seconds since 1970; nil for a time that the clocks skip here.
  private static func localSeconds(of time: CalendarTime) -> Int? {
    var (seconds, parts) = (time.secondsSince1970, tm())
    gmtime_r(&seconds, &parts)
    parts.tm_isdst = -1
    let local = mktime(&parts)
    return local + parts.tm_gmtoff == seconds ? local : nil
  }
}
