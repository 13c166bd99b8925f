import DocwatchService
import DocwatchWatcher

extension Command {
  static let list: Command = Command(
    name: "ls", summary: "List the watched files", operands: "[DIR]", operandCount: 0...1,
    options: [.json, .ignore, .noIgnore],
    details: "Lists the files that `docwatch watch` would watch, with their size and age.",
    run: runList)

  private static func runList(_ invocation: Invocation) throws -> ExitStatus {
    // The poller takes no kernel watches, and this interval never comes round.
    let watcher = try DirectoryWatcher(
      try invocation.folder(), ignoring: IgnoreRules(invocation),
      options: WatchOptions(backend: .polling, pollInterval: .seconds(86400)))
    let isJSON = invocation.has(.json)
    Terminal.output.write(watcher.files().map { isJSON ? $0.jsonLine : $0.row }.joined())
    for warning in watcher.waitingWarnings { Terminal.errors.report(warning.description) }
    return .done
  }
}

extension WatchedFile {
  fileprivate var jsonLine: String {
    var line = JSONLine()
    line.add("path", bytes: pathBytes)
    line.add("size", size)
    line.add("time", modified.asTimestamp)
    return line.text
  }

  fileprivate var row: String {
    let age = Terminal.output.paint(modified.asAge.padded(toRight: 10), .faint)
    return "\(size.asSize.padded(toRight: 10))  \(age)  \(bytePath)\n"
  }
}
