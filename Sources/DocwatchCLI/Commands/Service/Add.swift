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
    operandCount: 0...1, options: [.keepDays, .maxSize, .maxFileSize, .noNotify, .notify, .json],
    details: """
      Registers the folder, and returns once what is in it has been recorded. Run it again to change
      a setting. Files named in .docwatchignore are left out.

      --notify takes all the arguments after it. No shell is involved: the command gets a sentence
      as its last argument, and the details as JSON lines on its standard input.
      """,
    run: runAdd)

  private static func runAdd(_ invocation: Invocation) throws -> ExitStatus {
    let root = try Invocation.resolved(invocation.folder())
    var record = try ContainerRecord(root, in: Places.requireState())
    try check(record)
    record.isRegistered = true
    try configure(&record, invocation)
    let store = HistoryStore(record, warn: Terminal.errors.warn)
    // A history that is refused must be left alone, its record too.
    if store.exists { _ = try store.read { try $0.versionCount() } }
    try record.save()

    let recorder = ContainerRecorder(store, warn: Terminal.errors.warn)
    try recorder.adoptRoot()
    let showsProgress = Terminal.errors.isInteractive
    if showsProgress { Terminal.errors.write("Listing files") }
    try recorder.catchUp { done, total in
      if showsProgress {
        Terminal.errors.write("\r\u{1B}[KRecording \(done) of \(total.counting("file"))")
      }
    }
    if showsProgress { Terminal.errors.write("\r\u{1B}[K") }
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
    return .done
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

  private static func check(_ record: ContainerRecord) throws {
    let root = record.root
    do {
      try FileStatus(of: root).require(.folder)
      _ = try Descriptor(root, to: .list)
      if root.isWithin(record.stateFolder.canonical()) {
        throw Refusal(.invalidPath, "it is Docwatch's own state")
      }
      let others = ContainerRecord.all(in: record.stateFolder, warn: Terminal.errors.warn)
      for other in others.filter(\.isRegistered).map(\.root) where other != root {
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
    if invocation.has(.noNotify) { record.notify = [] }
    guard invocation.has(.notify) else { return }
    // The daemon has another path, and another current folder.
    let command = invocation.all(.notify)
    record.notify = [try ChildProgram(command).executable.absolute()] + command.dropFirst()
  }
}
