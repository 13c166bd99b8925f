import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Option {
  static let versionID: Option = Option(
    name: "--version", argument: .one("V"), summary: "The version with this id, from `docwatch log`"
  )
  static let at: Option = Option(
    name: "--at", argument: .one("TIME"),
    summary: "As it was then: \"10 min ago\", \"09:30\", \"monday\", a checkpoint")
  static let since: Option = Option(
    name: "--since", argument: .one("TIME"), summary: "Show only what happened from then on")
}

/// How the arguments name a version or a time. The workspace is the one whose checkpoints count as times.
extension Invocation {
  /// The times that are printed are rounded to the millisecond, and must name their version.
  private static let rounding: Duration = .microseconds(501)

  /// From `--version` or `--at`.
  func versionName(in workspace: Workspace) throws -> VersionName? {
    switch (self[.versionID], self[.at]) {
    case (nil, nil): nil
    case (let word?, nil): try versionName(word, in: workspace)
    case (nil, let word?): .time(try time(word, in: workspace))
    default: throw UsageError("Give --version or --at, not both.", in: command)
    }
  }

  /// An id, or else a time.
  func versionName(_ word: BytePath, in workspace: Workspace) throws -> VersionName {
    try Int(word.text).map(VersionName.id) ?? .time(time(word, in: workspace))
  }

  /// The name of a run stands for its start, or with `isEnd` for its end.
  func time(_ phrase: BytePath, in workspace: Workspace, isEnd: Bool = false) throws -> Timestamp {
    // Even if the clock was ahead when the newest version was recorded.
    if phrase.text.lowercased() == "now" { return .distantFuture }
    return try moment(phrase, in: workspace, isEnd: isEnd, adding: Self.rounding)
  }

  /// From `--since`.
  func since(in workspace: Workspace) throws -> Timestamp {
    try self[.since].map {
      try moment($0, in: workspace, isEnd: false, adding: .zero - Self.rounding)
    } ?? .distantPast
  }

  private func moment(
    _ phrase: BytePath, in workspace: Workspace, isEnd: Bool, adding rounding: Duration
  ) throws -> Timestamp {
    if let date = Date(phrase: phrase.text, now: Date()) { return Timestamp(date) + rounding }
    guard let checkpoint = try workspace.checkpoint(named: phrase.text) else {
      let hint = phrase.text.closest(in: try workspace.checkpoints().map(\.name)).map {
        "Did you mean '\($0)'?"
      }
      throw UsageError(
        "'\(phrase)' is no time, and no checkpoint. "
          + (hint ?? "Try \"10 min ago\", \"yesterday 14:00\" or \"2026-01-05 10:00\"."),
        in: command)
    }
    return (isEnd ? checkpoint.end : nil) ?? checkpoint.start
  }
}
