import DocwatchService
import DocwatchWatcher

extension Option {
  fileprivate static let poll: Option = Option(
    name: "--poll", summary: "Look at every file at intervals instead of asking the kernel")
  fileprivate static let pollInterval: Option = Option(
    name: "--poll-interval", argument: .one("SECONDS"), summary: "Time between looks (default 1)")
  fileprivate static let writerTimeout: Option = Option(
    name: "--writer-timeout", argument: .one("SECONDS"),
    summary: "How long to wait for a program that keeps a file open (default 5)")
  fileprivate static let exec: Option = Option(
    name: "--exec", argument: .rest("CMD [ARGS...]"),
    summary: "Run this for each batch, with the batch on its standard input")
}

extension Command {
  static let watch: Command = Command(
    name: "watch", summary: "Print changes as they happen", operands: "[DIR]", operandCount: 0...1,
    options: [.json, .ignore, .noIgnore, .poll, .pollInterval, .writerTimeout, .exec],
    details: """
      Prints one line for each file that is created, modified, renamed or deleted in the folder or
      below it, until it is interrupted. It writes nothing to the folder.

      --exec takes all the arguments after it. No shell is involved, and runs never overlap:
      what changes during one run makes up the next batch, which arrives as JSON lines.
      """,
    run: runWatch)

  private static func runWatch(_ invocation: Invocation) throws -> ExitStatus {
    var options = WatchOptions(backend: invocation.has(.poll) ? .polling : .automatic)
    if let interval = try invocation.duration(.pollInterval) { options.pollInterval = interval }
    if let timeout = try invocation.duration(.writerTimeout) { options.writerTimeout = timeout }
    let program = try invocation.has(.exec) ? ChildProgram(invocation.all(.exec)) : nil
    let (folder, isJSON) = (try invocation.folder(), invocation.has(.json))

    let watcher = try DirectoryWatcher(folder, ignoring: IgnoreRules(invocation), options: options)
    if isJSON {
      var line = JSONLine()
      line.add("event", "ready")
      line.add("files", watcher.fileCount)
      Terminal.output.write(line.text)
    } else {
      Terminal.output.write("Watching \(watcher.fileCount.counting("file")) in \(folder)\n")
    }
    watcher.observe { batch in
      for warning in batch.warnings {
        if isJSON { Terminal.output.write(warning.jsonLine) }
        Terminal.errors.report(warning.description)
      }
      Terminal.output.write(batch.changes.map { isJSON ? $0.jsonLine : $0.row }.joined())
      guard let program, !batch.changes.isEmpty else { return }
      do {
        try program.run(input: batch.changes.map(\.jsonLine).joined())
      } catch {
        Terminal.errors.report("\(error)")
      }
    }
    withExtendedLifetime(watcher) { Terminal.output.waitForReaderToLeave() }
    return .done
  }
}

extension FileChange {
  fileprivate var jsonLine: String {
    var line = JSONLine()
    line.add("event", kind.rawValue)
    line.add("path", bytes: pathBytes)
    line.add("from", bytes: fromBytes)
    line.add("size", size)
    line.add("time", time.asTimestamp)
    return line.text
  }

  fileprivate var row: String {
    let colour: Terminal.Colour =
      switch kind {
      case .created: .green
      case .modified: .yellow
      case .renamed: .blue
      case .deleted: .red
      }
    let columns = [
      Terminal.output.paint(time.asClockTime, .faint),
      Terminal.output.paint(kind.rawValue.padded(to: 8), colour),
      (size?.asSize ?? "").padded(toRight: 10),
      (source.map { "\($0) -> " } ?? "") + bytePath.description,
    ]
    return columns.joined(separator: "  ") + "\n"
  }
}

extension DocwatchError {
  fileprivate var jsonLine: String {
    var line = JSONLine()
    line.add("event", "warning")
    line.add("code", code.description)
    line.add("message", description)
    return line.text
  }
}
