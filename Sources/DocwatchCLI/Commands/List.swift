import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
import Glibc

extension Command {
  static let list: Command = Command(
    name: "ls", summary: "List the watched files", operands: "[DIR]", operandCount: 0...1,
    options: [.json, .ignore, .gitignore, .noIgnore],
    details: """
      Lists the files that `docwatch watch` would watch, with their size and age, the apps that have
      them open, and their state unless that is `saved`: unsaved, unreadable, conflicted or
      overwritten.
      """,
    example: "~/Notes --json", run: runList)

  private static func runList(_ invocation: Invocation) throws -> ExitStatus {
    let watcher = try DirectoryWatcher(
      listing: invocation.folder(), ignoring: IgnoreRules(invocation, in: invocation.folder()))
    let (files, folder) = (watcher.files(), try Invocation.resolved(invocation.folder()))
    var conditions: [BytePath: DocumentCondition] = [:]
    // The files can be listed without a state folder, or with one that cannot be used.
    if Places.state != nil {
      do {
        let workspace = try Workspace(folder)
        try workspace.refresh()
        conditions = try workspace.conditions(files: files.map(\.bytePath))
      } catch {
        Terminal.errors.report("\(error)")
      }
    }
    let shortcuts = PathShortcuts()
    let entries = files.map { file in
      let path = folder.appending(file.bytePath)
      var condition = conditions[path] ?? DocumentCondition()
      condition.isDenied = shortcuts.shortcut(to: path).withCString {
        access($0, R_OK) != 0 && errno == EACCES
      }
      return (file, condition)
    }
    if invocation.has(.json) {
      Terminal.output.write(entries.map { $0.json($1) })
    } else {
      Terminal.output.write(StyledText(entries.map { $0.row($1) }))
    }
    for warning in watcher.waitingWarnings { Terminal.errors.warn(warning) }
    return .done
  }
}

extension WatchedFile {
  fileprivate func json(_ condition: DocumentCondition) -> JSONLine {
    var line = JSONLine()
    line.add("path", bytes: pathBytes)
    line.add("size", size)
    line.add("time", modified.asTimestamp)
    condition.add(to: &line)
    return line
  }

  fileprivate func row(_ condition: DocumentCondition) -> StyledText {
    let age = Terminal.output.paint(modified.asAge.padded(toRight: 10), .faint)
    return "\(size.asSize.padded(toRight: 10))  \(age)  \(bytePath)\(condition.remarks)\n"
  }
}
