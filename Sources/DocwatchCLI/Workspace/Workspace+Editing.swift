import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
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

  /// The safe save. `change` gets nil if there is no file, and returns nil to leave it. It may be
  /// asked more than once.
  func save(
    _ path: BytePath, as origin: DocumentVersion.Origin, undo: Undo = .required,
    permissions: UInt32? = nil, _ change: @escaping (Data?) throws -> Data?
  ) throws {
    let isRecorded =
      undo == .required
      || (hasHistory && record.ignoreRules.filter(in: record.root)(historyPath(of: path)))
    guard isRecorded else {
      return try SafeSave(path, origin: origin, sink: nil)
        .run(sizeLimit: sizeLimit, permissions: permissions, change)
    }
    try recording(path).run(
      as: origin, isUndoable: undo == .required, sizeLimit: sizeLimit, permissions: permissions,
      change)
  }

  /// Removes a file once history has it, unless it holds something else than was `seen`. `standIn`
  /// is the document that a copy outside the container is recorded for.
  func remove(_ path: BytePath, ifHolding seen: Data? = nil, recordingAs standIn: BytePath? = nil)
    throws
  {
    guard let reading = try read(path) else { return }
    guard seen ?? reading.content == reading.content else {
      throw DocwatchError(.busy, cannot: "remove", path, "it was changed meanwhile")
    }
    try recording(path).requireRoom(for: reading.content)
    var observation = ObservedVersion(path, .content(reading.content), stamp: reading.stamp)
    observation.isDisplaced = standIn != nil
    try recording(standIn ?? path).record([observation])
    do {
      guard try storage(path).remove(ifHolding: reading.content) else {
        throw Refusal(.busy, "another program is writing to it")
      }
    } catch {
      throw DocwatchError(cannot: "remove", path, error)
    }
    if standIn == nil { try recording(path).record([ObservedVersion(path, .nothing, stamp: nil)]) }
  }

  /// Puts a version beside the document, as a conflict copy. Returns the copy's path.
  func keepAsConflict(_ content: Data, of path: BytePath) throws -> BytePath {
    do {
      return try storage(path).keepConflict(content)
    } catch {
      throw DocwatchError(cannot: "keep a conflict copy of", path, error)
    }
  }

  private func recording(_ path: BytePath) -> RecordedSave {
    RecordedSave(path, named: historyPath(of: path), in: store, by: "docwatch")
  }

  private func storage(_ path: BytePath) -> FileStorage {
    FileStorage(path: path, settings: FileStorage.Settings(sizeLimit: sizeLimit))
  }
}
