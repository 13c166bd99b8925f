import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let words: Option = Option(
    name: "--words", summary: "Show the words that changed")
}

extension Command {
  static let diff: Command = Command(
    name: "diff", summary: "Show what changed in a file", operands: "PATH [V [V]]",
    operandCount: 1...3, options: [.at, .words, .json],
    details: """
      Without a version it shows the latest change, with one all changes since, and with two the
      changes between them. V is an id from `docwatch log`, or a time.

      The output is a unified diff that `patch -p1` accepts. The exit status is 1 if they differ.
      """,
    run: runDiff)

  private static func runDiff(_ invocation: Invocation) throws -> ExitStatus {
    let names =
      try [VersionName(invocation)].compactMap { $0 }
      + invocation.operands.dropFirst().map {
        try VersionName($0, in: invocation)
      }
    guard names.count <= 2 else { throw UsageError("Give two versions at most.", in: .diff) }
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let pair = try workspace.diff(path, from: names.first, to: names.dropFirst().first)
    let (old, new, name) = (pair.old.content, pair.new.content, pair.name)
    let byWords = invocation.has(.words)
    if invocation.has(.json) {
      var line = JSONLine()
      line.add("path", bytes: name.bytes)
      line.add("old", pair.old.version?.id)
      line.add("new", pair.new.version?.id)
      line.add(
        "diff",
        bytes: unifiedDiff(old: old, new: new, oldName: name, newName: name, byWords: byWords))
      Terminal.output.write(line)
    } else {
      Terminal.output.writeDiff(old: old, new: new, oldName: name, newName: name, byWords: byWords)
    }
    return pair.differs ? .found : .done
  }
}
