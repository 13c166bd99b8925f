import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import FoundationEssentials

/// Changing files so that it can be undone. Paths are absolute.
extension Workspace {
  /// Whether a change goes ahead if history cannot keep what it replaces.
  enum Undo {
    case required, ifHistoryIsOn
  }

  private var sizeLimit: Int { max(record.limits.fileSize, ContainerOptions().sizeLimit) }

  /// Nil if there is no file.
  func read(_ path: BytePath) throws(DocwatchError) -> Reading? {
    do {
      return try storage(path).read()
    } catch {
      throw DocwatchError(cannot: "read", path, error)
    }
  }

  /// The safe save. `change` gets nil if there is no file, and returns nil to leave it.
  func save(
    _ path: BytePath, as origin: DocumentVersion.Origin, undo: Undo = .required,
    permissions: UInt32? = nil, _ change: @escaping (Data?) throws -> Data?
  ) throws {
    var failure: (any Error)?
    let isRecorded =
      undo == .required
      || (hasHistory && record.ignoreRules.filter(in: record.root)(historyPath(of: path)))
    let witness: Witness = { [self] sighting in
      do { try keep(sighting) } catch { failure = error }
    }
    try SafeSave(path, origin: origin, witness: isRecorded ? witness : nil)
      .run(sizeLimit: sizeLimit, permissions: permissions) { [self] current in
        if undo == .required {
          if let failure { throw failure }
          try requireRoom(for: current, at: path)
        }
        return try change(current)
      }
    if let failure { Terminal.errors.report("\(failure)") }
  }

  /// Removes a file once history has it. `standIn` is the document that a copy outside the
  /// container is recorded for.
  func remove(_ path: BytePath, recordingAs standIn: BytePath? = nil) throws {
    guard let reading = try read(path) else { return }
    try requireRoom(for: reading.content, at: path)
    var sighting = Sighting(standIn ?? path, .content(reading.content), stamp: reading.stamp)
    sighting.isDisplaced = standIn != nil
    try keep(sighting)
    do {
      guard try storage(path).remove(ifHolding: reading.content) else {
        throw Refusal(.busy, "another program is writing to it")
      }
    } catch {
      throw DocwatchError(cannot: "remove", path, error)
    }
    if standIn == nil { try keep(Sighting(path, .nothing, stamp: nil)) }
  }

  /// Puts a version beside the document, as a conflict copy. Returns the copy's path.
  func keepAsConflict(_ content: Data, of path: BytePath) throws -> BytePath {
    do {
      return try storage(path).keepConflict(content)
    } catch {
      throw DocwatchError(cannot: "keep a conflict copy of", path, error)
    }
  }

  private func keep(_ sighting: Sighting) throws {
    var sighting = sighting
    sighting.path = historyPath(of: sighting.path)
    if sighting.origin != .external { sighting.app = "docwatch" }
    try store.write { try $0.record(sighting) }
  }

  private func requireRoom(for content: Data?, at path: BytePath) throws {
    guard let content, content.count > record.limits.fileSize else { return }
    throw DocwatchError(
      .tooLarge, cannot: "replace", path, "it is too large for history, so that could not be undone"
    )
  }

  private func storage(_ path: BytePath) -> FileStorage {
    FileStorage(path: path, settings: FileStorage.Settings(sizeLimit: sizeLimit))
  }
}
