import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// A safe save that goes into history. History is written only while the file's folder is not
/// locked, so that trouble there holds up nobody else's save.
package struct RecordedSave {
  /// How often a file may change between its being recorded and its being replaced.
  private static let attempts: Int = 8

  private let path: BytePath
  private let store: HistoryStore
  private let name: BytePath
  private let app: String

  /// `name` is the file's path within the history.
  package init(_ path: BytePath, named name: BytePath, in store: HistoryStore, by app: String) {
    (self.path, self.name, self.store, self.app) = (path, name, store, app)
  }

  /// As `SafeSave.run`, but `change` may be asked more than once. If it `isUndoable`, nothing is
  /// replaced that history does not hold. A failure to record anything else is only a warning.
  package func run(
    as origin: DocumentVersion.Origin, isUndoable: Bool, sizeLimit: Int, permissions: UInt32?,
    tentative: Data? = nil,
    _ change: @escaping (Data?) throws -> Data?
  ) throws {
    var kept: Data?
    for _ in 0..<Self.attempts {
      var (observations, unkept): ([ObservedVersion], Data?) = ([], nil)
      defer { recordOrWarn(observations) }
      try SafeSave(path, origin: origin, sink: { observations.append($0) })
        .run(sizeLimit: sizeLimit, permissions: permissions, tentative: tentative) { current in
          guard let content = try change(current) else { return nil }
          guard isUndoable, let current, current != kept, current != content else { return content }
          unkept = current
          return nil
        }
      guard let unkept else { return }
      defer { observations = [] }
      try requireRoom(for: unkept)
      try record(observations)
      kept = unkept
    }
    throw DocwatchError(.busy, cannot: "replace", path, "another program keeps changing it")
  }

  /// Throws if history would list this content without keeping it.
  package func requireRoom(for content: Data) throws(DocwatchError) {
    guard content.count > store.record.limits.fileSize else { return }
    throw DocwatchError(
      .tooLarge, cannot: "replace", path, "it is too large for history, so that could not be undone"
    )
  }

  /// Takes the sightings for this file's, whatever their paths.
  package func record(_ observations: [ObservedVersion]) throws(DocwatchError) {
    if observations.isEmpty { return }
    try store.write { transaction in
      for var observation in observations {
        (observation.path, observation.app) = (name, observation.origin == .external ? nil : app)
        try transaction.record(observation)
      }
    }
  }

  private func recordOrWarn(_ observations: [ObservedVersion]) {
    do { try record(observations) } catch { store.warn(error) }
  }
}
