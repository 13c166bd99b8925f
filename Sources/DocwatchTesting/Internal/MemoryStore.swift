import Docwatch
import DocwatchStorage
import FoundationEssentials

/// A ``MemoryBackend``'s files, for resolving and deleting. It has no links, modes or leftovers.
struct MemoryStore: FileStore {
  let backend: MemoryBackend

  var clock: any BlockingClock { backend.clock }
  var limits: WaitLimits { WatchOptions(settleTime: .zero).limits }

  func storage(for path: BytePath, permissions: UInt32?) -> any Storage {
    backend.storage(for: path, permissions: nil)
  }
  func storage(forCopy path: BytePath) -> any Storage {
    backend.storage(for: path, permissions: nil)
  }
  func recoverLeftovers(in folder: BytePath, formerNames: () -> [BytePath]) -> [Recovery] { [] }

  func remove(_ path: BytePath, ifHolding seen: Data?) throws -> Bool {
    var isGone = true
    try backend.save { files in
      guard let file = files[path] else { return false }
      isGone = seen ?? file.content == file.content
      if isGone { files[path] = nil }
      return isGone
    }
    return isGone
  }
}
