import DocwatchService
import Foundation
import Testing

@testable import DocwatchCLI

/// Serialized, since the time zone belongs to the process.
@Suite(.serialized) struct TimePhraseTests {
  /// At noon on 1 March 2026, in central Europe.
  private func read(_ phrase: String) -> String? {
    let zone = getenv("TZ").map { String(cString: $0) }
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1)
    defer {
      _ = zone.map { setenv("TZ", $0, 1) } ?? unsetenv("TZ")
      tzset()
    }
    return Date(phrase: phrase, now: Date(timeIntervalSince1970: 1_772_362_800))?.asTimestamp
  }

  @Test(arguments: [
    ("now", "03-01T11:00:00.000"), (" 10  Min ago", "03-01T10:50:00.000"),
    ("2 hours ago", "03-01T09:00:00.000"), ("an hour ago", "03-01T10:00:00.000"),
    ("3d ago", "02-26T11:00:00.000"), ("1h30m ago", "03-01T09:30:00.000"),
    ("1.5 s ago", "03-01T10:59:58.500"), ("a day and 2 hours ago", "02-28T09:00:00.000"),
    ("today", "02-28T23:00:00.000"), ("yesterday", "02-27T23:00:00.000"),
    ("yesterday 14:00", "02-28T13:00:00.000"), ("09:30", "03-01T08:30:00.000"),
    ("12:01", "02-28T11:01:00.000"), ("2026-01-05", "01-04T23:00:00.000"),
    ("2026-07-05 10:00", "07-05T08:00:00.000"), ("2026-01-05 10:00:07", "01-05T09:00:07.000"),
    ("2026-01-05T10:00:00.123Z", "01-05T10:00:00.123"), ("@1772362801.5", "03-01T11:00:01.500"),
    ("2026-01-05T10:00:00-05:30", "01-05T15:30:00.000"),
    ("2026-01-05 00:00:00 +0200", "01-04T22:00:00.000"), ("9am", "03-01T08:00:00.000"),
    ("2d", "02-27T11:00:00.000"), ("1h30m", "03-01T09:30:00.000"),
    ("last week", "02-22T11:00:00.000"),
    ("Monday", "02-22T23:00:00.000"), ("friday 9am", "02-27T08:00:00.000"),
    ("sunday", "02-28T23:00:00.000"),
    ("last sunday", "02-21T23:00:00.000"),
    ("yesterday 2:30 PM", "02-28T13:30:00.000"), ("today 12am", "02-28T23:00:00.000"),
  ])
  func phrasesAreRead(phrase: String, time: String) {
    #expect(read(phrase) == "2026-\(time)Z")
  }

  @Test(arguments: [
    "", "ago", "10 ago", "10 min", "5 parsecs ago", "-1h ago", "99999999999999999999 y ago", "@",
    "@1e99", "24:00", "10:60", "10:00:60", "2026-02-29", "2026-13-01", "2026-00-10 10:00Z",
    "2026-03-29 02:30", "2026-01-05T10:00+25:00", "01/02/2026", "12", "13pm", "someday",
    "last today", "2x",
  ])
  func timesThatDoNotExistAreRefused(phrase: String) {
    #expect(read(phrase) == nil)
  }
}
