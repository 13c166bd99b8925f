import DocwatchSystem
import FoundationEssentials

/// The real files.
package struct DiskStore: FileStore {
  private var settings: FileStorage.Settings
  package let limits: WaitLimits
  package var clock: any BlockingClock { SystemClock() }

  package init(_ settings: FileStorage.Settings, limits: WaitLimits) {
    self.settings = settings
    self.settings.writerSearchAge = limits.writerTimeout * 2
    self.limits = limits
  }

  package func storage(for path: BytePath, permissions: UInt32?) -> any Storage {
    FileStorage(path: path, settings: settings, newFilePermissions: permissions)
  }

  package func storage(forCopy path: BytePath) -> any Storage {
    var settings = settings
    settings.refusesLinks = true
    return FileStorage(path: path, settings: settings)
  }

  package func remove(_ path: BytePath, ifHolding seen: Data?) throws -> Bool {
    guard try path.linkTarget() == nil else {
      try path.remove()
      return true
    }
    return try storage(forCopy: path).whileLocked(limits: limits, clock: clock) {
      try ($0 as? LockedDiskFile)?.remove(ifHolding: seen) ?? false
    }
  }
}
