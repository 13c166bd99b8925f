import Docwatch
import DocwatchStorage
import FoundationEssentials

/// One document's file in a ``MemoryBackend``. Nobody keeps such a file open, so a save only has to
/// check that it is still the one that was read.
final class MemoryStorage: Storage, LockedFile {
  private let path: BytePath
  private let backend: MemoryBackend
  private var seen: MemoryBackend.File?

  init(path: BytePath, backend: MemoryBackend) {
    self.path = path
    self.backend = backend
  }

  func lock(_ access: LockMode) -> (any LockedFile)? { self }
  func lockWait(_ mode: LockMode) -> LockWait { .justBegun }
  func removeNewFolders() {}
  var isInAnothersSave: Bool { false }
  var isOnlyAppendedTo: Bool { false }
  func unlock() {}
  func createFolder() -> Bool { false }
  func append(_ tail: Data) -> Data? { nil }
  func makeDurable() {}
  func recover(leftover: BytePath) -> BytePath? { nil }

  func read(known: Data?) throws -> Reading? {
    seen = try file(at: path)
    return seen.map { Reading(content: $0.content, writer: .absent, stamp: $0.stamp, age: .zero) }
  }

  func replace(with content: Data, seen _: Data?, force: Bool) throws -> Replacement {
    let file = MemoryBackend.File(content)
    let isReplaced = try backend.save { files in
      guard files[path] == seen else { return false }
      files[path] = file
      return true
    }
    return isReplaced ? .done(identity: file.stamp.identity, displaced: nil) : .lostRace
  }

  func keepConflict(_ content: Data) throws -> BytePath {
    path.parent.appending(
      try ConflictName.firstFree(for: path.name) {
        try backend.create(path.parent.appending($0), with: content)
      })
  }

  func conflictExists(_ copy: BytePath) -> Bool { backend.state.withLock { $0.files[copy] != nil } }

  func setAside(_ content: Data, base: Data?) -> any UnsavedEdit {
    let edit = MemoryEdit(content: content, base: base) { [weak backend, path] edit in
      backend?.state.withLock { $0.unsaved[path]?.removeAll { $0 === edit } }
    }
    backend.state.withLock { $0.unsaved[path, default: []].append(edit) }
    return edit
  }

  func claimUnsavedEdits(warn: (any Error) -> Void) -> [any UnsavedEdit] {
    backend.state.withLock { $0.unsaved[path] ?? [] }
  }

  private func file(at path: BytePath) throws -> MemoryBackend.File? {
    try backend.state.withLock { state in
      if let code = state.readFailure { throw MemoryBackend.simulated(code) }
      return state.files[path]
    }
  }
}

final class MemoryEdit: UnsavedEdit {
  let content: Data
  let base: Data?
  private let removal: (MemoryEdit) -> Void

  init(content: Data, base: Data?, removal: @escaping (MemoryEdit) -> Void) {
    self.content = content
    self.base = base
    self.removal = removal
  }

  func remove() {
    removal(self)
  }

  func release() {}
}
