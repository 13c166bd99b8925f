import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace

extension Option {
  static let ignore: Option = Option(
    name: "--ignore", argument: .one("GLOB"),
    summary: "Leave out what matches, in gitignore syntax; repeatable")
  static let noIgnore: Option = Option(
    name: "--no-ignore", summary: "Use neither the default rules nor .docwatchignore")
  static let gitignore: Option = Option(
    name: "--gitignore", summary: "Leave out what .gitignore files name, too")
}

extension IgnoreRules {
  /// For looking at `folder`.
  init(_ invocation: Invocation, in folder: BytePath) {
    let isUsual = !invocation.has(.noIgnore)
    self.init(
      patterns: invocation.all(.ignore).map(\.text), usesDefaults: isUsual, usesIgnoreFile: isUsual)
    usesGitignore = invocation.has(.gitignore)
    self = placed(in: folder)
  }
}
