import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Option {
  static let versionID: Option = Option(
    name: "--version", argument: .one("V"), summary: "The version with this id, from `docwatch log`"
  )
  static let at: Option = Option(
    name: "--at", argument: .one("TIME"),
    summary: "As it was then: \"10 min ago\", \"09:30\", \"2026-01-05\"")
}

/// How the arguments name a version.
extension VersionName {
  /// An id, or else a time.
  init(_ word: BytePath, in invocation: Invocation) throws(UsageError) {
    if let id = Int(word.text) { self = .id(id) } else { self = .time(try invocation.time(word)) }
  }

  /// From `--version` or `--at`.
  init?(_ invocation: Invocation) throws(UsageError) {
    switch (invocation[.versionID], invocation[.at]) {
    case (nil, nil): return nil
    case (let word?, nil): try self.init(word, in: invocation)
    case (nil, let word?): self = .time(try invocation.time(word))
    default: throw UsageError("Give --version or --at, not both.", in: invocation.command)
    }
  }
}

extension Invocation {
  func time(_ phrase: BytePath) throws(UsageError) -> Timestamp {
    guard let date = Date(phrase: phrase.text, now: Date()) else {
      throw UsageError(
        "'\(phrase)' is no time. Try \"10 min ago\", \"yesterday 14:00\" or \"2026-01-05 10:00\".",
        in: command)
    }
    return Timestamp(date) + Self.rounding
  }

  /// The times that are printed are rounded to the millisecond, and must name their version.
  static let rounding: Duration = .microseconds(501)
}
