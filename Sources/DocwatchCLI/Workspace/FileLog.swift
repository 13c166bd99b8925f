import DocwatchHistory
import DocwatchService
import DocwatchSystem
import FoundationEssentials

extension Option {
  static let versionID: Option = Option(
    name: "--version", argument: .one("V"), summary: "The version with this id, from `docwatch log`"
  )
  static let at: Option = Option(
    name: "--at", argument: .one("TIME"),
    summary: "As it was then: \"10 min ago\", \"09:30\", \"2026-01-05\"")
}

/// How the arguments name a version.
enum VersionName {
  case id(Int)
  case time(Timestamp)

  /// An id, or else a time.
  init(_ word: BytePath, in invocation: Invocation) throws(UsageError) {
    if let id = Int(word.text) { self = .id(id) } else { self = .time(try invocation.time(word)) }
  }

  /// From `--version` or `--at`.
  init?(_ invocation: Invocation) throws(UsageError) {
    switch (invocation[.versionID], invocation[.at]) {
    case (nil, nil): return nil
    case (let word?, nil): try self.init(word, in: invocation)
    case (nil, let word?): self = .time(try invocation.time(word))
    default: throw UsageError("Give --version or --at, not both.", in: invocation.command)
    }
  }
}

extension Invocation {
  func time(_ phrase: BytePath) throws(UsageError) -> Timestamp {
    guard let date = Date(phrase: phrase.text, now: Date()) else {
      throw UsageError(
        "'\(phrase)' is no time. Try \"10 min ago\", \"yesterday 14:00\" or \"2026-01-05 10:00\".",
        in: command)
    }
    return Timestamp(date) + Self.rounding
  }

  /// The times that are printed are rounded to the millisecond, and must name their version.
  static let rounding: Duration = .microseconds(501)
}

/// One file's versions.
struct FileLog {
  let workspace: Workspace
  /// As it is shown.
  let name: BytePath
  private let path: BytePath
  /// Newest first, and never empty.
  let versions: [DocumentVersion]

  init(_ file: BytePath, in workspace: Workspace) throws {
    let path = workspace.historyPath(of: file)
    (self.workspace, self.path, name) = (workspace, path, workspace.shown(file))
    versions = try workspace.store.read { try $0.log(ofFile: path) }
    let (record, kind) = (workspace.record, (try? FileStatus(of: file))?.kind)
    let isIgnored =
      record.isRegistered && kind == .file && !record.ignoreRules.filter(in: record.root)(path)
    guard !versions.isEmpty else {
      throw DocwatchError(
        .notFound, cannot: "find versions of", name,
        kind == .folder
          ? "it is a folder" : isIgnored ? "it is ignored" : "history has no such file")
    }
    if isIgnored { Terminal.errors.report("\(name) is ignored, so its history may be behind.") }
  }

  /// The newest version that is not the file's end.
  var lastWithFile: DocumentVersion { versions.first { $0.size != nil } ?? versions[0] }

  /// Nil for a time before the first version.
  func version(_ name: VersionName) throws -> DocumentVersion? {
    switch name {
    case .id(let id):
      guard let version = versions.first(where: { $0.number == id }) else {
        throw DocwatchError(
          .notFound, cannot: "find version \(id) of", self.name,
          "`docwatch log` lists those there are")
      }
      return version
    case .time(let time):
      let earlier = versions.filter { $0.timestamp <= time }
      let here = earlier.first { $0.bytePath == path }
      return here?.size != nil ? here : earlier.first
    }
  }

  /// Throws unless there was a file.
  func existingVersion(_ name: VersionName) throws -> DocumentVersion {
    if let version = try version(name) { return version }
    let first = versions[versions.count - 1].time.asLocalTime
    throw DocwatchError(
      .notFound, cannot: "find that version of", self.name, "its history begins at \(first)")
  }

  func content(of version: DocumentVersion) throws -> Data {
    try workspace.store.read { try $0.content(of: version) }
  }
}
