import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// How a person names a version.
package enum VersionName {
  case id(Int)
  /// The one that was on disk then.
  case time(Timestamp)
}

/// One file's versions.
package struct FileLog {
  /// As it is shown.
  package let name: BytePath
  fileprivate let historyPath: BytePath
  /// Newest first, and never empty.
  package let versions: [DocumentVersion]

  /// Nil for a time before the first version.
  package func version(_ name: VersionName) throws -> DocumentVersion? {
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
      let here = earlier.first { $0.bytePath == historyPath }
      return here?.size != nil ? here : earlier.first
    }
  }

  /// Throws if history begins later. Without a name, it is the newest that is not the file's end.
  package func existingVersion(_ name: VersionName?) throws -> DocumentVersion {
    guard let name else { return versions.first { $0.size != nil } ?? versions[0] }
    if let version = try version(name) { return version }
    let first = versions[versions.count - 1].time.asLocalTime
    throw DocwatchError(
      .notFound, cannot: "find that version of", self.name, "its history begins at \(first)")
  }
}

extension Workspace {
  /// A file's versions, newest first, with those under its earlier names. There may be none.
  package func versions(of file: BytePath) throws -> [DocumentVersion] {
    try store.read { try $0.log(ofFile: historyPath(of: file)) }
  }

  /// The same, for a command: says why there are none, and warns if they may be behind.
  package func log(ofFile file: BytePath) throws -> FileLog {
    let versions = try versions(of: file)
    try review(logOf: file, isEmpty: versions.isEmpty)
    return FileLog(name: shown(file), historyPath: historyPath(of: file), versions: versions)
  }

  private func review(logOf file: BytePath, isEmpty: Bool) throws {
    guard !isEmpty else {
      throw DocwatchError(
        .notFound, cannot: "find versions of", shown(file),
        (try? FileStatus(of: file).kind) == .folder
          ? "it is a folder" : reasonForLeavingOut(file) ?? "history has no such file"
      )
    }
    if isIgnored(file) {
      store.warn(
        DocwatchError(
          .noHistory, about: file, "\(shown(file)) is ignored, so its history may be behind."))
    }
  }

  private func isIgnored(_ file: BytePath) -> Bool {
    record.isRegistered && (try? FileStatus(of: file).kind) == .file
      && !record.watchFilter()(historyPath(of: file))
  }

  private func reasonForLeavingOut(_ file: BytePath) -> String? {
    let places = ([file] + file.folders).prefix { $0 != record.root }
    if let link = places.first(where: \.isLinkToFolder) {
      return "\(shown(link)) is a link to a folder, and those are not followed"
    }
    return isIgnored(file) ? "it is ignored" : nil
  }

  /// The latest versions of a file, or of all files in a folder. `take` gets them newest first, a page at a time.
  package func log(
    of path: BytePath, since: Timestamp, limit: Int, take: ([DocumentVersion]) throws -> Void
  ) throws {
    let (name, isFolder) = (historyPath(of: path), try isFolder(path))
    if !isFolder { try review(logOf: path, isEmpty: store.read { try $0.newest(at: name) } == nil) }
    var log = try store.read {
      try isFolder ? VersionLog(ofFolder: name, in: $0) : VersionLog(ofFile: name, in: $0)
    }
    var rest = limit
    while case let page = try store.read({ try log.nextPage(limit: min(rest, 2000), in: $0) })
      .filter({ $0.timestamp >= since }),
      !page.isEmpty
    {
      try take(page)
      rest -= page.count
    }
  }

  package func content(of version: DocumentVersion) throws -> Data {
    try store.read { try $0.content(of: version) }
  }

  /// Whether a path is a folder, or was one before it was deleted.
  package func isFolder(_ path: BytePath) throws -> Bool {
    if let status = try? FileStatus(of: path) { return status.kind == .folder }
    let name = historyPath(of: path)
    return try store.read { transaction in
      guard try transaction.newest(at: name) == nil else { return false }
      var log = try VersionLog(ofFolder: name, in: transaction)
      return try !log.nextPage(limit: 1, in: transaction).isEmpty
    }
  }
}
