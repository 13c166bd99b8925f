import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let keepDays: Option = Option(
    name: "--keep-days", argument: .one("DAYS"),
    summary: "Keep a version so long after it is replaced (default 30)")
  fileprivate static let maxSize: Option = Option(
    name: "--max-size", argument: .one("SIZE"),
    summary: "Keep the history below this (default 500MB)")
  fileprivate static let maxFileSize: Option = Option(
    name: "--max-file-size", argument: .one("SIZE"),
    summary: "List larger files without content (default 64MiB)")
  fileprivate static let keepAll: Option = Option(
    name: "--keep-all", summary: "Never thin out older versions")
  fileprivate static let noKeepAll: Option = Option(
    name: "--no-keep-all", summary: "Thin them out again")
  fileprivate static let noGitignore: Option = Option(
    name: "--no-gitignore", summary: "Record what .gitignore files name again")
  fileprivate static let from: Option = Option(
    name: "--from", argument: .one("OLD"),
    summary: "Take over the history of the folder that was at this path")
  fileprivate static let noNotify: Option = Option(
    name: "--no-notify", summary: "Run no command any more")
  fileprivate static let notify: Option = Option(
    name: "--notify", argument: .rest("CMD [ARGS...]"),
    summary: "Have the daemon run this on a conflict or an overwrite")
}

extension Command {
  static let add: Command = Command(
    name: "add", summary: "Keep a folder's history, and have the daemon watch it",
    operands: "[DIR]",
    operandCount: 0...1,
    options: [
      .keepDays, .maxSize, .maxFileSize, .keepAll, .noKeepAll, .gitignore, .noGitignore, .from,
      .noNotify, .notify, .json,
    ],
    details: """
      Registers the folder, and returns once what is in it has been recorded. Run it again to change
      a setting. Files named in .docwatchignore are left out.

      A folder that has been moved gets its history back. After a copy, or a move to another disk, give --from.

      --notify takes all the arguments after it. No shell is involved: the command gets a sentence
      as its last argument, and the details as JSON lines on its standard input.
      """,
    example: "~/Notes --keep-days 90", run: runAdd)

  private static func runAdd(_ invocation: Invocation) throws -> ExitStatus {
    let root = try Invocation.resolved(invocation.folder())
    var record = try ContainerRecord(root, in: Places.requireState())
    let predecessor = try record.predecessor(at: invocation[.from], warn: Terminal.errors.warn)
    try check(record, replacing: predecessor)
    if var predecessor {
      // A slip in the arguments must be found before anything has moved.
      try configure(&record, invocation)
      try predecessor.unregister(warn: Terminal.errors.warn)
      try record.takeOver(predecessor)
      Terminal.errors.report("Took over the history of \(predecessor.root).")
    }
    record.isRegistered = true
    try configure(&record, invocation)
    let store = HistoryStore(record, warn: Terminal.errors.warn)
    // A history that is refused must be left alone, its record too.
    if store.exists { _ = try store.read { try $0.versionCount() } }
    // Lowering a limit is one way out of a full disk.
    try store.makingRoom { () throws(DocwatchError) in
      try record.save()
      if store.exists { try store.tidy() }
    }

    let recorder = ContainerRecorder(store, warn: Terminal.errors.warn)
    try recorder.adoptRoot()
    ProgressLine.show(WorkProgress("Listing files"))
    try recorder.catchUp(progress: ProgressLine.show)
    try store.tidy()

    let workspace = try Workspace(root)
    workspace.askApps()
    let daemon = workspace.askDaemon()
    let (files, summary) = (
      try store.read { try $0.totals(in: "").files }, try workspace.summary(daemon: daemon)
    )
    invocation.report(
      "Recorded \(files.counting("file")) in \(root)\n\(StyledText(table: summary.rows, width: 9))"
    ) { line in
      line.add("container", bytes: root.bytes)
      line.add("files", files)
      summary.add(&line)
    }
    reportHistories(hiddenBy: record)
    try adviseOnGitignore(in: workspace, invocation)
    return .done
  }

  private static func adviseOnGitignore(in workspace: Workspace, _ invocation: Invocation) throws {
    guard
      invocation.has(.gitignore)
        || !(workspace.record.usesGitignore || invocation.has(.noGitignore))
    else { return }
    let files = try workspace.recordedFilesThatGitIgnores()
    guard let example = files.min(by: { ($0.components.count, $0) < ($1.components.count, $1) })
    else { return }
    let what = "History has \(files.count.counting("file")) that git ignores, such as \(example)."
    Terminal.errors.report(
      invocation.has(.gitignore)
        ? "\(what) `docwatch forget --ignored` erases them."
        : "\(what) `docwatch add --gitignore` leaves them out, and `docwatch forget --ignored` then erases them."
    )
  }

  /// A registered container's history takes the place of those of the folders in it.
  private static func reportHistories(hiddenBy record: ContainerRecord) {
    for inner in ContainerRecord.all(in: record.stateFolder, warn: { _ in })
    where inner.root != record.root && inner.root.isWithin(record.root)
      && HistoryStore(inner, warn: Terminal.errors.warn).exists
    {
      Terminal.errors.report(
        "\(inner.root) has an earlier history. It is kept, but not shown while this folder is registered."
      )
    }
  }

  private static func check(_ record: ContainerRecord, replacing predecessor: ContainerRecord?)
    throws
  {
    let root = record.root
    do {
      try FileStatus(of: root).require(.folder)
      _ = try Descriptor(root, to: .list)
      if root.isWithin(record.stateFolder.canonical()) {
        throw Refusal(.invalidPath, "it is Docwatch's own state")
      }
      let others = ContainerRecord.all(in: record.stateFolder, warn: Terminal.errors.warn)
      for other in others.filter(\.isRegistered).map(\.root)
      where other != root && other != predecessor?.root {
        if root.isWithin(other) {
          throw Refusal(.alreadyExists, "it lies in \(other), which is registered")
        }
        if other.isWithin(root) {
          throw Refusal(
            .alreadyExists, "\(other) in it is registered; `docwatch remove` that first")
        }
      }
    } catch {
      throw DocwatchError(cannot: "add", root, error)
    }
  }

  private static func configure(_ record: inout ContainerRecord, _ invocation: Invocation) throws {
    if let days = try invocation.count(.keepDays) {
      record.limits.age = .seconds(min(days, 36500) * 86400)
    }
    if let size = try invocation.size(.maxSize) {
      // A forgotten unit would drop every older version at once.
      guard size >= 100_000 else {
        throw UsageError("--max-size must be 100KB at least. Is its unit missing?", in: .add)
      }
      record.limits.size = size
    }
    if let size = try invocation.size(.maxFileSize) {
      guard size <= HistoryLimits.largestFileSize else {
        throw UsageError(
          "--max-file-size can be \(HistoryLimits.largestFileSize.asSize) at most.", in: .add)
      }
      record.limits.fileSize = size
    }
    if invocation.has(.keepAll) || invocation.has(.noKeepAll) {
      record.keepsAll = invocation.has(.keepAll)
    }
    if invocation.has(.gitignore) || invocation.has(.noGitignore) {
      record.usesGitignore = invocation.has(.gitignore)
    }
    if invocation.has(.noNotify) { record.notify = [] }
    guard invocation.has(.notify) else { return }
    // The daemon has another path, and another current folder.
    let command = invocation.all(.notify)
    record.notify = [try ChildProgram(command).executable.absolute()] + command.dropFirst()
  }
}
