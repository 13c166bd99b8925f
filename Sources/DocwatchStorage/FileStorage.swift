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
    var refusesLinks: Bool = false
    /// Where no lease shows a writer, a file that has changed this recently is looked for among the
    /// open files of other processes. It is for readers that have no events to go by.
    var writerSearchAge: Duration = .zero

    package init(
      sizeLimit: Int, stateFolder: BytePath? = nil, keepsConflictsInState: Bool = false,
      privateFolder: BytePath? = nil
    ) {
      self.sizeLimit = sizeLimit
      self.stateFolder = stateFolder
      self.keepsConflictsInState = keepsConflictsInState
      self.privateFolder = privateFolder
    }

    /// Returns the folders that were missing, the innermost first.
    @discardableResult
    package func createFolder(of path: BytePath) throws -> [BytePath] {
      let missing = Array(
        sequence(first: path.parent, next: \.parent).prefix {
          !$0.isEmpty && (try? FileStatus(of: $0)) == nil
        })
      do {
        try privateFolder?.createFolders(permissions: 0o700)
        try path.parent.createFolders(permissions: 0o777)
        try FileStatus(of: path.parent, followLinks: true).require(.folder)
      } catch {
        for folder in missing { folder.removeIfEmptyFolder() }
        throw error
      }
      return missing
    }

    /// Where conflict copies go for the documents in `folder`, if not beside them.
    package func conflictFolder(for folder: BytePath) -> BytePath? {
      guard keepsConflictsInState else { return nil }
      return stateFolder?.appending("conflicts/\(Fingerprint(folder.canonical().bytes))")
    }
  }

  private let path: BytePath
  let settings: Settings
  /// The mode of a file that has to be created; nil leaves it to the umask.
  let newFilePermissions: UInt32?
  private var newFolders: [BytePath] = []

  package init(path: BytePath, settings: Settings, newFilePermissions: UInt32? = nil) {
    self.path = path
    self.newFilePermissions = newFilePermissions
    self.settings = settings
  }

  package func lock(_ mode: LockMode) throws -> (any LockedFile)? {
    let target = try target()
    let file = try LockedDiskFile(path: target, mode: mode, of: self)
    if file != nil { LockWaits.noteSuccess(mode, of: target.parent) }
    return file
  }

  package func lockWait(_ mode: LockMode) -> LockWait {
    LockWaits.noteRefusal(mode, for: (try? target()) ?? path)
  }

  private func target() throws -> BytePath {
    settings.refusesLinks ? path : try path.followingLinks()
  }

  func createFolder(of target: BytePath) throws {
    newFolders = try settings.createFolder(of: target)
  }

  package func removeNewFolders() {
    for folder in newFolders { folder.removeIfEmptyFolder() }
    newFolders = []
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

}
