import DocwatchHistory
import DocwatchService
import DocwatchSystem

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
    let log = try FileLog(path, in: workspace)
    let new = names.count == 2 ? try log.version(names[1]) : log.versions[0]
    // A rename is no change of the content.
    let before = log.versions.dropFirst().first { $0.hash != new?.hash || $0.size != new?.size }
    let old = names.isEmpty ? before : try log.version(names[0])
    let sides = try [old, new].map { version in
      try version.flatMap { $0.size == nil ? nil : [UInt8](try log.content(of: $0)) }
    }
    let (name, byWords) = (log.name, invocation.has(.words))
    if invocation.has(.json) {
      let diff = unifiedDiff(
        old: sides[0], new: sides[1], oldName: name, newName: name, byWords: byWords)
      var line = JSONLine()
      line.add("path", bytes: name.bytes)
      line.add("old", old?.id)
      line.add("new", new?.id)
      line.add("diff", bytes: diff)
      Terminal.output.write(line.text)
    } else {
      Terminal.output.writeDiff(
        old: sides[0], new: sides[1], oldName: name, newName: name, byWords: byWords)
    }
    return sides[0] == sides[1] ? .done : .found
  }
}
