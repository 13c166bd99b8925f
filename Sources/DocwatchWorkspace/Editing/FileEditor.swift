import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Saves and removes files for a program that does not keep them open, and tells history.
///
/// History is written only while the file's folder is not locked, so that trouble there holds up
/// nobody else's save. Paths are absolute. For one thread at a time; calls block.
package final class FileEditor {
  /// Whether a change goes ahead if history cannot keep what it replaces.
  package enum Undo {
    /// It does not. Even an ignored file is recorded, and a folder without history gets one.
    case required
    /// It does. It is recorded only where the file is anyway, and a failure there is a warning.
    case ifRecorded
  }

  /// Who history says has made a command's changes.
  package static let commandName: String = "docwatch"
  /// How often a file may change between its being recorded and its being replaced.
  private static let attempts: Int = 8

  package let files: any FileStore
  let history: HistoryStore?
  let warn: (DocwatchError) -> Void
  private let app: String
  /// Set when history has failed to take note of a change that went ahead all the same.
  var isHistoryBehind: Bool = false
  private var clearedFolders: Set<BytePath> = []

  package init(
    _ files: any FileStore, history: HistoryStore? = nil, app: String = FileEditor.commandName,
    warn: @escaping (DocwatchError) -> Void
  ) {
    self.files = files
    self.history = history
    self.app = app
    self.warn = warn
  }

  /// A `SafeSave`, after clearing up what killed saves have left in the folder. `change` may be
  /// asked more than once.
  package func save(
    _ path: BytePath, as origin: DocumentVersion.Origin, undo: Undo, permissions: UInt32? = nil,
    givesWay: Bool = false, _ change: @escaping SafeSave.Change
  ) throws -> SaveResult {
    var save = SafeSave(path, in: files)
    save.permissions = permissions
    save.givesWay = givesWay
    save.container = history?.record.root
    clearLeftovers(beside: path)
    guard keepsHistory(of: path, undo) else { return try save.run(change) }
    // What is there must be in history before it is replaced, and history is not written under the
    // lock. So the first run only reads, and the next writes if it finds the same. A logger would be
    // ahead every time, so lines that were only added since are recorded after the save.
    var recorded: Data?
    var result = SaveResult.unchanged
    for _ in 0..<Self.attempts {
      var entries: [HistoryEntry] = []
      var unrecorded: Data?
      var grown: Data?
      defer { try? record(entries, as: origin, undo: .ifRecorded) }
      let sink: VersionSink = { entries.append($0) }
      let step = try save.run(telling: sink) { current in
        guard let content = try change(current) else { return nil }
        guard undo == .required, let current, current != recorded, current != content else {
          return content
        }
        if let recorded, !recorded.isEmpty, current.hasPrefix(recorded) {
          try self.requireRoom(for: current, at: path)
          grown = current
          return content
        }
        unrecorded = current
        return nil
      }
      result.add(step)
      guard unrecorded != nil || grown != nil else { return result }
      let seen = entries
      entries = []
      guard let unrecorded else {
        if let grown, (try? record(seen, as: origin, undo: .required)) == nil {
          result.add(.conflicted(copies: [try files.keepConflict(grown, of: path)]))
        }
        return result
      }
      try requireRoom(for: unrecorded, at: path)
      try record(seen, as: origin, undo: .required)
      recorded = unrecorded
    }
    throw DocwatchError(.busy, cannot: "replace", path, "another program keeps changing it")
  }

  /// Puts the side that lost a conflict beside the document, and returns the copy's path.
  package func keepConflict(
    _ content: Data, of path: BytePath, base: Data?, mine: ConflictSide, theirs: ConflictSide
  ) throws -> BytePath {
    let copy: BytePath
    do {
      copy = try files.keepConflict(content, of: path)
    } catch {
      throw DocwatchError(cannot: "keep a conflict copy of", path, error)
    }
    note(ConflictRecord(document: path, copy: copy, base: base, mine: mine, theirs: theirs))
    return copy
  }

  /// Has history remember how a copy came about.
  package func note(_ conflict: ConflictRecord) {
    try? writeHistory(.ifRecorded) {
      try $0.record(HistoryEntry.conflict(conflict).mappingPaths(historyPath))
    }
  }

  func keepsHistory(of path: BytePath, _ undo: Undo) -> Bool {
    guard let history else { return false }
    return undo == .required
      || (history.isKept && history.record.watchFilter()(historyPath(of: path)))
  }

  /// Tells history what is at a path now, after a change other than a save. `source` is where it was.
  func recordAsItIs(_ path: BytePath, movedFrom source: BytePath? = nil) throws {
    guard let history, let stamp = history.record.currentStamp(of: path) else { return }
    let reading = stamp.size > history.record.limits.fileSize ? nil : try files.read(path)
    var version = ObservedVersion(
      path, reading.map { .content($0.content) } ?? .size(stamp.size),
      stamp: reading?.stamp ?? stamp)
    version.source = source
    version.origin = .restore
    // A link that is made, or a file that is moved, keeps times from before.
    version.timestamp = .now
    try record([.version(version)], as: .restore, undo: .ifRecorded)
  }

  package func syntax(of path: BytePath) -> FileSyntax {
    FileSyntax(of: path, in: history?.record.root)
  }

  func historyPath(of path: BytePath) -> BytePath { history?.record.historyPath(of: path) ?? path }

  /// Throws if history would list this content without keeping it.
  func requireRoom(for content: Data, at path: BytePath) throws(DocwatchError) {
    guard let history, content.count > history.record.limits.fileSize else { return }
    throw DocwatchError(
      .tooLarge, cannot: "replace", path, "it is too large for history, so that could not be undone"
    )
  }

  func record(_ entries: [HistoryEntry], as origin: DocumentVersion.Origin, undo: Undo) throws {
    if entries.isEmpty { return }
    try writeHistory(undo) { transaction in
      for entry in entries {
        try transaction.record(entry.attributed(to: origin, by: app).mappingPaths(historyPath))
      }
    }
  }

  func writeHistory(_ undo: Undo, _ body: (HistoryTransaction) throws -> Void) throws {
    guard let history else { return }
    do {
      try history.write(body)
    } catch {
      guard undo == .ifRecorded else { throw error }
      isHistoryBehind = true
      warn(error)
    }
  }

  /// A copy that comes of it is named in a warning.
  func clearLeftovers(beside path: BytePath) {
    let target = (try? path.followingLinks()) ?? path
    guard clearedFolders.insert(target.parent).inserted else { return }
    for recovery in recoverLeftovers(in: target.parent, alsoOf: [target.name])
    where recovery.outcome != .locked {
      recovery.warning.map(warn)
    }
  }
}
