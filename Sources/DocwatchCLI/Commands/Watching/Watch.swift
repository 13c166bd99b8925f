import DocwatchService
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

extension Option {
  fileprivate static let poll: Option = Option(
    name: "--poll", summary: "Look at every file at intervals instead of asking the kernel")
  fileprivate static let pollInterval: Option = Option(
    name: "--poll-interval", argument: .one("SECONDS"), summary: "Time between looks (default 1)")
  fileprivate static let writerTimeout: Option = Option(
    name: "--writer-timeout", argument: .one("SECONDS"),
    summary: "How long to wait for a program that keeps a file open (default 5)")
  fileprivate static let showDiff: Option = Option(
    name: "--diff", summary: "Show what each change did to the file's content")
  fileprivate static let showWords: Option = Option(
    name: "--words", summary: "The same, word by word")
  fileprivate static let ifChanged: Option = Option(
    name: "--if-changed", summary: "Leave out saves of the same bytes")
  fileprivate static let exec: Option = Option(
    name: "--exec", argument: .rest("CMD [ARGS...]"),
    summary: "Run this for each batch, with the batch on its standard input")
}

extension Command {
  static let watch: Command = Command(
    name: "watch", summary: "Print changes as they happen", operands: "[PATH]", operandCount: 0...1,
    options: [
      .json, .showDiff, .showWords, .ifChanged, .ignore, .gitignore, .noIgnore, .poll,
      .pollInterval, .writerTimeout, .exec,
    ],
    details: """
      Prints one line for each file that is created, modified, renamed or deleted in the folder or
      below it, until it is interrupted. It writes nothing to the folder. PATH can also be one file.

      --diff compares with the content last seen, which it keeps in memory: up to \
      \(SeenContents.fileLimit >> 20) MiB a file and
      \(SeenContents.totalLimit >> 20) MiB in all, the most recently changed first. \
      Past that, a note replaces the diff.

      --exec takes all the arguments after it. No shell is involved, and runs never overlap:
      what changes during one run makes up the next batch, which arrives as JSON lines. If the
      command writes the files itself, as a formatter does, add --if-changed.
      """,
    example: "docs --diff", run: runWatch)

  private static func runWatch(_ invocation: Invocation) throws -> ExitStatus {
    var options = WatchOptions(backend: invocation.has(.poll) ? .polling : .automatic)
    options.protectsFileLocks = false
    if let interval = try invocation.duration(.pollInterval) { options.pollInterval = interval }
    if let timeout = try invocation.duration(.writerTimeout) { options.writerTimeout = timeout }
    let program = try invocation.has(.exec) ? ChildProgram(invocation.all(.exec)) : nil
    let (path, isJSON) = (try invocation.folder(), invocation.has(.json))
    let isFile = (try? FileStatus(of: path, followLinks: true))?.kind == .file
    let folder = isFile ? try path.absolute().parent : path
    var rules = IgnoreRules(usesDefaults: false, usesIgnoreFile: false)
    if isFile {
      rules.scope = [Glob(name: path.name)]
    } else {
      rules = IgnoreRules(invocation, in: folder)
    }
    options.reportsFolders = !isFile

    let watcher = try DirectoryWatcher(folder, ignoring: rules, options: options)
    let hashes =
      invocation.has(.ifChanged)
      ? Guarded(SeenHashes(of: watcher.files(), in: try folder.absolute())) : nil
    warn(ofLinkedFolders: watcher.otherLinks(), in: folder)
    let byWords = invocation.has(.showWords)
    let seen =
      byWords || invocation.has(.showDiff)
      ? Guarded(SeenContents(of: watcher.files(), in: try folder.absolute())) : nil
    if isJSON {
      var line = JSONLine()
      line.add("event", "ready")
      line.add("files", watcher.fileCount)
      Terminal.output.write(line)
    } else {
      Terminal.output.write(
        isFile
          ? "Watching \(path)\n" : "Watching \(watcher.fileCount.counting("file")) in \(folder)\n")
    }
    watcher.observe { batch in
      for warning in batch.warnings {
        if isJSON { Terminal.output.write(warning.jsonLine) }
        Terminal.errors.report(warning.description)
      }
      warn(ofLinkedFolders: batch.folders.sorted(), in: folder)
      let changes =
        hashes?.withLock { hashes in batch.changes.filter { hashes.isNews($0) } } ?? batch.changes
      if let seen {
        seen.withLock {
          writeDiffs(of: changes, since: &$0, isJSON: isJSON, byWords: byWords)
        }
      } else if isJSON {
        Terminal.output.write(bytes: changes.jsonLines)
      } else {
        Terminal.output.write(StyledText(changes.map(\.row)))
      }
      guard let program, !changes.isEmpty else { return }
      do {
        try program.run(input: String(decoding: changes.jsonLines, as: UTF8.self))
      } catch {
        Terminal.errors.report("\(error)")
      }
    }
    withExtendedLifetime(watcher) { Terminal.output.waitForReaderToLeave() }
    return .done
  }

  private static func warn(ofLinkedFolders paths: [BytePath], in folder: BytePath) {
    for path in paths where folder.appending(path).isLinkToFolder {
      Terminal.errors.warn(DocwatchError(linkedFolder: path))
    }
  }

  private static func writeDiffs(
    of changes: [FileChange], since seen: inout SeenContents, isJSON: Bool, byWords: Bool
  ) {
    for change in changes {
      var line = change.json(timestamp: change.time.asTimestamp)
      if !isJSON { Terminal.output.write(change.row) }
      switch seen.update(for: change) {
      case .edit(let old, let new, let oldName):
        let diff = UnifiedDiff(
          old: old, new: new, oldName: oldName, newName: change.bytePath, byWords: byWords)
        if isJSON { line.add("diff", bytes: diff.text) } else { Terminal.output.write(diff) }
      case .unknown(let reason) where isJSON:
        line.add("diff_note", reason)
      case .unknown(let reason):
        Terminal.output.write("\(Terminal.output.paint("No diff. \(reason)", .faint))\n")
      }
      if isJSON { Terminal.output.write(line) }
    }
  }
}

extension [FileChange] {
  fileprivate var jsonLines: [UInt8] {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(128 * count)
    // Changes that settle together have one time.
    var last: (time: Date?, timestamp: String) = (nil, "")
    for change in self {
      if change.time != last.time { last = (change.time, change.time.asTimestamp) }
      change.json(timestamp: last.timestamp).write(to: &bytes)
    }
    return bytes
  }
}

extension FileChange {
  fileprivate func json(timestamp: String) -> JSONLine {
    var line = JSONLine()
    line.add("event", kind.rawValue)
    line.add("path", bytes: pathBytes)
    line.add("from", bytes: fromBytes)
    line.add("size", size)
    line.add("time", timestamp)
    return line
  }

  fileprivate var row: StyledText {
    let colour: StyledText.Colour =
      switch kind {
      case .created: .green
      case .modified: .yellow
      case .renamed: .blue
      case .deleted: .red
      }
    let path = (source.map { "\($0) -> " } ?? "") + bytePath.description
    let columns: [StyledText] = [
      Terminal.output.paint(time.asClockTime, .faint),
      Terminal.output.paint(kind.rawValue.padded(to: 8), colour),
      "\((size?.asSize ?? "").padded(toRight: 10))", "\(path)\n",
    ]
    return StyledText(columns, separator: "  ")
  }
}

extension DocwatchError {
  fileprivate var jsonLine: JSONLine {
    var line = JSONLine()
    line.add("event", "warning")
    line.add("code", code.description)
    line.add("message", description)
    return line
  }
}
