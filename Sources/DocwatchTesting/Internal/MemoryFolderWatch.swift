import Docwatch
import FoundationEssentials

/// Follows one folder of a ``MemoryBackend``, for as long as it is held.
final class MemoryFolderWatch: FolderWatch {
  let id: UUID = UUID()
  private let folder: BytePath
  private let backend: MemoryBackend

  init(_ folder: BytePath, in backend: MemoryBackend) {
    self.folder = folder
    self.backend = backend
  }

  deinit {
    _ = backend.state.withLock { $0.listeners.removeValue(forKey: id) }
  }

  func locate(_ identity: Fingerprint) -> BytePath? {
    backend.state.withLock { $0.files.first { $0.value.stamp.identity == identity }?.key }?
      .relative(to: folder)
  }

  func catchUp(then completion: @escaping @Sendable () -> Void) { completion() }
}
