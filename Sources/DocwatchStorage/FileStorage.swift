import DocwatchSystem
import FoundationEssentials

/// A document in a real file.
package final class FileStorage: Storage {
  package struct Settings: Sendable {
    package var sizeLimit: Int
    /// Docwatch's own folder; nil if there is none.
    package var stateFolder: BytePath?
    package var keepsConflictsInState: Bool
    /// A folder that is made, with those above it, for its owner alone.
    package var privateFolder: BytePath?
    /// Whether a new file is for its owner alone.
    package var createsPrivately: Bool = false

    package init(
      sizeLimit: Int, stateFolder: BytePath? = nil, keepsConflictsInState: Bool = false,
      privateFolder: BytePath? = nil
    ) {
      self.sizeLimit = sizeLimit
      self.stateFolder = stateFolder
      self.keepsConflictsInState = keepsConflictsInState
      self.privateFolder = privateFolder
    }

    package func createFolder(of path: BytePath) throws {
      try privateFolder?.createFolders(permissions: 0o700)
      try path.parent.createFolders(permissions: 0o777)
      try FileStatus(of: path.parent, followLinks: true).require(.folder)
    }

    /// Where conflict copies go for the documents in `folder`, if not beside them.
    package func conflictFolder(for folder: BytePath) -> BytePath? {
      guard keepsConflictsInState else { return nil }
      return stateFolder?.appending("conflicts/\(Fingerprint(folder.canonical().bytes))")
    }
  }

  let path: BytePath
  let settings: Settings

  package init(path: BytePath, settings: Settings) {
    self.path = path
    self.settings = settings
  }

  package func lock(_ access: LockMode) throws -> (any LockedFile)? {
    try LockedDiskFile(path: path.followingLinks(), access: access, settings: settings)
  }

  package func setAside(_ content: Data, base: Data?) throws -> any UnsavedEdit {
    guard let folder = unsavedFolder else { throw Refusal(.notFound, "there is no state folder") }
    return try UnsavedFile(content, base: base, of: path, in: folder)
  }

  package func claimUnsavedEdits(warn: (any Error) -> Void) -> [any UnsavedEdit] {
    unsavedFolder.map { UnsavedFile.claimAll(in: $0, warn: warn) } ?? []
  }

  /// The documents whose edits wait in a state folder.
  package static func documentsWithUnsavedEdits(in stateFolder: BytePath) -> [BytePath] {
    UnsavedFile.documents(in: stateFolder).map { $0.parent.canonical().appending($0.name) }
  }

  private var unsavedFolder: BytePath? {
    let key = Fingerprint(path.parent.canonical().appending(path.name).bytes)
    return settings.stateFolder?.appending("unsaved/\(key)")
  }

  package func conflictExists(_ copy: BytePath) -> Bool {
    (try? FileStatus(of: copy)) != nil
  }

  package func readConflict(_ copy: BytePath) throws -> Data {
    try Descriptor.openFile(copy, in: nil).readWhole(limit: settings.sizeLimit).reading.content
  }

  package func removeConflict(_ copy: BytePath) throws {
    try copy.remove()
  }
}
