import DocwatchWatcher

extension Option {
  static let ignore: Option = Option(
    name: "--ignore", argument: .one("GLOB"),
    summary: "Leave out what matches, in gitignore syntax; repeatable")
  static let noIgnore: Option = Option(
    name: "--no-ignore", summary: "Use neither the default rules nor .docwatchignore")
}

extension IgnoreRules {
  init(_ invocation: Invocation) {
    let isUsual = !invocation.has(.noIgnore)
    self.init(
      patterns: invocation.all(.ignore).map(\.text), usesDefaults: isUsual, usesIgnoreFile: isUsual)
  }
}
